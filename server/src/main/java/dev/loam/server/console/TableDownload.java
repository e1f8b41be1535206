package dev.loam.server.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.loam.Find;
import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.commands.find.Matches;
import dev.loam.internal.machine.Context;
import dev.loam.internal.value.fields.Cells;
import dev.loam.internal.value.json.Data;
import dev.loam.server.net.LocalRead;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeSet;

/**
 * Streams a find's matches as CSV, spelled as the shell exports them. Each row has a match's name
 * and the find's fields, or all that any match has if the find selects none.
 */
record TableDownload(Find find) implements LocalRead {
  private static final int MOST_COLUMNS = 1_000;

  @Override
  public void print(Context context, OutputStream out) throws IOException {
    List<String> columns =
        find.fields().isEmpty()
            ? allColumns(context)
            : find.fields().stream().filter(field -> !field.equals(Cells.NAME)).toList();
    List<String> row = new ArrayList<>(List.of(Cells.NAME));
    row.addAll(columns);
    write(row, out);
    for (Matches matches = Matches.of(context, find); matches.next(); ) {
      row.set(0, new String(matches.name(), UTF_8));
      Map<String, Data> cells = cellsOf(matches);
      for (int i = 0; i < columns.size(); i++) {
        Data cell = cells.get(columns.get(i));
        row.set(i + 1, cell == null ? "" : Cells.text(cell.value()));
      }
      write(row, out);
    }
  }

  private List<String> allColumns(Context context) {
    Set<String> columns = new TreeSet<>();
    for (Matches matches = Matches.of(context, find); matches.next(); ) {
      columns.addAll(cellsOf(matches).keySet());
      requireRoom(columns.size());
    }
    return List.copyOf(columns);
  }

  /** Returns the current match's values by their columns. */
  private Map<String, Data> cellsOf(Matches matches) {
    Map<String, Data> cells = new HashMap<>();
    if (!find.fields().isEmpty()) {
      for (int i = 0; i < find.fields().size(); i++) {
        Data field = matches.field(i);
        if (field != null) {
          cells.put(find.fields().get(i), field);
        }
      }
    } else if (matches.data().type() != Value.Type.OBJECT) {
      cells.put(Cells.OWN_VALUE, matches.data());
    } else {
      for (Data.Children member = matches.data().children(); member.next(); ) {
        cells.put(Cells.columnOf(new String(member.name(), UTF_8)), member.data());
        requireRoom(cells.size());
      }
    }
    return cells;
  }

  private static void requireRoom(int columns) {
    if (columns > MOST_COLUMNS) {
      throw LoamException.invalid(
          "the matches have more than " + MOST_COLUMNS + " fields; name the columns to download");
    }
  }

  /** Every cell is quoted, so no reader that guesses the delimiter can take one apart. */
  private static void write(List<String> row, OutputStream out) throws IOException {
    StringJoiner line = new StringJoiner("\",\"", "\"", "\"\n");
    row.forEach(cell -> line.add(Cells.guarded(cell).replace("\"", "\"\"")));
    out.write(line.toString().getBytes(UTF_8));
  }
}
