package dev.loam.server.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.loam.Find;
import dev.loam.internal.commands.find.Matches;
import dev.loam.internal.machine.Context;
import dev.loam.internal.value.fields.Cells;
import dev.loam.internal.value.json.Data;
import dev.loam.server.net.LocalRead;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;

/**
 * Streams a find's matches as CSV: each one's name and fields, spelled as the shell exports them.
 */
record TableDownload(Find find) implements LocalRead {
  @Override
  public void print(Context context, OutputStream out) throws IOException {
    Matches matches = Matches.of(context, find);
    List<String> row = new ArrayList<>(List.of(Cells.NAME));
    row.addAll(find.fields());
    write(row, out);
    while (matches.next()) {
      row.set(0, new String(matches.name(), UTF_8));
      for (int i = 0; i < find.fields().size(); i++) {
        Data field = matches.field(i);
        row.set(i + 1, field == null ? "" : Cells.text(field.value()));
      }
      write(row, out);
    }
  }

  /** Every cell is quoted, so no reader that guesses the delimiter can take one apart. */
  private static void write(List<String> row, OutputStream out) throws IOException {
    StringJoiner line = new StringJoiner("\",\"", "\"", "\"\n");
    row.forEach(cell -> line.add(Cells.guarded(cell).replace("\"", "\"\"")));
    out.write(line.toString().getBytes(UTF_8));
  }
}
