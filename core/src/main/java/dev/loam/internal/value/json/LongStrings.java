package dev.loam.internal.value.json;

import dev.loam.Value;
import dev.loam.internal.value.Limits;
import dev.loam.internal.value.Packed;
import dev.loam.internal.value.codec.Encoder;
import dev.loam.internal.value.codec.Utf8;
import java.io.Writer;
import java.util.Arrays;
import tools.jackson.core.JsonParser;

/**
 * Collects a parser's strings as UTF-8 piece by piece, so that a long one is never held as chars.
 */
final class LongStrings extends Writer {
  private final Encoder utf8;
  private String pendingSurrogate = "";

  /** Makes a buffer large enough for any string in a JSON text of this size. */
  LongStrings(int textBytes) {
    utf8 = new Encoder(Math.min(textBytes, Limits.SCALAR_BYTES));
  }

  /** Reads the string that is the parser's current token. */
  Value read(JsonParser parser) {
    utf8.truncate(0);
    parser.readString(this);
    add(pendingSurrogate);
    return Packed.string(Arrays.copyOf(utf8.array(), utf8.size()));
  }

  @Override
  public void write(char[] chars, int from, int length) {
    String piece = pendingSurrogate + new String(chars, from, length);
    boolean endsInsidePair =
        !piece.isEmpty() && Character.isHighSurrogate(piece.charAt(piece.length() - 1));
    int whole = piece.length() - (endsInsidePair ? 1 : 0);
    add(piece.substring(0, whole));
    pendingSurrogate = piece.substring(whole);
  }

  private void add(String text) {
    byte[] bytes = Utf8.encode(text);
    if (utf8.size() + bytes.length > Limits.SCALAR_BYTES) {
      throw Limits.exceeded("a string in the JSON", "16 MiB for one scalar");
    }
    utf8.raw(bytes, 0, bytes.length);
  }

  @Override
  public void flush() {}

  @Override
  public void close() {}
}
