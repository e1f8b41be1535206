package dev.loam.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.loam.Value;
import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ScriptTest {
  private InProcessShell shell;

  @BeforeEach
  void start(@TempDir Path home) {
    shell = new InProcessShell(home);
  }

  @Test
  void linesFromWindowsLoseTheirMarksAndItemsThatEndWithNulLoseNothing() {
    shell.pipe("\uFEFFa\r\nb\r\n", "--stdin", "lines", "+").ok();
    shell.pipe("\uFEFFa\r\0", "-0", "--stdin", "lines", "+").ok();

    assertThat(shell.pipe("", "--json", "lines").ok()).isEqualTo("[\"a\",\"b\",\"\uFEFFa\\r\"]\n");
  }

  @Test
  void aBatchGoesOnAfterAFailureAndNamesItsLine() {
    InProcessShell.Call call =
        shell.pipe("a = 1\n\n--if-absent a = 2\nb = 'open\na\na --lock -- true\nc = 3", "--batch");
    assertThat(call.status()).isEqualTo(3);
    assertThat(call.out()).isEqualTo("1\n");
    assertThat(call.err().lines().map(line -> line.substring(0, 13)))
        .containsExactly("loam: line 3:", "loam: line 4:", "loam: line 6:");
    assertThat(shell.loam("--keys").ok()).isEqualTo("a\nc\n");
  }

  @Test
  void aBatchAnswersInOrderThoughItsWritesOverlap() {
    String sums =
        IntStream.rangeClosed(1, 10_000).mapToObj(i -> i + "\n").collect(Collectors.joining());
    assertThat(shell.pipe("n --incr\n".repeat(10_000) + "n\n", "--batch").ok())
        .isEqualTo(sums + "10000\n");
  }

  @ParameterizedTest
  @ValueSource(strings = {"--batch", "--txn"})
  void underJsonEveryQueryThatPrintsHasOneLine(String operator) {
    shell.pipe("k = v\nj = w\nboth = k j", "--batch").ok();
    assertThat(shell.pipe("k\nnope\nx = 1\n\nk\n", "--json", operator).ok())
        .isEqualTo("\"v\"\n\n\"v\"\n");
    String missing = "no -k\nno @ v\nno --get\nno --stat\nno --tree\nno --export\nno --pop\n!no\n";
    assertThat(shell.pipe(missing + "k", "--json", operator).ok())
        .isEqualTo("\n".repeat(8) + "\"v\"\n");
    assertThat(shell.pipe("!both\nk --policy {}\nk --policy", "--json", operator).ok())
        .isEqualTo("\"v\" \"w\"\n{}\n");
    assertThat(shell.pipe("nope\0k\0", "--json", "-0", operator).ok()).isEqualTo("\0\"v\"\0");
    assertThat(shell.pipe("nope\n--json nope\nk", operator).ok()).isEqualTo("\nv\n");
  }

  @ParameterizedTest
  @ValueSource(strings = {"-s nope", "k beneath", "k ''", "o'clock", "k --incr", "k --kees"})
  void underJsonARefusedQueryKeepsItsLine(String line) {
    InProcessShell.Call call = shell.pipe("k = v\n" + line + "\nk", "--json", "--batch");
    assertThat(call.err()).startsWith("loam: line 2:");
    assertThat(call.out()).isEqualTo("\n\"v\"\n");
  }

  @ParameterizedTest
  @ValueSource(strings = {"k beneath = 1", "'' = 1", "k = o'clock", "--ttl 5 k = 1"})
  void underJsonARefusedWriteGetsNoLine(String line) {
    InProcessShell.Call call = shell.pipe("k = v\n" + line + "\nk", "--json", "--batch");
    assertThat(call.err()).startsWith("loam: line 2:");
    assertThat(call.out()).isEqualTo("\"v\"\n");
  }

  @Test
  void linesAreQuotedAsInAShellAndSavedInAnyWay() {
    String lines =
        "\uFEFF# a comment\r\n a\t= 'b c' \"d \\\" \\x $e\" f\\ g '' $'h\\n\\u00e9\\303\\251' i#j # k\r\na";
    assertThat(shell.pipe(lines, "--json", "--batch").ok())
        .isEqualTo("[\"b c\",\"d \\\" \\\\x $e\",\"f g\",\"\",\"h\\néé\",\"i#j\"]\n");
  }

  @Test
  void linesThatEndInCarriageReturnsAreNotRunTogether() {
    assertThat(shell.pipe("a = 1\rb = 2\r", "--batch").failure(2)).contains("carriage return");
    assertThat(shell.loam().ok()).isEmpty();
  }

  @Test
  void aTransactionIsAllOrNothing() {
    assertThat(shell.pipe("a = 1\nn --incr 5\na\n", "--txn").ok()).isEqualTo("5\n1\n");
    InProcessShell.Call refused = shell.pipe("n --incr\n--if-absent a = 2\n", "--txn");
    assertThat(refused.failure(3)).contains("line 2", "a exists");
    assertThat(refused.out()).isEmpty();
    assertThat(shell.pipe("n --incr\na --dell\n", "--txn").failure(2)).contains("line 2");
    assertThat(shell.pipe("n --incr\n--store x a\n", "--txn").failure(2)).contains("line 2");
    assertThat(shell.loam("n").ok()).isEqualTo("5\n");
  }

  @Test
  void tokensAndTopicsAreStatementsToo() {
    String secret = shell.loam("team", "--token-create", "--read-only").ok().strip();
    String listed = shell.loam("--tokens").ok();
    assertThat(listed).contains("\"key\":[\"team\"]", "\"read_only\":true").doesNotContain(secret);
    String id = Value.parse(listed).fetch("id").asString();
    shell.pipe("--token-revoke " + id, "--txn").failure(2);
    assertThat(shell.pipe("--token-revoke " + id + "\n--tokens", "--batch").ok()).isEmpty();
    shell.loam("--token-revoke", id).failure(2);

    shell.pipe("one\ntwo\n", "--stdin", "news", "--publish").ok();
    assertThat(shell.loam("news", "--listen", "--after", "0", "--count", "2").ok())
        .isEqualTo("one\ntwo\n");
  }
}
