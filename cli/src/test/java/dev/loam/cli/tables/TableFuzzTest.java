package dev.loam.cli.tables;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.value.fields.Cells;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.junit.jupiter.params.provider.MethodSource;

/** Any table is refused in one line, or gives rows that are exported and read back the same. */
class TableFuzzTest {
  private static final int DEPTH = 10;

  static Stream<byte[]> delimited() {
    return Stream.of(
            "id,price\n007,\"3,5\"\n8,\"a\"\"\nb\"\n",
            "sep=;\r\nTitle;\r\n;\r\nid;n\r\n'=1;-2\r\n",
            ".\t\\:name\nx\t\n\ty\n",
            "a| b\n\"\"|\n \" x\"| @")
        .map(text -> text.getBytes(UTF_8));
  }

  @MethodSource
  @FuzzTest(maxDuration = "30s")
  void delimited(byte[] bytes) throws IOException {
    List<Value> rows;
    try {
      rows = rowsOf(new String(bytes, UTF_8), ',');
    } catch (LoamException refusal) {
      assertThat(refusal.getMessage()).doesNotContain("\n", "\r");
      return;
    }
    // Beside a row that is no object, the other rows' fields come back as empty texts.
    if (rows.stream().allMatch(row -> row.type() == Value.Type.OBJECT && !row.asMap().isEmpty())) {
      for (char delimiter : new char[] {',', '\t'}) {
        assertThat(rowsOf(exported(rows, delimiter), delimiter)).isEqualTo(rows);
      }
    }
  }

  static Stream<byte[]> keyedJson() {
    return Stream.of("{\"id\":1,\"a\":[{}]}\n{\"id\":\"x\"}\n", "[{\"id\":1.0},{\"id\":null},2]")
        .map(text -> text.getBytes(UTF_8));
  }

  @MethodSource
  @FuzzTest(maxDuration = "30s")
  void keyedJson(byte[] bytes) throws IOException {
    try {
      Rows rows = new JsonRows(new StringReader(new String(bytes, UTF_8)), "id");
      while (rows.next()) {
        rows.checkLimits(DEPTH);
        assertThat(rows.key()).isEqualTo(Cells.text(rows.value().fetch("id")));
      }
    } catch (LoamException refusal) {
      assertThat(refusal.getMessage()).doesNotContain("\n", "\r");
    }
  }

  private static List<Value> rowsOf(String text, char usual) throws IOException {
    Layout layout = Layout.of(() -> new StringReader(text), usual, null, 0);
    List<Value> values = new ArrayList<>();
    for (Rows rows = new DelimitedRows(new StringReader(text), layout, null); rows.next(); ) {
      rows.checkLimits(DEPTH);
      values.add(rows.value());
    }
    return values;
  }

  private static String exported(List<Value> rows, char delimiter) throws IOException {
    StringJoiner printed = new StringJoiner(",", "false [", "]");
    rows.forEach(row -> printed.add("{\"name\":\"\",\"value\":" + row.toJson() + "}"));
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    TableWriter writer = new TableWriter(List.of(), out);
    List<String> columns = writer.columns(new Members(new StringReader(printed.toString())));
    writer.writeDelimited(new Members(new StringReader(printed.toString())), columns, delimiter);
    return out.toString(UTF_8);
  }
}
