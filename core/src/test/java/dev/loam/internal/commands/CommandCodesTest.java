package dev.loam.internal.commands;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.loam.Lifetime;
import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.Where;
import dev.loam.fuzz.EveryCommand;
import dev.loam.internal.commands.humus.Entities;
import dev.loam.internal.commands.retry.RefusedWrite;
import dev.loam.internal.commands.scalaris.ScalarisRequest;
import dev.loam.internal.commands.steps.Decision;
import dev.loam.internal.commands.steps.RunEnding;
import dev.loam.internal.commands.steps.Verb;
import dev.loam.internal.commands.tree.Reads;
import dev.loam.internal.machine.Command;
import dev.loam.internal.machine.CommandCode;
import dev.loam.internal.machine.Editor;
import dev.loam.internal.value.codec.Decoder;
import dev.loam.internal.value.codec.Encoder;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Raft's log and older clients hold these bytes. Add to what is pinned here, and change none. */
class CommandCodesTest {
  private static final String CODES =
      """
      GET=0000 EXISTS=0001 DESCRIBE=0002 KEYS=0003 EXPORT=0004 CHECK=0005 REVISION=0006
      EXPORT_YAML=0007
      PUT=0100 DELETE=0101 INCREMENT=0102 MERGE=0103 PUT_REFERENCE=0104
      PUSH=0200 TAKE=0201 REMOVE_ITEM=0202 SLICE=0C00 TRIM=0C01 RELOCATE=0C02
      EXPIRE=0300 GET_POLICY=0301 SET_POLICY=0302 RENEW_IDLE=0303 SWEEP=0304
      BATCH=0400 GUARDED=0401 BRIEF=0402 BOUNDED=0403 CHECK_LIST=0404
      QUERY=0500 APOCRYPHA_QUERY=0501
      SEQUENCED_WRITE=0600 FORGET_CLIENT=0601 IDEMPOTENT_WRITE=0602 REFUSED_WRITE=0603
      WRITE_SERIES=0604 RESERVE=0605 COUNT_AHEAD=0606 GIVE_WAY=0607 RELEASE=0608
      NEEDED_KEYS=0609
      TOKEN_CREATE=0700 TOKEN_LIST=0701 TOKEN_REVOKE=0702 TOKEN_VERIFY=0703 AUTHORIZED=0704
      TOKEN_CREATE_WITH_TERMS=1000
      PUBLISH=0800 SUBSCRIBE=0801 UNSUBSCRIBE=0802 SUBSCRIBERS=0803 SUBSCRIPTIONS=0804
      DELIVERY_WAITING=0805 DELIVERY_CLAIM=0806 DELIVERY_HOLD=0807 DELIVERY_SETTLE=0808
      DELIVERY_MESSAGE=0809
      LEASE_PEEK=0900 LEASE_BEGIN=0901 LEASE_RENEW=0902 LEASE_FINISH=0903 LEASE_SURVEY=0904
      LEASE_PEEK_AS_WAITER=0905 LEASE_JOIN=0906 LEASE_LEAVE=0907
      STEP_RUNS=0E01 STEP_STATUS=0E02 STEP_EXPLAIN=0E03 STORE_TIME=0E04
      QUEUE_ENQUEUE=0F00 QUEUE_FAILURES=0F01 QUEUE_RETRY=0F02 QUEUE_COUNT=0F03
      LEASE_FINISH_IN_DETAIL=0F04
      FIND=0B00 FIND_COUNT=0B01 FIND_EXPLAIN=0B02 FIND_TAG=0B03 FIND_CHECK=0B04 FIND_DELETE=0B05
      BUILD_INDEXES=0B06
      AUTHORED=0D00 READ_AT=0D01 RESOLVE_WHEN=0D02 LIST_CHANGES=0D03 TAKE_SNAPSHOT=0D04
      FIRST_VISIBLE=0D05 REVERT=0D06 UNDO=0D07 FORGET=0D08 CUT_HISTORY=0D09
      CUT_ALL_HISTORY=0D0A EMPTY_TRASH=0D0B ALLOW_ERASURE=0D0C
      HUMUS_ADD=0A00 HUMUS_GATHER=0A01 HUMUS_FETCH=0A02 HUMUS_REPLACE=0A03 HUMUS_REMOVE=0A04
      HUMUS_CLEAR=0A05 SCALARIS_SINGLE=0A06 SCALARIS_EACH=0A07 SCALARIS_TRANSACT=0A08
      SCALARIS_DELETE=0A09
      """;

  @Test
  void everyCommandKeepsItsCode() {
    assertThat(Stream.of(CommandCode.values()).map(code -> code + "=" + hex(code)))
        .containsExactlyInAnyOrder(CODES.strip().split("\\s+"));
  }

  @Test
  void noCodeIsUsedTwiceOrTakenFromTheCluster() {
    assertThat(Stream.of(CommandCode.values()).map(CommandCodesTest::hex))
        .doesNotHaveDuplicates()
        .noneMatch(code -> code.startsWith("FF"));
  }

  /** The fuzz tests start from that list, so a command that is not in it would go untried. */
  @Test
  void everyCodeHasAnExampleThatDecodesToItself() {
    Set<String> seen = new TreeSet<>();
    for (Command<?> command : EveryCommand.all("m")) {
      byte[] encoded = Commands.encode(command);
      Command<?> decoded = Commands.decode(Decoder.of(encoded));
      assertThat(decoded).hasSameClassAs(command);
      assertThat(Commands.encode(decoded)).isEqualTo(encoded);
      seen.add(HexFormat.of().withUpperCase().formatHex(encoded, 0, 2));
    }
    assertThat(Stream.of(CommandCode.values()).filter(code -> !seen.contains(hex(code))))
        .as("commands that EveryCommand lacks")
        .isEmpty();
  }

  @Test
  void anUnknownCodeIsRefused() {
    for (String code : List.of("00ff", "0502", "7f00", "ff00")) {
      assertThatThrownBy(() -> Commands.decode(Decoder.of(HexFormat.of().parseHex(code))))
          .isInstanceOf(LoamException.class);
    }
  }

  @Test
  void theConstantsInsideCommandsKeepTheirCodes() {
    assertCodes(Editor.End.values(), "FRONT=0 BACK=1");
    assertCodes(Reads.Detail.values(), "METADATA=0 SCALAR=1 VALUE=2");
    assertCodes(
        Where.Relation.values(),
        "EQUAL=0 NOT_EQUAL=1 LESS=2 AT_MOST=3 GREATER=4 AT_LEAST=5 MATCHES=6 PRESENT=7 ABSENT=8");
    assertCodes(Reads.Purpose.values(), "CONDITION=0 TRANSACTION=1");
    assertCodes(Verb.values(), "ONCE=0 EVERY=1 CACHE=2 LOCK=3 CLAIM=4 SCHEDULE=5 RATE=6 HOLD=7");
    assertCodes(RunEnding.values(), "DONE=0 FAILED=1 INTERRUPTED=2 TIMED_OUT=3 RELEASED=4");
    assertCodes(Decision.Outcome.values(), "RUN=0 SKIP=1 BUSY=2 EMPTY=3 IN_DOUBT=4 OPEN=5");
    assertCodes(Entities.Renewing.values(), "OWN_PATH=0 ALL_BENEATH=1");
    assertCodes(
        ScalarisRequest.Kind.values(),
        "READ=0 WRITE=1 ADD_ON_NR=2 ADD_DEL_ON_LIST=3 TEST_AND_SET=4 COMMIT=5");
  }

  @Test
  void theConstantsOfTheApiKeepTheirCodes() {
    Encoder lifetimes = new Encoder().lifetime(Lifetime.sticky());
    lifetimes
        .lifetime(new Lifetime(Lifetime.Kind.TTL, 9))
        .lifetime(new Lifetime(Lifetime.Kind.IDLE, 9));
    assertThat(lifetimes.toByteArray()).containsExactly(1, 0, 0, 1, 1, 9, 1, 2, 9);

    assertThat(Commands.encode(new RefusedWrite(LoamException.Kind.CONFLICT, "")))
        .containsExactly(6, 3, 5, 0);
    assertThat(Commands.encode(new RefusedWrite(LoamException.Kind.LOCK_LOST, "")))
        .containsExactly(6, 3, 8, 0);

    List<Value> ofEachType =
        List.of(
            Value.NULL,
            Value.of(true),
            Value.of(1),
            Value.of("a"),
            Value.of(new byte[1]),
            Value.list(),
            Value.object(Map.of()));
    assertThat(ofEachType.stream().map(value -> (int) new Encoder().value(value).array()[0]))
        .containsExactly(0, 1, 2, 3, 4, 5, 6);
  }

  private static void assertCodes(Enum<?>[] constants, String expected) {
    assertThat(Stream.of(constants).map(each -> each + "=" + new Encoder().choice(each).array()[0]))
        .containsExactlyInAnyOrder(expected.split(" "));
  }

  private static String hex(CommandCode code) {
    return HexFormat.of().withUpperCase().formatHex(code.writeTo(new Encoder()).toByteArray());
  }
}
