package dev.loam.internal.commands.retry;

import static dev.loam.EncodedResults.encoded;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.loam.Key;
import dev.loam.Lifetime;
import dev.loam.LoamException;
import dev.loam.LoamException.Kind;
import dev.loam.Settings;
import dev.loam.Value;
import dev.loam.internal.backend.Backend;
import dev.loam.internal.commands.Commands;
import dev.loam.internal.commands.tree.Composites;
import dev.loam.internal.commands.tree.Lists;
import dev.loam.internal.commands.tree.Reads;
import dev.loam.internal.commands.tree.Writes;
import dev.loam.internal.embedded.Embedded;
import dev.loam.internal.machine.Access;
import dev.loam.internal.machine.Command;
import dev.loam.internal.machine.Context;
import dev.loam.internal.machine.Editor;
import dev.loam.internal.machine.LiveNode;
import dev.loam.internal.machine.Machine;
import dev.loam.internal.storage.tree.Tree;
import dev.loam.internal.value.Packed;
import dev.loam.internal.value.codec.Decoder;
import dev.loam.internal.value.codec.Encoder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RetryTest {
  private static final long CLIENT = -42;
  private static final long HOUR_MILLIS = 3_600_000;
  private static final Key COUNT = Key.of("count");
  private static final Key LIST = Key.of("list");
  private static final Command<?> INCREMENT = new Writes.Increment(COUNT, Value.of(1), null);
  private static final Command<?> POP = new Lists.Take(LIST, Editor.End.BACK);
  private static final Command<?> EXPIRING_SECRET =
      new Writes.Put(LIST, Value.parse("[\"a\",\"hunter2\"]"), Lifetime.ttl(Duration.ofMinutes(1)));

  private final Machine machine = new Machine(Tree.empty(), new Encoder());
  private long nowMillis = 1_000;

  private Value run(Command<?> command) {
    return machine.run(encoded(Commands.decode(Decoder.of(Commands.encode(command)))), nowMillis);
  }

  private Value send(long sequence, long oldestAwaited, Command<?> command) {
    return WriteOutcome.open(run(new SequencedWrite(CLIENT, sequence, oldestAwaited, 0, command)));
  }

  private static IdempotentWrite keyed(String owner, String key, Command<?> command) {
    return IdempotentWrite.of(owner, key, command, Commands.encode(command));
  }

  private Value send(String owner, String key, Command<?> command) {
    return WriteOutcome.open(run(keyed(owner, key, command)));
  }

  private long count() {
    return run(new Reads.Get(COUNT)).asLong();
  }

  private int rememberedBytes() {
    LiveNode records = Context.reading(machine.tree(), nowMillis).inspect(Packed.systemRoot());
    return records == null ? 0 : Packed.size(records.value());
  }

  private static void assertRefused(Kind kind, ThrowingCallable call) {
    assertThatThrownBy(call)
        .isInstanceOfSatisfying(LoamException.class, e -> assertThat(e.kind()).isEqualTo(kind));
  }

  @Test
  void aRepeatHearsTheFirstResultUntilTheClientHasMovedOn() {
    assertThat(send(1, 1, INCREMENT).asLong()).isEqualTo(1);
    assertThat(send(1, 1, INCREMENT).asLong()).isEqualTo(1);
    assertThat(send(2, 2, INCREMENT).asLong()).isEqualTo(2);
    assertRefused(Kind.OUTCOME_UNKNOWN, () -> send(1, 1, INCREMENT));
    assertThat(count()).isEqualTo(2);
  }

  @Test
  void aRefusedWriteIsUndoneAndStaysRefused() {
    Command<?> guarded =
        Composites.Batch.of(INCREMENT, Reads.Check.that(LIST, Reads.Check.PRESENT));
    assertRefused(Kind.CONDITION_FAILED, () -> send(1, 1, guarded));
    run(new Writes.Put(LIST, Value.list(), null));
    assertRefused(Kind.CONDITION_FAILED, () -> send(1, 1, guarded));
    assertThat(run(new Reads.Get(COUNT))).isNull();
  }

  @Test
  void settlingAWriteFindsItOrFencesItOff() {
    Command<?> settle = new RefusedWrite(Kind.LOCK_LOST, "lost");
    send(1, 1, INCREMENT);
    assertThat(send(1, 1, settle).asLong()).isEqualTo(1);
    assertRefused(Kind.LOCK_LOST, () -> send(2, 2, settle));
    assertRefused(Kind.INVALID, () -> run(new RefusedWrite(Kind.DAMAGED, "made up")));
    assertRefused(Kind.LOCK_LOST, () -> send(2, 2, INCREMENT));
    assertThat(count()).isEqualTo(1);
  }

  @Test
  void pipelinedWritesApplyOnceAndInOrderHoweverTheyAreLostAndRepeated() {
    Random random = new Random(7);
    run(new Writes.Put(COUNT, Value.of(0), null));
    long oldestAwaited = 1;
    while (oldestAwaited <= 3_000) {
      long sequence = oldestAwaited + random.nextInt(4);
      try {
        assertThat(send(sequence, oldestAwaited, INCREMENT).asLong()).isEqualTo(sequence);
        oldestAwaited += sequence == oldestAwaited && count() > sequence ? 1 : 0;
      } catch (LoamException overtook) {
        assertThat(overtook.kind()).isEqualTo(Kind.UNAVAILABLE);
        assertThat(sequence).isGreaterThan(count() + 1);
      }
    }
    assertThat(count()).isBetween(3_001L, 3_003L);
    assertThat(rememberedBytes()).as("no more than two pages of receipts").isLessThan(10_000);
  }

  @Test
  void forgettingLeavesNothingOrElseAFence() {
    send(1, 1, INCREMENT);
    run(new ForgetClient(CLIENT, 2));
    assertRefused(Kind.OUTCOME_UNKNOWN, () -> send(1, 1, INCREMENT));
    run(new ForgetClient(CLIENT, ForgetClient.NO_FENCE));
    assertThat(rememberedBytes()).isZero();
  }

  @Test
  void aRetryThatOutlastsTheMemoryIsNotApplied() {
    send(1, 1, INCREMENT);
    nowMillis += 25 * HOUR_MILLIS;
    assertThat(rememberedBytes()).isZero();
    Command<?> late = new SequencedWrite(CLIENT, 1, 1, 25 * HOUR_MILLIS, INCREMENT);
    assertRefused(Kind.OUTCOME_UNKNOWN, () -> WriteOutcome.open(run(late)));
    assertThat(send(2, 2, INCREMENT).asLong()).isEqualTo(2);
  }

  @Test
  void anIdempotencyKeyIsItsOwnersForOneRequestAndOneDay() {
    assertThat(send("ann", "k", INCREMENT).asLong()).isEqualTo(1);
    assertThat(send("bob", "k", INCREMENT).asLong()).isEqualTo(2);
    assertRefused(Kind.INVALID, () -> send("ann", "k", POP));
    nowMillis += 24 * HOUR_MILLIS - 1;
    assertThat(send("ann", "k", INCREMENT).asLong()).isEqualTo(1);
    nowMillis += 1;
    assertThat(send("ann", "k", INCREMENT).asLong()).isEqualTo(3);
    assertRefused(Kind.INVALID, () -> send("ann", "", INCREMENT));
    assertRefused(Kind.LIMIT, () -> send("ann", "k".repeat(256), INCREMENT));
  }

  @Test
  void limitedAccessReachesNoReplyFromOutsideAndAReaderStoresNothing() {
    Command<?> asReader =
        new Composites.Guarded<>(new Access(Key.root(), true), keyed("ann", "k", INCREMENT));
    assertRefused(Kind.DENIED, () -> WriteOutcome.open(run(asReader)));
    assertThat(rememberedBytes()).isZero();
    send("ann", "k", INCREMENT);
    Command<?> outside =
        new Composites.Guarded<>(new Access(LIST, false), keyed("ann", "k", INCREMENT));
    assertRefused(Kind.DENIED, () -> WriteOutcome.open(run(outside)));
  }

  @Test
  void aReplyEndsWithTheDataThatItHolds() {
    Value revision = send("ann", "put", EXPIRING_SECRET);
    assertThat(send(1, 1, POP).asString()).isEqualTo("hunter2");
    assertThat(send(1, 1, POP).asString()).isEqualTo("hunter2");
    nowMillis += HOUR_MILLIS;
    run(new Writes.Put(LIST, Value.parse("[1]"), null));
    assertRefused(Kind.OUTCOME_UNKNOWN, () -> send(1, 1, POP));
    assertThat(send("ann", "put", EXPIRING_SECRET)).isEqualTo(revision);
    assertThat(run(new Reads.Get(LIST))).isEqualTo(Value.parse("[1]"));
  }

  @Test
  void anEndedReplyLeavesTheDisk(@TempDir Path store) throws IOException {
    AtomicLong clock = new AtomicLong(System.currentTimeMillis());
    Settings settings = Settings.DEFAULTS.withClock(() -> Instant.ofEpochMilli(clock.get()));
    try (Backend backend = Embedded.open(store, settings)) {
      backend.execute(EXPIRING_SECRET);
      backend.execute(keyed("ann", "k", POP));
      backend.compact();
      assertThat(contents(store)).contains("hunter2");
      clock.addAndGet(HOUR_MILLIS);
      backend.compact();
      assertThat(contents(store)).doesNotContain("hunter2");
      assertRefused(
          Kind.OUTCOME_UNKNOWN, () -> WriteOutcome.open(backend.execute(keyed("ann", "k", POP))));
    }
  }

  private static String contents(Path store) throws IOException {
    StringBuilder all = new StringBuilder();
    try (Stream<Path> files = Files.walk(store)) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        all.append(Files.readString(file, ISO_8859_1).replace("\0", ""));
      }
    }
    return all.toString();
  }
}
