package dev.loam.cli.tables;

import static java.nio.charset.StandardCharsets.UTF_8;

import de.siegmar.fastcsv.writer.CsvWriter;
import de.siegmar.fastcsv.writer.LineDelimiter;
import de.siegmar.fastcsv.writer.QuoteStrategy;
import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.value.Limits;
import dev.loam.internal.value.Packed;
import dev.loam.internal.value.codec.Utf8;
import dev.loam.internal.value.fields.Cells;
import dev.loam.internal.value.json.Data;
import dev.loam.internal.value.json.JsonWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Prints members or items as the rows of CSV, TSV or JSON Lines. */
public final class TableWriter {
  /** The fields that were asked for, in their order; none for whole values. */
  private final List<String> fields;

  private final OutputStream out;

  public TableWriter(List<String> fields, OutputStream out) {
    this.fields = fields;
    this.out = out;
  }

  public void writeLines(Members members) throws IOException {
    while (members.next()) {
      if (!members.hasNames()) {
        JsonWriter.write(Data.of(members.value()), 0, out);
      } else {
        out.write('{');
        writeMember(Cells.NAME, Value.of(members.name()));
        for (Map.Entry<String, Value> cell : cellsOf(members).entrySet()) {
          out.write(',');
          writeMember(cell.getKey(), cell.getValue());
        }
        out.write('}');
      }
      out.write('\n');
    }
  }

  private void writeMember(String name, Value value) throws IOException {
    JsonWriter.write(Data.of(Value.of(name)), 0, out);
    out.write(':');
    JsonWriter.write(Data.of(value), 0, out);
  }

  /** Returns the columns for all of the rows, without that of the names. */
  public List<String> columns(Members members) {
    if (!fields.isEmpty()) {
      Stream<String> others = fields.stream().filter(field -> !isName(field, members));
      return others.distinct().toList();
    }
    Set<String> columns = new HashSet<>();
    while (members.next()) {
      columns.addAll(cellsOf(members).keySet());
      if (columns.size() + (members.hasNames() ? 1 : 0) > Line.MOST_CELLS) {
        throw Limits.exceeded("the number of columns", "16,384; export as jsonl");
      }
    }
    if (columns.contains("")) {
      throw LoamException.invalid(
          "a field has the empty name, which no column can; export as jsonl");
    }
    return columns.stream()
        .sorted(Comparator.comparing(Utf8::encode, Arrays::compareUnsigned))
        .toList();
  }

  public void writeDelimited(Members members, List<String> columns, char delimiter)
      throws IOException {
    Quoting quoting = new Quoting();
    CsvWriter csv =
        CsvWriter.builder()
            .fieldSeparator(delimiter)
            .lineDelimiter(LineDelimiter.LF)
            .quoteStrategy(quoting)
            .build(out, UTF_8);
    List<String> row = new ArrayList<>(members.hasNames() ? List.of(Cells.NAME) : List.of());
    columns.forEach(column -> row.add(Cells.guarded(column)));
    if (row.isEmpty()) {
      row.add(Cells.OWN_VALUE);
    }
    int width = row.size();
    csv.writeRecord(row);
    while (members.next()) {
      row.clear();
      if (members.hasNames()) {
        row.add(Cells.guarded(members.name()));
      }
      Map<String, Value> cells = cellsOf(members);
      for (String column : columns) {
        Value cell = cells.get(column);
        row.add(cell == null ? "" : Cells.guarded(Cells.text(cell)));
      }
      row.addAll(Collections.nCopies(width - row.size(), ""));
      quoting.isRowEmpty = row.stream().allMatch(String::isEmpty);
      csv.writeRecord(row);
    }
    csv.flush();
  }

  /** Returns a row's values by their columns. */
  private Map<String, Value> cellsOf(Members members) {
    Value value = members.value();
    if (value.type() != Value.Type.OBJECT) {
      return Map.of(Cells.OWN_VALUE, value);
    }
    Map<String, Value> cells = new LinkedHashMap<>();
    Value[] children = Packed.children(value);
    for (int i = 0; i < children.length; i++) {
      String name = new String(Packed.name(value, i), UTF_8);
      String column = fields.isEmpty() ? Cells.columnOf(name) : name;
      if (!isName(column, members)) {
        cells.put(column, children[i]);
      }
    }
    return cells;
  }

  private static boolean isName(String column, Members members) {
    return members.hasNames() && column.equals(Cells.NAME);
  }

  /** Also quotes what a reader that guesses the delimiter, or trims cells, could take apart. */
  private static final class Quoting implements QuoteStrategy {
    boolean isRowEmpty;

    @Override
    public boolean quoteEmpty(int line, int cell) {
      return isRowEmpty && cell == 0;
    }

    @Override
    public boolean quoteValue(int line, int cell, String text) {
      boolean isRisky =
          text.strip().length() < text.length()
              || text.startsWith("sep=")
              || text.startsWith("\uFEFF");
      for (int i = 0; i < Layout.DELIMITERS.length() && !isRisky; i++) {
        isRisky = text.indexOf(Layout.DELIMITERS.charAt(i)) >= 0;
      }
      return isRisky;
    }
  }
}
