package dev.loam.internal.commands.query;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.loam.LoamException;
import dev.loam.internal.value.codec.Encoder;
import dev.loam.internal.value.codec.Utf8;
import java.util.ArrayList;
import java.util.List;

/**
 * Splits a line into words as a shell does: by blanks, with backslashes, {@code '…'}, {@code "…"}
 * and {@code $'…'}, up to a {@code #} that starts a word. Nothing is expanded.
 */
public final class ShellWords {
  private static final String ESCAPE_LETTERS = "abeEfnrtv\\'\"?";
  private static final String ESCAPED = "\007\b\033\033\f\n\r\t\013\\'\"?";
  private static final List<String> COMMANDS = List.of("loam", "loamc", "bin/loam");

  private final byte[] line;
  private final Encoder word = new Encoder();
  private int at;

  private ShellWords(byte[] line) {
    this.line = line;
  }

  public static List<String> split(byte[] line) {
    return new ShellWords(line).words();
  }

  /**
   * Counts the words in front of a query that was pasted as a whole command: its name, and the
   * prompt that the manual shows. The caller must let a top-level key of that name come first.
   */
  public static int commandLength(List<String> words, Vocabulary vocabulary) {
    int length = !words.isEmpty() && words.get(0).equals("$") ? 2 : 1;
    if (words.size() <= length || !COMMANDS.contains(words.get(length - 1))) {
      return 0;
    }
    // In `loam = 1` the first word can only be a name.
    OperatorWord next = vocabulary.spelled(words.get(length));
    boolean isName =
        next != null && next.syntax().needsPath() && Option.spelled(words.get(length)) == null;
    return isName ? 0 : length;
  }

  private List<String> words() {
    List<String> words = new ArrayList<>();
    while (true) {
      while (at < line.length && isBlank(line[at])) {
        at++;
      }
      if (at == line.length || line[at] == '#') {
        return words;
      }
      word.truncate(0);
      while (at < line.length && !isBlank(line[at])) {
        readPiece();
      }
      words.add(new String(Utf8.require(word.toByteArray()), UTF_8));
    }
  }

  private static boolean isBlank(byte b) {
    return b == ' ' || b == '\t';
  }

  private void readPiece() {
    byte b = line[at++];
    if (b == '\r') {
      // Taken for part of a word, it would run two lines together into one query.
      throw LoamException.invalid(
          "a carriage return stands inside the line; end lines with LF or CRLF");
    } else if (b == '\'') {
      for (byte quoted = next(); quoted != '\''; quoted = next()) {
        word.u8(quoted);
      }
    } else if (b == '"') {
      for (byte quoted = next(); quoted != '"'; quoted = next()) {
        boolean escapes = quoted == '\\' && at < line.length && "$`\"\\".indexOf(line[at]) >= 0;
        word.u8(escapes ? next() : quoted);
      }
    } else if (b == '$' && at < line.length && line[at] == '\'') {
      at++;
      for (byte quoted = next(); quoted != '\''; quoted = next()) {
        if (quoted == '\\') {
          readEscape(next());
        } else {
          word.u8(quoted);
        }
      }
    } else {
      word.u8(b == '\\' ? next() : b);
    }
  }

  private void readEscape(byte letter) {
    int index = ESCAPE_LETTERS.indexOf(letter);
    if (index >= 0) {
      word.u8(ESCAPED.charAt(index));
    } else if (letter >= '0' && letter <= '7') {
      at--;
      word.u8(number(8, 3));
    } else if (letter == 'x') {
      word.u8(number(16, 2));
    } else if (letter == 'u' || letter == 'U') {
      int character = number(16, letter == 'u' ? 4 : 8);
      if (!Character.isValidCodePoint(character)) {
        throw LoamException.invalid("a \\U escape names no character");
      }
      byte[] utf8 = Utf8.encode(Character.toString(character));
      word.raw(utf8, 0, utf8.length);
    } else {
      word.u8('\\').u8(letter);
    }
  }

  private int number(int radix, int mostDigits) {
    int start = at;
    int number = 0;
    while (at < line.length && at - start < mostDigits && Character.digit(line[at], radix) >= 0) {
      number = number * radix + Character.digit(line[at++], radix);
    }
    if (at == start) {
      throw LoamException.invalid("an escape in $'...' lacks its digits");
    }
    return number;
  }

  private byte next() {
    if (at == line.length) {
      throw LoamException.invalid(
          "the line ends inside quotes or after a \\; write a line break as $'\\n'");
    }
    return line[at++];
  }
}
