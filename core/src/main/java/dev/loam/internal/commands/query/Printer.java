package dev.loam.internal.commands.query;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.loam.Key;
import dev.loam.Value;
import dev.loam.internal.machine.Context;
import dev.loam.internal.value.Limits;
import dev.loam.internal.value.Packed;
import dev.loam.internal.value.codec.Encoder;
import dev.loam.internal.value.json.Data;
import dev.loam.internal.value.json.JsonWriter;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.BufferOverflowException;
import org.jspecify.annotations.Nullable;

/** Formats a query's results as its options ask, onto a stream or else into a bounded reply. */
final class Printer extends OutputStream {
  private static final int CHUNK_BYTES = 32 << 10;
  private static final int EXCERPT_CHARACTERS = 60;
  private static final byte[] CONTEXT_JOINT = {' ', '=', ' '};

  private final Query query;
  private final Context context;
  private final @Nullable OutputStream out;
  private @Nullable Encoder pending;
  private boolean isFirstItem;

  Printer(Query query, Context context, @Nullable OutputStream out) {
    this.query = query;
    this.context = context;
    this.out = out;
  }

  /** Returns a scalar as it prints on a line of its own, without following a reference. */
  static byte[] printed(Data scalar) {
    return scalar.type() == Value.Type.BYTES ? JsonWriter.compact(scalar) : scalar.bytes();
  }

  /** Returns any value as it prints, or null for a list or an object that prints past a limit. */
  byte @Nullable [] printedWithin(Data data, long limitBytes) throws IOException {
    if (data.type().isScalar()) {
      return printed(data);
    }
    ShortText text = new ShortText(limitBytes);
    try {
      new PythonLiteral(text, context.rules()).write(data, 0);
    } catch (BufferOverflowException tooLong) {
      return null;
    }
    return text.toByteArray();
  }

  /** Indentation can make a small value print as gigabytes, so this stops the printing. */
  private static final class ShortText extends ByteArrayOutputStream {
    private final long limitBytes;

    ShortText(long limitBytes) {
      this.limitBytes = limitBytes;
    }

    @Override
    public synchronized void write(byte[] bytes, int from, int length) {
      if (count + (long) length > limitBytes) {
        throw new BufferOverflowException();
      }
      super.write(bytes, from, length);
    }
  }

  /** Returns the start of a word, quoted for a one-line message. */
  static String excerpt(byte[] word) {
    String text = new String(word, UTF_8);
    boolean isLong = text.codePointCount(0, text.length()) > EXCERPT_CHARACTERS;
    return isLong
        ? Value.of(text.substring(0, text.offsetByCodePoints(0, EXCERPT_CHARACTERS))) + "..."
        : Value.of(text).toJson();
  }

  /** Prints a value that was found at a key, as one item. */
  void result(Key key, Data data) throws IOException {
    if (query.has(Option.JSON)) {
      json(data, 0);
      return;
    }
    int column = context(key);
    if (data.type().isScalar()) {
      write(printed(data));
    } else {
      new PythonLiteral(this, context.rules()).write(data, column);
    }
    endItem();
  }

  void json(Data data, int indent) throws IOException {
    JsonWriter.write(data, indent, this);
    endItem();
  }

  /** Starts a series of {@linkplain #name names}, which JSON shows as one list. */
  void beginItems() throws IOException {
    isFirstItem = true;
    if (query.has(Option.JSON)) {
      write('[');
    }
  }

  /** Prints the name of a member. Its context in JSON is the whole key, as a list. */
  void name(Key parent, byte[] name) throws IOException {
    if (!query.has(Option.JSON)) {
      context(parent);
      write(name);
      endItem();
      return;
    }
    if (!isFirstItem) {
      write(',');
    }
    isFirstItem = false;
    Value item =
        query.has(Option.CONTEXT) ? Packed.child(parent, name).toValue() : Packed.string(name);
    write(JsonWriter.compact(Data.of(item)));
  }

  void endItems() throws IOException {
    if (query.has(Option.JSON)) {
      write(']');
      endItem();
    }
  }

  void endItem() throws IOException {
    write(query.has(Option.NUL) ? 0 : '\n');
  }

  /** Prints the names on the way to a result if they were asked for, and returns their width. */
  private int context(Key key) throws IOException {
    int columns = 0;
    for (int i = query.root.size(); query.has(Option.CONTEXT) && i < key.size(); i++) {
      write(Packed.name(key, i));
      write(CONTEXT_JOINT);
      columns += PythonLiteral.columns(Packed.name(key, i)) + CONTEXT_JOINT.length;
    }
    return columns;
  }

  @Override
  public void write(int b) throws IOException {
    roomFor(1).u8(b);
  }

  @Override
  public void write(byte[] bytes, int from, int length) throws IOException {
    if (out != null && length > CHUNK_BYTES) {
      flush();
      out.write(bytes, from, length);
    } else {
      roomFor(length).raw(bytes, from, length);
    }
  }

  private Encoder roomFor(int bytes) throws IOException {
    Encoder buffer = pending == null ? new Encoder() : pending;
    pending = buffer;
    if (out != null && buffer.size() > CHUNK_BYTES) {
      flush();
    } else if (out == null && buffer.size() > Limits.COMMIT_BYTES - bytes) {
      throw Limits.exceeded("what the query prints", "32 MiB for a reply that is not streamed");
    } else if (out == null) {
      context.collect(bytes);
    }
    return buffer;
  }

  /** Hands what is pending to the stream, whose own flushing is left to its owner. */
  @Override
  public void flush() throws IOException {
    if (out != null && pending != null) {
      out.write(pending.array(), 0, pending.size());
      pending.truncate(0);
    }
  }

  /** Returns all that was printed without a stream. */
  Value held() {
    return pending == null
        ? Query.NOTHING_PRINTED
        : Packed.scalar(Value.Type.BYTES, pending.toByteArray());
  }
}
