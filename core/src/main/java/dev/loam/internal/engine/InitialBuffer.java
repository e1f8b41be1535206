package dev.loam.internal.engine;

import dev.loam.internal.machine.Context;
import dev.loam.internal.value.codec.Encoder;
import java.io.IOException;
import java.io.OutputStream;

/**
 * Buffers the first bytes of streamed output, so that the command can start over after a sweep, and
 * so that its renewals are stored before it answers.
 */
final class InitialBuffer extends OutputStream {
  private static final int HELD_BYTES = 64 << 10;

  private final LocalBackend backend;
  private final Context context;
  private final OutputStream out;
  private final Encoder held = new Encoder();
  boolean hasReleased;

  InitialBuffer(LocalBackend backend, Context context, OutputStream out) {
    this.backend = backend;
    this.context = context;
    this.out = out;
  }

  @Override
  public void write(int b) throws IOException {
    write(new byte[] {(byte) b}, 0, 1);
  }

  @Override
  public void write(byte[] bytes, int from, int length) throws IOException {
    if (held.size() + length < HELD_BYTES) {
      held.raw(bytes, from, length);
    } else {
      release();
      out.write(bytes, from, length);
    }
  }

  void release() throws IOException {
    backend.renew(context.takeRenewals());
    hasReleased = true;
    out.write(held.array(), 0, held.size());
    held.truncate(0);
  }
}
