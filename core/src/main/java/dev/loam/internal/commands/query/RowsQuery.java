package dev.loam.internal.commands.query;

import dev.loam.Find;
import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.commands.find.Finds;
import dev.loam.internal.commands.find.Matches;
import dev.loam.internal.machine.Context;
import dev.loam.internal.machine.Editor;
import dev.loam.internal.machine.LiveNode;
import dev.loam.internal.machine.StreamingCommand;
import dev.loam.internal.value.json.Data;
import dev.loam.internal.value.json.JsonWriter;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The read behind the shell's tables and variables. It prints {@code true} for an object or {@code
 * false} for a list, and then the JSON of a find there, all from one snapshot. For a missing key it
 * prints nothing.
 */
public final class RowsQuery {
  static final String EXPORT = "--export";

  static final List<String> FORMATS = List.of("csv", "tsv", "jsonl", "env");

  private RowsQuery() {}

  /** Returns the format that a line asks for, if it is one of those that are made of rows. */
  public static @Nullable String format(QueryLine line) {
    if (line.operator() == Operator.EXPORT) {
      List<String> words = line.arguments().operands();
      return !words.isEmpty() && FORMATS.contains(words.get(0)) ? words.get(0) : null;
    }
    String format = line.arguments().value(EXPORT, "a format");
    if (format != null && !FORMATS.contains(format)) {
      throw LoamException.invalid(
          "cannot export a find as " + Value.of(format) + "; write csv, tsv, jsonl or env");
    }
    return format;
  }

  /** Returns the query for a line's path, and for any find that the line has. */
  public static StreamingCommand of(QueryLine line) {
    return FindOperator.queryOf(line, EXPORT);
  }

  /** Returns the fields that a line selects. */
  public static List<String> fields(QueryLine line) {
    return FindOperator.findOf(line).fields();
  }

  static void print(Context context, Find find, Printer printer) throws IOException {
    LiveNode node = context.inspect(find.key());
    if (node == null) {
      return;
    } else if (node.type().isScalar()) {
      throw Editor.wrongType(
          "export rows from", find.key(), node.type(), "name an object or a list");
    }
    JsonWriter.write(Data.of(Value.of(node.type() == Value.Type.OBJECT)), 0, printer);
    printer.write('\n');
    Finds.writeJson(Matches.of(context, find), printer);
  }
}
