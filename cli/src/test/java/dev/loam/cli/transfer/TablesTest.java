package dev.loam.cli.transfer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import de.siegmar.fastcsv.reader.CsvReader;
import dev.loam.Value;
import dev.loam.cli.InProcessShell;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TablesTest {
  private static final String GOODS =
      "[{\"id\":\"007\",\"price\":\"3,5\"},{\"id\":\"8\",\"price\":\"4,5\"}]\n";

  @TempDir Path home;
  private InProcessShell shell;

  @BeforeEach
  void makeShell() {
    shell = new InProcessShell(home);
  }

  private InProcessShell.Call importing(String text, String format, String... more) {
    List<String> words = new ArrayList<>(List.of("-r", "t", "--import", "-", "--format", format));
    words.addAll(List.of(more));
    return shell.pipe(text, words.toArray(new String[0]));
  }

  private String stored() {
    return shell.loam("t", "--json").ok();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "id,price\n007,\"3,5\"\n8,\"4,5\"\n",
        "\uFEFFid;price\r\n007;3,5\r\n8;4,5",
        "sep=;\nid;price\n007;3,5\n8;4,5\n",
        "id\tprice\n007\t3,5\n\n8\t4,5\n\t\n",
        "Prices, in euros;\n;\nid;price\n007;3,5\n;\n8;4,5\n",
        "Prices\nof May\nid;price\n007;3,5\n8;4,5\n",
        ";Saved:;today\n;;;\n;id;;price\n;007;;3,5\n;8;;4,5\n",
        "id; price\n007; 3,5\n8; 4,5\n",
        "\"id\";\"price\";\"\"\r\"\";\"\";\"\"\r\"007\";\"3,5\";\"\"\r\"8\";\"4,5\";\"\"\r"
      })
  void aTableImportsAsSpreadsheetsSaveIt(String file) {
    importing(file, "csv").ok();
    assertThat(stored()).isEqualTo(GOODS);
  }

  @Test
  void whatCannotBeFoundCanBeNamed() {
    assertThat(
            importing(
                    "a:b\nid:price\n007:3,5\n8:4,5\n",
                    "csv",
                    "--delimiter",
                    ":",
                    "--header-line",
                    "2")
                .err())
        .isEmpty();
    assertThat(stored()).isEqualTo(GOODS);
    assertThat(importing("Title\nid,n\n1,2\n", "csv").err()).contains("took line 2 for the header");
    importing("name\na;b\nc\nd\n", "csv").ok();
    assertThat(stored()).startsWith("[{\"name\":\"a;b\"}");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          csv   | id,n/a,1/b,2/a,3       | line 4: the key "a" is repeated from line 2
          csv   | id,n/a,1/,2            | line 3: the key "id" is empty
          csv   | ID,n/a,1               | give --key one of ["ID","n"]
          csv   | id,n/a,1/b             | line 3: the row ends before the column "n"
          csv   | id,n/a,1/b,2/c,3,4     | line 4: the header has no name for cell 3
          csv   | id,n,n/a,1,2           | line 1: the column "n" stands twice
          csv   | id,n/a,1/b,"2/c,3      | line 3: a quoted cell must end with a quote
          csv   | /                      | it has no header
          jsonl | {"id":1}/{"id":"1"}    | line 2: the key "1" is repeated from line 1
          jsonl | {"id":1}/{"n":2}       | line 2: the field "id" is no string or number
          jsonl | {"id":1}/7             | line 2: --key needs objects
          yaml  | - id: 1                | not with yaml
          """)
  void aFaultyFileChangesNothingAndItsLineIsNamed(String format, String file, String cause) {
    assertThat(importing(file.replace('/', '\n'), format, "--key", "id").failure(2))
        .contains(cause);
    assertThat(stored()).isEmpty();
  }

  @Test
  void rowsAreAppendedOrMergedByTheirKeys() {
    importing("{\"o\":{\"id\":1}}\n", "jsonl", "--key", "o.id").ok();
    importing("id,n\n1,x\n2,y\n", "csv", "--key", "id", "--append").ok();
    assertThat(stored())
        .isEqualTo(
            "{\"1\":{\"id\":\"1\",\"n\":\"x\",\"o\":{\"id\":1}},\"2\":{\"id\":\"2\",\"n\":\"y\"}}\n");
    shell.pipe("n\n1\n", "l", "--import", "-", "--format", "tsv").ok();
    assertThat(shell.pipe("n\n2\n", "l", "--import", "-", "--format", "tsv").failure(2))
        .contains("--append");
    shell.pipe("n\n2\n", "l", "--import", "-", "--format", "tsv", "--append").ok();
    assertThat(shell.loam("l", "--export", "jsonl").ok())
        .isEqualTo("{\"n\":\"1\"}\n{\"n\":\"2\"}\n");
    assertThat(importing("n\n1\n", "csv", "--key", "").failure(2)).contains("--key is empty");
  }

  @ParameterizedTest
  @ValueSource(strings = {"csv", "tsv", "jsonl"})
  void anyTextComesBackAndNoneIsAFormula(String format) {
    Random random = new Random(format.length() + format.charAt(0));
    List<String> pieces =
        List.of(
            "=", "+", "-", "@", "'", "\"", ",", ";", "\t", "\r", "\n", " ", "1", "é", "\\", ".",
            ":name", "!");
    Supplier<String> text =
        () ->
            random
                .ints(random.nextInt(4), 0, pieces.size())
                .mapToObj(pieces::get)
                .collect(Collectors.joining());
    for (int round = 0; round < 12; round++) {
      Set<String> columns = new HashSet<>(List.of(".", ":name").subList(0, round % 3));
      columns.add(text.get() + "c");
      Map<String, Value> rows = new HashMap<>();
      for (int i = 0; i < 30; i++) {
        Map<String, Value> row = new HashMap<>();
        columns.forEach(column -> row.put(column, Value.of(text.get())));
        rows.put(text.get() + i, Value.object(row));
      }
      boolean isKeyed = round % 2 == 0;
      Value table = isKeyed ? Value.object(rows) : Value.list(List.copyOf(rows.values()));
      shell.pipe(table.toJson(), "-r", "source", "--set", "-").ok();
      String exported = shell.loam("source", "--export", format).ok();
      shell.loam("-r", "t", "--del").ok();
      importing(exported, format, isKeyed ? new String[] {"--key", ":name"} : new String[0]).ok();
      assertThat(Value.parse(stored())).as(exported).isEqualTo(table);
      if (!format.equals("jsonl")) {
        CsvReader.builder()
            .fieldSeparator(format.equals("csv") ? ',' : '\t')
            .ofCsvRecord(exported)
            .forEach(
                row ->
                    assertThat(row.getFields())
                        .noneMatch(
                            cell -> cell.matches("(?s)\\s*[-=+@].*") && !cell.matches("-[0-9.]+")));
      }
    }
  }

  @Test
  void anExportHasAColumnForEachFieldOfAnyRow() {
    shell
        .loam("t", "--set", "{\"a\":{\"n\":-1,\"l\":[1,2]},\"b\":{\"m\":null},\"c\":\"text\"}")
        .ok();
    assertThat(shell.loam("t", "--export", "csv").ok())
        .isEqualTo(":name,.,l,m,n\na,,\"[1,2]\",,-1\nb,,,null,\nc,text,,,\n");
    assertThat(
            shell
                .loam("t", "--find", "--where", "n", "--fields", "n,:name,l.0", "--export", "tsv")
                .ok())
        .isEqualTo(":name\tn\tl.0\na\t-1\t1\n");
    assertThat(shell.loam("t", "c", "--export", "csv").failure(2))
        .contains("name an object or a list");
    assertThat(shell.loam("t", "--find", "--count", "--export", "csv").failure(2))
        .contains("not both");
    assertThat(shell.loam("missing", "--export", "csv").ok()).isEmpty();
    shell.loam("-s", "missing", "--export", "csv").failure(1);
  }

  @Test
  void aFileOfSeveralCommitsArrivesWhole() {
    StringBuilder file = new StringBuilder("id,a,b,c,d,e,f,g,h,i\n");
    for (int i = 0; i < 70_000; i++) {
      file.append(i).append(",,,,,,,,,\n");
    }
    assertThat(importing(file + "69999,,,,,,,,,\n", "csv", "--key", "id").failure(2))
        .contains("repeated");
    assertThat(stored()).isEmpty();
    importing(file.toString(), "csv").ok();
    assertThat(shell.loam("t", "--find", "--count").ok()).isEqualTo("70000\n");
    assertThat(shell.loam("t", "-1", "id").ok()).isEqualTo("69999\n");
  }

  @Test
  void repeatedKeysAreFoundAmongMoreThanTheMemoryHolds() throws IOException {
    try (Source source = Source.open("-", InputStream.nullInputStream(), home);
        RepeatedKeys distinct = new RepeatedKeys(source, 64);
        RepeatedKeys repeated = new RepeatedKeys(source, 64)) {
      for (int i = 0; i <= 1000; i++) {
        distinct.add("k" + i, ("k" + i).getBytes(UTF_8), i);
        repeated.add("k" + i % 1000, ("k" + i % 1000).getBytes(UTF_8), i);
      }
      assertThat(distinct.mayHaveRepeats()).isFalse();
      assertThat(repeated.mayHaveRepeats()).isTrue();
    }
  }

  @Test
  void variablesSurviveAShellWhateverTheyHold() throws IOException, InterruptedException {
    String hostile = "it's $(echo no) `x` \"\\\n";
    shell.loam("app", "A", "=", hostile).ok();
    shell.loam("app", "nested", "x", "=", "1").ok();
    String script = shell.loam("app", "--export", "env").ok() + "printf %s \"$A$nested\"";
    Process sh = new ProcessBuilder("sh", "-c", script).start();
    assertThat(new String(sh.getInputStream().readAllBytes(), UTF_8)).isEqualTo(hostile);
    assertThat(sh.waitFor()).isZero();
    shell.loam("app", "x;y", "=", "1").ok();
    assertThat(shell.loam("app", "--export", "env").failure(2)).contains("its name must be");
    assertThat(shell.loam("missing", "--exec", "--", "true").failure(1)).contains("was not run");
  }
}
