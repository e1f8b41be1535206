package dev.loam.internal.value.json;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.loam.internal.value.codec.Encoder;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Base64;
import org.jspecify.annotations.Nullable;

/**
 * Writes JSON straight from the UTF-8 that Loam stores. Jackson's generator would cost a one-query
 * process more to load than all the rest of its work.
 */
public final class JsonWriter {
  private static final int CHUNK_BYTES = 32 << 10;
  private static final byte[] HEX = "0123456789abcdef".getBytes(US_ASCII);
  private static final String SHORT_ESCAPED = "\"\\\b\f\n\r\t";
  private static final String SHORT_ESCAPES = "\"\\bfnrt";

  private final Encoder text = new Encoder();
  private final @Nullable OutputStream out;
  private final int indent;
  private long sentBytes;

  private JsonWriter(@Nullable OutputStream out, int indent) {
    this.out = out;
    this.indent = indent;
  }

  /** Returns the data as one line without spaces. */
  public static byte[] compact(Data data) {
    return new JsonWriter(null, 0).addWithoutFailure(data).text.toByteArray();
  }

  /** Returns the length of what {@link #compact} gives, in bounded memory. */
  public static long compactLength(Data data) {
    JsonWriter writer = new JsonWriter(OutputStream.nullOutputStream(), 0).addWithoutFailure(data);
    return writer.sentBytes + writer.text.size();
  }

  private JsonWriter addWithoutFailure(Data data) {
    try {
      any(data, 0);
      return this;
    } catch (IOException e) {
      throw new AssertionError("nothing is written to a stream that can fail", e);
    }
  }

  /** Streams the data, with this many spaces for each level, or as one line if that is 0. */
  public static void write(Data data, int indent, OutputStream out) throws IOException {
    JsonWriter writer = new JsonWriter(out, indent);
    writer.any(data, 0);
    writer.drainAbove(0);
  }

  private void any(Data data, int level) throws IOException {
    switch (data.type()) {
      case STRING -> string(data.bytes());
      case BYTES -> {
        text.u8('{');
        name(BytesNotation.NAME);
        string(Base64.getEncoder().encode(data.bytes()));
        text.u8('}');
      }
      case LIST -> container(data, level, '[', ']');
      case OBJECT -> container(data, level, '{', '}');
      default -> text.raw(data.bytes(), 0, data.bytes().length);
    }
  }

  private void container(Data data, int level, char open, char close) throws IOException {
    text.u8(open);
    Data.Children children = data.children();
    boolean more = children.next();
    for (boolean first = true; more; first = false) {
      newLine(level + 1);
      Data child = children.data();
      byte[] name = open == '{' ? children.name() : null;
      more = children.next();
      if (name != null) {
        name(first && !more && BytesNotation.matches(name, child) ? escaped(name) : name);
      }
      any(child, level + 1);
      if (more) {
        text.u8(',');
      } else {
        newLine(level);
      }
      drainAbove(CHUNK_BYTES);
    }
    text.u8(close);
  }

  private static byte[] escaped(byte[] name) {
    return new Encoder().u8('$').raw(name, 0, name.length).toByteArray();
  }

  private void name(byte[] name) throws IOException {
    string(name);
    text.u8(':');
    if (indent > 0) {
      text.u8(' ');
    }
  }

  private void newLine(int level) {
    if (indent > 0) {
      text.u8('\n');
      for (int i = 0; i < level * indent; i++) {
        text.u8(' ');
      }
    }
  }

  private void string(byte[] utf8) throws IOException {
    text.u8('"');
    int plainFrom = 0;
    for (int i = 0; i < utf8.length; i++) {
      int b = utf8[i] & 0xFF;
      if (b < ' ' || b == '"' || b == '\\') {
        plain(utf8, plainFrom, i);
        escape(b);
        plainFrom = i + 1;
        drainAbove(CHUNK_BYTES);
      }
    }
    plain(utf8, plainFrom, utf8.length);
    text.u8('"');
  }

  private void plain(byte[] utf8, int from, int to) throws IOException {
    if (out != null && to - from > CHUNK_BYTES) {
      drainAbove(0);
      out.write(utf8, from, to - from);
      sentBytes += to - from;
    } else {
      text.raw(utf8, from, to - from);
    }
  }

  private void escape(int character) {
    text.u8('\\');
    int index = SHORT_ESCAPED.indexOf(character);
    if (index >= 0) {
      text.u8(SHORT_ESCAPES.charAt(index));
    } else {
      text.u8('u').u8('0').u8('0').u8(HEX[character >> 4]).u8(HEX[character & 15]);
    }
  }

  private void drainAbove(int bytes) throws IOException {
    if (out != null && text.size() > bytes) {
      out.write(text.array(), 0, text.size());
      sentBytes += text.size();
      text.truncate(0);
    }
  }
}
