package dev.loam.internal.config;

import dev.loam.LoamException;
import java.io.File;
import java.util.List;
import java.util.Locale;

/**
 * One {@code name = value} line of the configuration file. A path that is misread names another,
 * empty store, so whatever could be read in two ways is refused. No error message shows the line,
 * since it may hold a token.
 *
 * <p>The Python client's {@code _config.py} and loamc's {@code config.c} follow the same rules.
 *
 * @param quote the quotation mark around the value, or 0 if there is none
 * @param comment all that follows the value
 */
record ConfigLine(String name, String value, char quote, String comment) {
  private static final List<String> NAMES =
      List.of("store", "server", "token", "token-file", "ca-file");
  private static final List<String> HOMES = List.of("~", "$HOME", "${HOME}");

  /** Returns whether a text holds nothing, or nothing but a comment. */
  static boolean isBlankOrComment(String text) {
    String stripped = strip(text);
    return stripped.isEmpty() || startsComment(stripped, 0);
  }

  static ConfigLine parse(String text) {
    int equals = text.indexOf('=');
    String name = equals < 0 ? "" : canonical(strip(text.substring(0, equals)));
    String rest = strip(text.substring(equals + 1));
    ConfigLine line =
        rest.startsWith("\"") || rest.startsWith("'") ? quoted(name, rest) : bare(name, rest);
    if (!NAMES.contains(name) || line.value.isEmpty()) {
      throw LoamException.invalid("write NAME = VALUE, where NAME is one of " + NAMES);
    } else if (line.value.indexOf('\uFFFD') >= 0) {
      throw LoamException.invalid("the value is not UTF-8; save the file as that");
    }
    return line;
  }

  /**
   * Accepts the name of the environment variable too: {@code export LOAM_CA_FILE} means {@code
   * ca-file}.
   */
  private static String canonical(String name) {
    String lower = name.toLowerCase(Locale.ROOT).replace('_', '-');
    if (lower.startsWith("export ") || lower.startsWith("export\t")) {
      lower = strip(lower.substring("export".length()));
    }
    return lower.startsWith("loam-") ? lower.substring("loam-".length()) : lower;
  }

  private static ConfigLine quoted(String name, String text) {
    int end = text.indexOf(text.charAt(0), 1);
    if (end < 0 || !isBlankOrComment(text.substring(end + 1))) {
      throw LoamException.invalid("put one pair of quotes around the whole value");
    }
    return new ConfigLine(name, text.substring(1, end), text.charAt(0), text.substring(end + 1));
  }

  private static ConfigLine bare(String name, String text) {
    int end = 0;
    while (end < text.length()
        && !((end == 0 || isBlank(text.charAt(end - 1))) && startsComment(text, end))) {
      end++;
    }
    String value = strip(text.substring(0, end));
    return new ConfigLine(name, value, '\0', text.substring(value.length()));
  }

  boolean isPath() {
    return !name.equals("server") && !name.equals("token");
  }

  /** Returns the value as a path that means the same from every working directory. */
  String path(File file, Configuration configuration) {
    int slash = value.indexOf('/');
    String first = slash < 0 ? value : value.substring(0, slash);
    boolean isInHome = HOMES.contains(first);
    String rest = isInHome ? value.substring(first.length()) : value;
    if (quote != '\'' && (rest.startsWith("~") || rest.contains("$") || rest.contains("`"))) {
      throw LoamException.invalid(
          "only ~ or $HOME at the start is expanded; write the path out, or in single quotes");
    } else if (quote == 0 && hasStrayCharacter()) {
      throw LoamException.invalid(
          "the path has a stray or invisible character; remove it, or put the path in quotes");
    }
    String path =
        isInHome
            ? configuration.home() + rest
            : slash == 0 ? value : file.getParent() + "/" + value;
    if (quote == 0 && !comment.isEmpty() && new File(path + comment).exists()) {
      throw LoamException.invalid(
          "a file has the comment in its name; put the path that is meant in quotes");
    }
    return path;
  }

  /**
   * Looks for punctuation left over from other formats, such as a trailing semicolon, and for the
   * curly quotes and invisible characters that word processors insert.
   */
  private boolean hasStrayCharacter() {
    for (int i = 0; i < value.length(); i++) {
      int type = Character.getType(value.charAt(i));
      boolean isInvisible =
          type == Character.CONTROL
              || type == Character.FORMAT
              || Character.isSpaceChar(value.charAt(i));
      if ((isInvisible && value.charAt(i) != ' ') || value.charAt(i) == '\\') {
        return true;
      }
    }
    return "=>\u2018\u2019\u201C\u201D\u201E".indexOf(value.charAt(0)) >= 0
        || "\"';,\u2019\u201D".indexOf(value.charAt(value.length() - 1)) >= 0;
  }

  private static boolean startsComment(String text, int at) {
    return text.startsWith("#", at) || text.startsWith(";", at) || text.startsWith("//", at);
  }

  /**
   * Only space and tab count as blank, because Java, Python and C disagree about other white space.
   */
  private static boolean isBlank(char character) {
    return character == ' ' || character == '\t';
  }

  private static String strip(String text) {
    int start = 0;
    int end = text.length();
    while (start < end && isBlank(text.charAt(start))) {
      start++;
    }
    while (start < end && isBlank(text.charAt(end - 1))) {
      end--;
    }
    return text.substring(start, end);
  }
}
