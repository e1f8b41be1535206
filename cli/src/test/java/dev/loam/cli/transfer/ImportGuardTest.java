package dev.loam.cli.transfer;

import static org.assertj.core.api.Assertions.assertThat;

import dev.loam.Value;
import dev.loam.cli.InProcessShell;
import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What an import may do to the data that it finds. */
class ImportGuardTest {
  private static final String USERS = "{\"ann\":1,\"bob\":2}";
  private InProcessShell shell;

  @BeforeEach
  void start(@TempDir Path home) {
    shell = new InProcessShell(home);
    shell.loam("queue", "+", "a").ok();
    shell.loam("app", "users", "--set", USERS).ok();
  }

  private String json(String name) {
    return shell.loam("--json", name).ok().strip();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          jsonl | 1~[2]    | [1,[2]] | ["a",1,[2]]
          json  | [1,[2]]  | [1,[2]] | ["a",1,[2]]
          yaml  | - 1~- 2  | [1,2]   | ["a",1,2]
          json  | {"b":[]} | {"b":[]} | ["a",{"b":[]}]
          yaml  | b: 1     | {"b":1} | ["a",{"b":1}]
          json  | 7        | 7       | ["a",7]
          """)
  void aListsItemsAreReplacedOrAddedToOnlyOnRequest(
      String format, String lines, String replaced, String appended) {
    String file = lines.replace('~', '\n');
    assertThat(shell.pipe(file, "queue", "--import", "-", "--format", format).failure(2))
        .contains("-r", "--import FILE --append");
    shell.pipe(file, "queue", "--import", "-", "--append", "--format", format).ok();
    assertThat(json("queue")).isEqualTo(appended);
    shell.pipe(file, "-r", "queue", "--import", "-", "--format", format).ok();
    assertThat(json("queue")).isEqualTo(replaced);
  }

  @Test
  void anImportOfSeveralCommitsNamesTheRevisionThatTakesItBack() {
    assertThat(shell.pipe("{\"small\":1}", "app", "--import", "-").err()).isEmpty();
    String before = json("app");
    String megabyte = "x".repeat(1 << 20);
    String file =
        IntStream.range(0, 33)
            .mapToObj(i -> "\"m" + i + "\":\"" + megabyte + "\"")
            .collect(Collectors.joining(",", "{", "}"));

    InProcessShell.Call call = shell.pipe(file, "app", "--import", "-");
    call.ok();
    assertThat(call.err()).contains("--undo takes back only the last", "-r and --revert 3 on app");
    assertThat(shell.loam("app", "--keys").ok()).hasLineCount(35);
    shell.loam("-r", "app", "--revert", "3").ok();
    assertThat(json("app")).isEqualTo(before);
  }

  @Test
  void appendingMakesAListButNeverOfAnObjectOrTheRoot() {
    shell.loam("empty", "--set", "[]").ok();
    shell.pipe("[1]", "empty", "--import", "-").ok();
    shell.pipe("[1]", "new", "--import", "--append", "-").ok();
    assertThat(json("empty") + json("new")).isEqualTo("[1][1]");
    assertThat(shell.pipe("[1]", "app", "--import", "-", "--append").failure(2)).contains("object");
    assertThat(shell.pipe("{}", "--import", "-", "--append").failure(2)).contains("path");
    shell.pipe("[1]", "queue", "--import", "-", "--append=no").failure(2);
    assertThat(shell.loam("queue", "--append", "--import", "-").failure(2)).contains("after");
    shell.loam("flags", "=", "--append", "--quiet").ok();
  }

  @Test
  void aListThatIsCutIntoPartsIsAppendedInOrder() {
    String items = IntStream.range(0, 45_000).mapToObj(i -> "," + i).collect(Collectors.joining());
    shell.pipe("[\"b\"" + items + "]", "queue", "--import", "-", "--append").ok();
    assertThat(json("queue")).isEqualTo("[\"a\",\"b\"" + items + "]");
  }

  @Test
  void anObjectAtAnyDepthKeepsItsMembersWithoutRecursive() {
    assertThat(shell.pipe("[1]", "app", "users", "--import", "-").failure(2)).contains("put -r");
    String file = "{\"added\":1,\"app\":{\"users\":null}}";
    assertThat(shell.pipe(file, "--import", "-").failure(2)).contains("app users", "put -r");
    assertThat(shell.loam("--keys").ok()).isEqualTo("app\nqueue\n");
    shell.pipe(file, "-r", "--import", "-").ok();
    assertThat(json("app")).isEqualTo("{\"users\":null}");
  }

  @Test
  void aFileOfSeveralCommitsIsRefusedBeforeTheFirst() {
    String wide =
        IntStream.range(0, 33)
            .mapToObj(i -> "\"" + i + "\":\"" + "x".repeat(1 << 20) + "\"")
            .collect(Collectors.joining(",", "{", "}"));
    String file = "{\"queue\":" + wide + ",\"app\":{\"users\":0}}";
    assertThat(shell.pipe(file, "--import", "-").failure(2)).contains("app users", "put -r");
    assertThat(json("queue")).isEqualTo("[\"a\"]");
    assertThat(Value.parse(json("app")).fetch("users")).isEqualTo(Value.parse(USERS));
  }
}
