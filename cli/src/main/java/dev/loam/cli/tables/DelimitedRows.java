package dev.loam.cli.tables;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import de.siegmar.fastcsv.reader.CsvParseException;
import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.value.Limits;
import dev.loam.internal.value.Marks;
import dev.loam.internal.value.Packed;
import dev.loam.internal.value.codec.Utf8;
import dev.loam.internal.value.fields.Cells;
import java.io.IOException;
import java.io.Reader;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The rows of CSV or TSV, each as an object of texts. */
public final class DelimitedRows implements Rows {
  private static final String LAYOUT_REMEDY =
      "; if the table was misread, give --delimiter CHARACTER or --header-line N";

  private final Iterator<Line> lines;
  private Line line;

  /** The header's name for each cell, or null where it has none. */
  private final List<@Nullable String> columns = new ArrayList<>();

  /** Whether a space follows each delimiter, as in a table that was typed. */
  private boolean isPadded;

  private final int keyCell;
  private final int ownValueCell;

  /** The members that every row has, in their order, and the cell of each. */
  private final byte[][] names;

  private final int[] cellOfMember;
  private final int nameBytes;
  private final FlatObjectBuilder builder = new FlatObjectBuilder();

  /** Reads the header. With a key column, the rows are to be the members of an object. */
  public DelimitedRows(Reader text, Layout layout, @Nullable String keyColumn) throws IOException {
    lines = Line.readerOf(text, layout.delimiter());
    line = new Line();
    do {
      if (!advance()) {
        throw LoamException.invalid("it has no header; the first row must name the columns");
      }
    } while (line.number() < layout.headerLine());
    readHeader();
    keyCell = keyColumn == null ? -1 : columns.indexOf(keyColumn);
    if (keyColumn != null && keyCell < 0) {
      List<Value> known = columns.stream().filter(Objects::nonNull).map(Value::of).toList();
      throw refusal(
          "there is no column " + Value.of(keyColumn) + "; give --key one of " + Value.list(known));
    }
    ownValueCell = columns.indexOf(Cells.OWN_VALUE);
    SortedMap<byte[], Integer> members = new TreeMap<>(Arrays::compareUnsigned);
    for (int cell = 0; cell < columns.size(); cell++) {
      String column = columns.get(cell);
      // The names that an export has added are no part of the records.
      boolean isAdded = cell == ownValueCell || (cell == keyCell && Cells.NAME.equals(column));
      if (column != null && !isAdded) {
        byte[] name = Utf8.encode(Cells.memberOf(column));
        Limits.checkName(name.length);
        if (members.put(name, cell) != null) {
          throw repeated(column);
        }
      }
    }
    names = members.keySet().toArray(new byte[0][]);
    nameBytes = Arrays.stream(names).mapToInt(name -> name.length).sum();
    cellOfMember = members.values().stream().mapToInt(Integer::intValue).toArray();
  }

  private void readHeader() {
    isPadded = line.size() > 1;
    for (int cell = 0; cell < line.size(); cell++) {
      String text = line.cell(cell);
      isPadded &= cell == 0 || (!line.isQuoted(cell) && text.startsWith(" "));
      String column = Cells.unguarded(line.isQuoted(cell) ? text : text.strip());
      if (!column.isEmpty() && columns.contains(column)) {
        throw repeated(column);
      }
      columns.add(column.isEmpty() ? null : column);
    }
  }

  private LoamException repeated(String column) {
    return refusal("the column " + Value.of(column) + " stands twice; rename one" + LAYOUT_REMEDY);
  }

  private boolean advance() throws IOException {
    try {
      do {
        if (!lines.hasNext()) {
          return false;
        }
        line = lines.next();
      } while (line.isEmptyRow());
      return true;
    } catch (CsvParseException e) {
      if (e.getCause() instanceof LoamException limit) {
        throw new LoamException(limit.kind(), "after line " + line() + ": " + limit.getMessage());
      }
      String cause = String.valueOf((e.getCause() == null ? e : e.getCause()).getMessage());
      throw refusal(
          cause.contains("buffer size")
              ? "a cell is past the limit of 16 MiB, or its closing quote is missing"
              : "a quoted cell must end with a quote, and one inside it must be doubled");
    }
  }

  @Override
  public boolean next() throws IOException {
    if (!advance()) {
      return false;
    }
    for (int cell = 0; cell < Math.max(line.size(), columns.size()); cell++) {
      boolean isNamed = cell < columns.size() && columns.get(cell) != null;
      if (isNamed && cell >= line.size()) {
        throw refusal(
            "the row ends before the column "
                + Value.of(requireNonNull(columns.get(cell)))
                + "; fill it up or remove it"
                + LAYOUT_REMEDY);
      } else if (!isNamed && !line.isBlank(cell)) {
        throw refusal(
            "the header has no name for cell "
                + (cell + 1)
                + "; name that column, or quote the cell before it"
                + LAYOUT_REMEDY);
      }
    }
    return true;
  }

  @Override
  public long line() {
    return line.number();
  }

  @Override
  public @Nullable String key() {
    return keyCell < 0 ? null : text(keyCell);
  }

  @Override
  public Value value() {
    if (ownValueCell >= 0 && (names.length == 0 || !text(ownValueCell).isEmpty())) {
      return string(ownValueCell);
    }
    Value small = smallObject();
    if (small != null) {
      return small;
    }
    Value[] members = new Value[names.length];
    for (int i = 0; i < members.length; i++) {
      members[i] = string(cellOfMember[i]);
    }
    return Packed.object(names, members);
  }

  /** Returns null for a row that is large, or has a text that could be a reference. */
  private @Nullable Value smallObject() {
    if (names.length > FlatObjectBuilder.MOST_MEMBERS
        || nameBytes + line.length() > Packed.MOST_ENCODED_BYTES) {
      return null;
    }
    builder.begin(names.length);
    for (int i = 0; i < names.length; i++) {
      byte[] text = text(cellOfMember[i]).getBytes(UTF_8);
      if (Marks.isMarkable(text)) {
        return null;
      }
      builder.add(names[i], Value.Type.STRING, text, 0, text.length);
    }
    return builder.build();
  }

  @Override
  public void checkLimits(int depth) {
    Limits.checkDepth(Limits.DEPTH - depth + (names.length == 0 ? 0 : 1));
    if (line.length() > Limits.SCALAR_BYTES / 4) {
      JsonRows.checkLimits(value(), depth);
    }
    for (int i = 0; ownValueCell >= 0 && i < names.length; i++) {
      if (!text(ownValueCell).isEmpty() && !text(cellOfMember[i]).isEmpty()) {
        throw LoamException.invalid(
            "the column . holds a row's whole value, so its other cells must be empty; rename it");
      }
    }
  }

  private Value string(int cell) {
    return Packed.string(text(cell).getBytes(UTF_8));
  }

  private String text(int cell) {
    return Cells.unguarded(
        isPadded && !line.isQuoted(cell) ? line.cell(cell).strip() : line.cell(cell));
  }

  private LoamException refusal(String cause) {
    return LoamException.invalid("line " + line() + ": " + cause);
  }
}
