package dev.loam.internal.machine;

import java.io.ByteArrayOutputStream;
import java.io.OutputStream;

/** Collects what a {@link StreamingCommand} prints, as long as its context has room. */
final class HeldOutput extends OutputStream {
  /** The array doubles as it grows, and is copied at the end. */
  private static final long HEAP_BYTES_PER_BYTE = 3;

  private final Context context;
  private final ByteArrayOutputStream held;

  HeldOutput(Context context, ByteArrayOutputStream held) {
    this.context = context;
    this.held = held;
  }

  @Override
  public void write(int b) {
    context.holdBytes(HEAP_BYTES_PER_BYTE);
    held.write(b);
  }

  @Override
  public void write(byte[] bytes, int from, int length) {
    context.holdBytes(HEAP_BYTES_PER_BYTE * length);
    held.write(bytes, from, length);
  }
}
