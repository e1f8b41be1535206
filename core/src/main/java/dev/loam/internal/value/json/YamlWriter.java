package dev.loam.internal.value.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.loam.Value;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.util.Base64;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Set;

/** Writes block-style YAML that readers of both YAML 1.1 and 1.2 take for the same values. */
public final class YamlWriter {
  private static final int INDENT = 2;

  /** A key without {@code ?} may take 1,024 characters, and an escape takes six for one byte. */
  private static final int MOST_SIMPLE_KEY_BYTES = 128;

  /**
   * Base64 is wrapped because a YAML parser holds a whole line in memory, at four bytes a
   * character.
   */
  private static final int BASE64_LINE_CHARACTERS = 1024;

  private static final String SHORT_ESCAPED = "\"\\\n\r\t";
  private static final String SHORT_ESCAPES = "\"\\nrt";
  private static final Set<String> KEYWORDS =
      Set.of("y", "n", "yes", "no", "on", "off", "true", "false", "null");

  private final Writer out;

  private YamlWriter(Writer out) {
    this.out = out;
  }

  /** Streams the data as one document. */
  public static void write(Data data, OutputStream out) throws IOException {
    Writer text = new BufferedWriter(new OutputStreamWriter(out, UTF_8));
    text.write("---");
    new YamlWriter(text).node(data, 0, /* isItem= */ false);
    text.write('\n');
    text.flush();
  }

  /**
   * Writes a node after its {@code ---}, {@code :} or {@code -}.
   *
   * @param column where its members or items start
   * @param isItem whether the first of them shares the line of the {@code -}
   */
  private void node(Data data, int column, boolean isItem) throws IOException {
    if (data.type().isScalar()) {
      out.write(' ');
      scalar(data, column);
      return;
    }
    boolean isObject = data.type() == Value.Type.OBJECT;
    boolean isFirst = true;
    for (Data.Children children = data.children(); children.next(); isFirst = false) {
      if (isFirst && isItem) {
        out.write(' ');
      } else {
        newLine(column);
      }
      if (isObject) {
        member(children.name(), children.data(), column);
      } else {
        out.write('-');
        node(children.data(), column + INDENT, /* isItem= */ true);
      }
    }
    if (isFirst) {
      out.write(isObject ? " {}" : " []");
    }
  }

  private void member(byte[] name, Data value, int column) throws IOException {
    if (name.length > MOST_SIMPLE_KEY_BYTES) {
      out.write("? ");
      string(name);
      newLine(column);
    } else {
      string(name);
    }
    out.write(':');
    node(value, value.type() == Value.Type.LIST ? column : column + INDENT, /* isItem= */ false);
  }

  private void scalar(Data data, int column) throws IOException {
    if (data.type() == Value.Type.STRING) {
      string(data.bytes());
    } else if (data.type() == Value.Type.BYTES) {
      binary(Base64.getEncoder().encodeToString(data.bytes()), Math.max(column, INDENT));
    } else {
      String text = new String(data.bytes(), UTF_8);
      // YAML 1.1 takes 1e3 for a string.
      if (data.type() == Value.Type.NUMBER && (text.contains("e") || text.contains("E"))) {
        out.write("!!float ");
      }
      out.write(text);
    }
  }

  private void binary(String base64, int column) throws IOException {
    out.write(base64.isEmpty() ? "!!binary \"\"" : "!!binary |-");
    for (int at = 0; at < base64.length(); at += BASE64_LINE_CHARACTERS) {
      newLine(column);
      out.write(base64, at, Math.min(BASE64_LINE_CHARACTERS, base64.length() - at));
    }
  }

  private void string(byte[] utf8) throws IOException {
    String text = new String(utf8, UTF_8);
    if (isSafelyPlain(text)) {
      out.write(text);
      return;
    }
    // Ruby takes even a quoted << for a merge key, unless it has a tag.
    out.write(text.equals("<<") ? "!!str \"" : "\"");
    int plainFrom = 0;
    for (int i = 0; i < text.length(); i++) {
      if (needsEscape(text.charAt(i))) {
        out.write(text, plainFrom, i - plainFrom);
        out.write(escape(text.charAt(i)));
        plainFrom = i + 1;
      }
    }
    out.write(text, plainFrom, text.length() - plainFrom);
    out.write('"');
  }

  /** Returns whether every reader takes the text for a string when it stands without quotes. */
  private static boolean isSafelyPlain(String text) {
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      boolean isLetter = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
      if (!isLetter && (i == 0 || "0123456789_ ./-".indexOf(c) < 0)) {
        return false;
      }
    }
    return !text.isEmpty()
        && !text.endsWith(" ")
        && !KEYWORDS.contains(text.toLowerCase(Locale.ROOT));
  }

  /**
   * YAML forbids control characters and a few others, and 1.1 breaks lines at U+2028 and U+2029.
   */
  private static boolean needsEscape(char c) {
    return c == '"'
        || c == '\\'
        || Character.isISOControl(c)
        || c == 0x2028
        || c == 0x2029
        || c == 0xFEFF
        || c >= 0xFFFE;
  }

  private static String escape(char c) {
    int index = SHORT_ESCAPED.indexOf(c);
    return index < 0 ? "\\u" + HexFormat.of().toHexDigits(c) : "\\" + SHORT_ESCAPES.charAt(index);
  }

  private void newLine(int column) throws IOException {
    out.write('\n');
    out.write(" ".repeat(column));
  }
}
