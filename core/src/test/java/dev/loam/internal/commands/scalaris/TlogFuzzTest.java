package dev.loam.internal.commands.scalaris;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.machine.Machine;
import dev.loam.internal.storage.tree.Tree;
import dev.loam.internal.value.codec.Decoder;
import dev.loam.internal.value.codec.Encoder;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.params.provider.MethodSource;

/** A tlog comes from the client, who may have damaged it or made it up with a good checksum. */
class TlogFuzzTest {
  static Stream<byte[]> tlogs() {
    Encoder out = new Encoder();
    Tlog.Entry entry = new Tlog.Entry(0, Value.parse("[1,{\"a\":2}]"), true, false);
    new Tlog(new TreeMap<>(Map.of("a", entry, "b", entry.marked()))).encode(out);
    return Stream.of(out.toByteArray(), Tlog.EMPTY.toText().getBytes(UTF_8));
  }

  @MethodSource
  @FuzzTest(maxDuration = "30s")
  void tlogs(byte[] bytes) {
    commit(new String(bytes, UTF_8));
    commit(Base64.getUrlEncoder().withoutPadding().encodeToString(bytes));
    String sealed;
    try {
      sealed = Tlog.decode(Decoder.of(bytes)).toText();
    } catch (LoamException malformed) {
      return;
    }
    assertThat(Tlog.parse(sealed).toText()).isEqualTo(sealed);
    commit(sealed);
  }

  private static void commit(String tlog) {
    ScalarisRequest add =
        new ScalarisRequest(ScalarisRequest.Kind.ADD_ON_NR, "a", Value.of(1), Value.NULL);
    try {
      new Machine(Tree.empty(), new Encoder())
          .run(
              new RequestLists.Transact(
                  Key.of("s"), Tlog.parse(tlog), List.of(add, ScalarisRequest.COMMIT)),
              1);
    } catch (LoamException refusal) {
      assertThat(refusal.kind()).isIn(LoamException.Kind.INVALID, LoamException.Kind.LIMIT);
    }
  }
}
