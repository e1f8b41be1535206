package dev.loam.internal.commands.query;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.loam.Value;
import dev.loam.internal.machine.RulesVersion;
import dev.loam.internal.value.codec.Encoder;
import dev.loam.internal.value.json.Data;
import java.io.IOException;
import java.io.OutputStream;

/**
 * Prints data as Python's {@code pprint} does, except that long strings are not split. It never
 * looks more than a line ahead, so it streams.
 */
final class PythonLiteral {
  private static final int WIDTH = 80;
  private static final int PIECE_CHARACTERS = 8 << 10;
  private static final byte[] NONE = "None".getBytes(US_ASCII);
  private static final byte[] TRUE = "True".getBytes(US_ASCII);
  private static final byte[] FALSE = "False".getBytes(US_ASCII);

  private final OutputStream out;
  private final RulesVersion rules;

  /** A container's one-line form, as far as it has been found to fit. */
  private final Line line = new Line();

  PythonLiteral(OutputStream out, RulesVersion rules) {
    this.out = out;
    this.rules = rules;
  }

  void write(Data data, int column) throws IOException {
    write(data, column, 0);
  }

  static int columns(byte[] utf8) {
    return columns(utf8, 0, utf8.length);
  }

  private static int columns(byte[] utf8, int from, int length) {
    int count = 0;
    for (int i = from; i < from + length; i++) {
      count += (utf8[i] & 0xC0) == 0x80 ? 0 : 1;
    }
    return count;
  }

  /** The allowance is the columns that commas and closing brackets will take after the data. */
  private void write(Data data, int column, int allowance) throws IOException {
    if (data.type().isScalar()) {
      scalar(data.type(), data.bytes(), out);
      return;
    }
    line.reset(WIDTH - column - allowance);
    if (fitsLine(data)) {
      line.copyTo(out);
      return;
    }
    boolean isObject = data.type() == Value.Type.OBJECT;
    out.write(isObject ? '{' : '[');
    Data.Children children = data.children();
    for (boolean more = children.next(); more; ) {
      int childColumn = column + 1;
      if (isObject) {
        line.reset(0);
        scalar(Value.Type.STRING, children.name(), line);
        line.write(':');
        line.write(' ');
        line.copyTo(out);
        childColumn -= line.room;
      }
      Data child = children.data();
      more = children.next();
      write(child, childColumn, more ? 1 : allowance + 1);
      if (more) {
        out.write((",\n" + " ".repeat(column + 1)).getBytes(US_ASCII));
      }
    }
    out.write(isObject ? '}' : ']');
  }

  private boolean fitsLine(Data data) throws IOException {
    if (data.type().isScalar()) {
      return fitsLine(data.type(), data.bytes());
    }
    boolean isObject = data.type() == Value.Type.OBJECT;
    line.write(isObject ? '{' : '[');
    Data.Children children = data.children();
    for (boolean first = true; children.next(); first = false) {
      if (!first) {
        line.write(',');
        line.write(' ');
      }
      if (isObject) {
        if (!fitsLine(Value.Type.STRING, children.name())) {
          return false;
        }
        line.write(':');
        line.write(' ');
      }
      if (line.room < 0 || !fitsLine(children.data())) {
        return false;
      }
    }
    line.write(isObject ? '}' : ']');
    return line.room >= 0;
  }

  private boolean fitsLine(Value.Type type, byte[] content) throws IOException {
    if (content.length > 4 * line.room) {
      return false;
    }
    scalar(type, content, line);
    return line.room >= 0;
  }

  private void scalar(Value.Type type, byte[] content, OutputStream to) throws IOException {
    if (type == Value.Type.STRING && isPlain(content)) {
      to.write('\'');
      to.write(content);
      to.write('\'');
    } else if (type == Value.Type.STRING) {
      quoted(new String(content, UTF_8), Character.MAX_CODE_POINT, to);
    } else if (type == Value.Type.BYTES) {
      to.write('b');
      quoted(new String(content, ISO_8859_1), '~', to);
    } else if (type == Value.Type.BOOLEAN) {
      to.write(content[0] == 't' ? TRUE : FALSE);
    } else {
      to.write(type == Value.Type.NULL ? NONE : content);
    }
  }

  private static boolean isPlain(byte[] utf8) {
    for (byte b : utf8) {
      if (b < ' ' || b > '~' || b == '\'' || b == '\\') {
        return false;
      }
    }
    return true;
  }

  private void quoted(String text, int highestUnescaped, OutputStream to) throws IOException {
    char quote = text.indexOf('\'') >= 0 && text.indexOf('"') < 0 ? '"' : '\'';
    StringBuilder piece = new StringBuilder().append(quote);
    for (int i = 0, character; i < text.length(); i += Character.charCount(character)) {
      character = text.codePointAt(i);
      int shortEscape = "\t\n\r".indexOf(character);
      if (character == quote || character == '\\') {
        piece.append('\\').append((char) character);
      } else if (shortEscape >= 0) {
        piece.append('\\').append("tnr".charAt(shortEscape));
      } else if (character <= highestUnescaped && isPrintable(character)) {
        piece.appendCodePoint(character);
      } else {
        String hex = Integer.toHexString(character);
        int digits = character < 0x100 ? 2 : character < 0x10000 ? 4 : 8;
        piece.append('\\').append(digits == 2 ? 'x' : digits == 4 ? 'u' : 'U');
        piece.append("0".repeat(digits - hex.length())).append(hex);
      }
      if (piece.length() > PIECE_CHARACTERS) {
        to.write(piece.toString().getBytes(UTF_8));
        piece.setLength(0);
      }
    }
    to.write(piece.append(quote).toString().getBytes(UTF_8));
  }

  private boolean isPrintable(int character) {
    if (character < 0x80) {
      return character >= ' ' && character <= '~';
    }
    return rules == RulesVersion.V1
        ? isPrintableInThisJdk(character)
        : PrintableCharacters.contain(character);
  }

  /**
   * Loam 0.1.0 used the JDK's tables, so an old entry of Raft's log must use them too, to replay as
   * it first ran on this node.
   */
  private static boolean isPrintableInThisJdk(int character) {
    return switch (Character.getType(character)) {
      case Character.CONTROL,
          Character.FORMAT,
          Character.SURROGATE,
          Character.PRIVATE_USE,
          Character.UNASSIGNED,
          Character.LINE_SEPARATOR,
          Character.PARAGRAPH_SEPARATOR ->
          false;
      case Character.SPACE_SEPARATOR -> character == ' ';
      default -> true;
    };
  }

  /** Text that is held back, with the columns that are left for more. */
  private static final class Line extends OutputStream {
    private final Encoder text = new Encoder();
    int room;

    void reset(int columns) {
      text.truncate(0);
      room = columns;
    }

    void copyTo(OutputStream out) throws IOException {
      out.write(text.array(), 0, text.size());
    }

    @Override
    public void write(int ascii) {
      text.u8(ascii);
      room--;
    }

    @Override
    public void write(byte[] utf8, int from, int length) {
      text.raw(utf8, from, length);
      room -= columns(utf8, from, length);
    }
  }
}
