package dev.loam.internal.value.fields;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.loam.Value;
import dev.loam.internal.value.Packed;
import java.util.regex.Pattern;

/**
 * How text is spelled in a table. A spreadsheet runs a cell that starts with {@code =} and the
 * like, so such text gets an apostrophe in front, as OWASP advises. So does text that looks as if
 * it had got one, and reading can therefore always take one off.
 */
public final class Cells {
  /** The column of the members' names. */
  public static final String NAME = ":name";

  /** The column of the values that are no objects. */
  public static final String OWN_VALUE = ".";

  /** With their full-width forms, which some spreadsheets take for the same. */
  private static final String FORMULA_STARTS = "=+-@\t\r\uFF1D\uFF0B\uFF0D\uFF20";

  private static final Pattern NEGATIVE_NUMBER =
      Pattern.compile("-[0-9]+(\\.[0-9]+)?([eE][-+]?[0-9]+)?");
  private static final Pattern LIKE_OWN_COLUMN = Pattern.compile("\\\\*(\\.|:name)");

  private Cells() {}

  /** Returns a value as a cell shows it: a scalar as it prints, and the rest as compact JSON. */
  public static String text(Value value) {
    boolean isText = value.type().isScalar() && value.type() != Value.Type.BYTES;
    return isText ? new String(Packed.content(value), UTF_8) : value.toJson();
  }

  public static String guarded(String text) {
    return mayBeFormula(text) && !NEGATIVE_NUMBER.matcher(text).matches() ? "'" + text : text;
  }

  public static String unguarded(String cell) {
    return cell.startsWith("'") && mayBeFormula(cell) ? cell.substring(1) : cell;
  }

  private static boolean mayBeFormula(String text) {
    int at = 0;
    while (at < text.length() && "' \n".indexOf(text.charAt(at)) >= 0) {
      at++;
    }
    return at < text.length() && FORMULA_STARTS.indexOf(text.charAt(at)) >= 0;
  }

  /** Returns the column of a member, which is never one of the table's own two. */
  public static String columnOf(String name) {
    return LIKE_OWN_COLUMN.matcher(name).matches() ? "\\" + name : name;
  }

  /** Returns the name of the member that a column holds. */
  public static String memberOf(String column) {
    boolean isEscaped = column.startsWith("\\") && LIKE_OWN_COLUMN.matcher(column).matches();
    return isEscaped ? column.substring(1) : column;
  }
}
