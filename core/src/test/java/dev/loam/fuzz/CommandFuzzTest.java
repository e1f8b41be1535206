package dev.loam.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.internal.commands.Commands;
import dev.loam.internal.commands.query.Query;
import dev.loam.internal.machine.Access;
import dev.loam.internal.machine.Command;
import dev.loam.internal.value.codec.Decoder;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Whatever a caller sends is run or refused, survives its encoding, and stays within its access.
 */
class CommandFuzzTest {
  static Stream<byte[]> commands() {
    return EveryCommand.all("m").stream().map(Commands::encode);
  }

  /** The bytes are a series of commands, so that one can build on what another has left. */
  @MethodSource
  @FuzzTest(maxDuration = "30s")
  void commands(byte[] bytes) {
    Decoder in = Decoder.of(bytes);
    TwoTenants tree = new TwoTenants();
    while (in.hasMore() && tryToRun(tree, () -> Commands.decode(in))) {}
  }

  static Stream<byte[]> queryWords() {
    return Stream.of(
            "m text = a b|m text - a|m text --pop",
            "-c -t m @ two|m --keys|m --edit|m --tree|m --stat|m --export json",
            "--ttl 5m --if-absent m n --incr -7|m n --expire never",
            "--json -r m --set {\"a\":[1.10,{\"$bytes\":\"AA==\"}]}|m a + \\x|-0 m a",
            "m --policy {\"idle\":\"1h\",\"jitter\":0.5,\"fade\":1,\"capacity\":2}|m a b = 1|m",
            "m --policy {\"index\":[[\"a\",\":name\"]],\"unique\":[\".\"]}|m --find --where a>=1 --sort :name",
            "m --find --where .~[a-z]* --reverse --after in --limit 2 --fields a.0,:bytes|-r m --find --delete",
            "m list --append {}|m list -1 a = 1|m list 0 --move m b|m --copy m c|m list --trim 1",
            "m in|m out|m loop = !m\tloop|m loop|m !in --get|-s --if-revision 1 m list --del")
        .map(lines -> lines.getBytes(UTF_8));
  }

  /** Bars part the queries, and spaces their words. Each is tried in both dialects. */
  @MethodSource
  @FuzzTest(maxDuration = "30s")
  void queryWords(byte[] bytes) {
    TwoTenants tree = new TwoTenants();
    for (String line : new String(bytes, UTF_8).split("\\|", -1)) {
      List<String> words = Stream.of(line.split(" ", -1)).map(w -> w.replace('\t', ' ')).toList();
      byte[][] rest =
          words.stream()
              .filter(word -> !word.isEmpty() && !word.equals("m"))
              .map(word -> word.getBytes(UTF_8))
              .toArray(byte[][]::new);
      tryToRun(tree, () -> Query.parse(words));
      tryToRun(tree, () -> Query.parseApocrypha(rest, Key.of("m")));
    }
  }

  private static boolean tryToRun(TwoTenants tree, Supplier<Command<?>> parser) {
    Command<?> command;
    try {
      command = parser.get();
    } catch (LoamException refusal) {
      return false;
    }
    byte[] encoded = Commands.encode(command);
    assertThat(Commands.encode(Commands.decode(Decoder.of(encoded)))).isEqualTo(encoded);
    new TwoTenants().run(TwoTenants.READER, command);
    tree.run(TwoTenants.WRITER, command);
    return true;
  }

  @Test
  void everyCommandIsDeniedOutsideTheScope() {
    assertDenied(TwoTenants.WRITER, EveryCommand.reads("s"));
    assertDenied(TwoTenants.WRITER, EveryCommand.writes("s"));
  }

  @Test
  void aReaderIsDeniedEveryWriteAndNoRead() {
    assertDenied(TwoTenants.READER, EveryCommand.writes("m"));
    for (Command<?> read : EveryCommand.reads("m")) {
      assertThat(new TwoTenants().run(TwoTenants.READER, read)).doesNotContain("DENIED");
    }
  }

  private static void assertDenied(Access access, List<Command<?>> commands) {
    for (Command<?> command : commands) {
      assertThat(new TwoTenants().run(access, command)).as("%s", command).startsWith("DENIED");
      for (Command<?> retried : EveryCommand.retried(command)) {
        assertThat(new TwoTenants().run(access, retried)).as("%s", retried).contains("DENIED");
      }
    }
  }
}
