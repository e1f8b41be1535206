package dev.loam.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import dev.loam.LoamException;
import dev.loam.cli.words.ShellOperator;
import dev.loam.internal.commands.query.QueryLine;
import dev.loam.internal.commands.query.ShellWords;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.provider.MethodSource;

/** Any line of a batch is refused in one line, or gives words that survive being quoted again. */
class BatchLineFuzzTest {
  static Stream<byte[]> lines() {
    return Stream.of(
            "a 'b c' = \"d\\\"\" e\\ f # comment",
            "--ttl 5m a + $'\\n\\x41\\101\\u00e9\\U0001F600\\''",
            "a --token-create --read-only",
            "news --publish 'open",
            "news --subscribe http://127.0.0.1:1/")
        .map(line -> line.getBytes(UTF_8));
  }

  @MethodSource
  @FuzzTest(maxDuration = "30s")
  void lines(byte[] line) throws IOException {
    try {
      List<String> words = ShellWords.split(line);
      String quoted =
          words.stream().map(word -> "'" + word.replace("'", "'\\''") + "'").collect(joining(" "));
      assertThat(ShellWords.split(quoted.getBytes(UTF_8))).isEqualTo(words);
      QueryLine parsed = ShellOperator.parse(words).withoutInput();
      if (Statement.fits(parsed)) {
        Statement.of(parsed, parsed.values(InputStream.nullInputStream()));
      }
    } catch (LoamException refusal) {
      assertThat(refusal.getMessage()).doesNotContain("\n", "\r");
    }
  }
}
