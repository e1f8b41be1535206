package dev.loam.server.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.loam.Value;
import dev.loam.internal.value.json.Data;
import dev.loam.internal.value.json.JsonWriter;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CodingErrorAction;
import java.util.Map;

/** The start of some printed text. Printing stops at the limit, so the rest costs nothing. */
record Excerpt(String text, boolean isWhole) {
  private static final int LINE_BYTES = 160;

  /** Something that prints. */
  interface Source {
    void print(OutputStream out) throws IOException;
  }

  static Excerpt of(int limitBytes, Source source) {
    Bounded out = new Bounded(limitBytes);
    try {
      source.print(out);
      return new Excerpt(out.kept.toString(UTF_8), true);
    } catch (Full e) {
      return new Excerpt(wholeCharacters(out.kept.toByteArray()), false);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Returns a value's JSON as one short line. */
  static Value line(Data data) {
    return json(data, LINE_BYTES);
  }

  /** Returns a value's compact JSON, which ends in an ellipsis if it is cut short. */
  static Value json(Data data, int limitBytes) {
    Excerpt start = of(limitBytes, out -> JsonWriter.write(data, 0, out));
    return Value.of(start.isWhole ? start.text : start.text + "…");
  }

  Value toValue() {
    return Value.object(Map.of("text", Value.of(text), "whole", Value.of(isWhole)));
  }

  private static String wholeCharacters(byte[] cut) {
    CharBuffer text = CharBuffer.allocate(cut.length);
    UTF_8
        .newDecoder()
        .onMalformedInput(CodingErrorAction.REPLACE)
        .decode(ByteBuffer.wrap(cut), text, /* endOfInput= */ false);
    return text.flip().toString();
  }

  private static final class Full extends IOException {
    private static final long serialVersionUID = 1;
  }

  private static final class Bounded extends OutputStream {
    final ByteArrayOutputStream kept = new ByteArrayOutputStream();
    private final int limitBytes;

    Bounded(int limitBytes) {
      this.limitBytes = limitBytes;
    }

    @Override
    public void write(int b) throws Full {
      write(new byte[] {(byte) b}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int from, int length) throws Full {
      int room = limitBytes - kept.size();
      kept.write(bytes, from, Math.min(length, room));
      if (length > room) {
        throw new Full();
      }
    }
  }
}
