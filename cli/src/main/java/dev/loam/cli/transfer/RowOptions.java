package dev.loam.cli.transfer;

import dev.loam.LoamException;
import dev.loam.internal.commands.query.Arguments;
import org.jspecify.annotations.Nullable;

/**
 * What the user has said about a file's rows.
 *
 * @param key the column or field that names each row; without it the rows are a list
 * @param headerLine the line of a table's header, or 0 if it is to be found
 */
public record RowOptions(@Nullable String key, @Nullable Character delimiter, long headerLine) {
  public static final RowOptions NONE = new RowOptions(null, null, 0);

  /** A record's own {@code equals} would take a new JVM 25 ms to link. */
  boolean saysAnything() {
    return key != null || delimiter != null || headerLine > 0;
  }

  static RowOptions of(Arguments arguments) {
    if (arguments.values("--key").size() > 1) {
      throw LoamException.invalid("--key is given twice; give it once");
    }
    String key = arguments.value("--key", "a column");
    String delimiter = arguments.value("--delimiter", "a character");
    delimiter = "\\t".equals(delimiter) ? "\t" : delimiter;
    if ("".equals(key)) {
      throw LoamException.invalid("--key is empty; is a variable unset?");
    } else if (delimiter != null && (delimiter.length() != 1 || "\"\r\n".contains(delimiter))) {
      throw LoamException.invalid("--delimiter takes one character, or \\t, and no quote");
    }
    return new RowOptions(
        key,
        delimiter == null ? null : delimiter.charAt(0),
        arguments.wholeNumber("--header-line", 0));
  }
}
