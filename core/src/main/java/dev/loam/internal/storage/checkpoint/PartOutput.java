package dev.loam.internal.storage.checkpoint;

import dev.loam.internal.storage.disk.DiskFile;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/** A part on its way into a temporary file. It is durable after {@link #finish}. */
final class PartOutput extends OutputStream {
  /**
   * Written in pieces of this size, a part can be cached and mapped as huge pages. Each is synced,
   * since one huge sync at the end would hold up the log's syncs, which share the device.
   */
  private static final int PIECE_BYTES = 2 << 20;

  /** One serves flushes and one merges. They lie outside the heap, which spares the JDK a copy. */
  private static final int KEPT_BUFFERS = 2;

  private static final ArrayDeque<ByteBuffer> BUFFERS = new ArrayDeque<>();

  private final DiskFile file;
  private long writtenBytes;

  /** Null while the part may still turn out small. */
  private @Nullable ByteBuffer piece;

  PartOutput(DiskFile file) {
    this.file = file;
  }

  @Override
  public void write(int b) throws IOException {
    write(new byte[] {(byte) b}, 0, 1);
  }

  @Override
  public void write(byte[] bytes, int from, int length) throws IOException {
    if (piece == null && writtenBytes + length < PartWriter.BUFFER_BYTES) {
      file.write(writtenBytes, bytes, from, length);
      writtenBytes += length;
      return;
    } else if (piece == null) {
      piece = takeBuffer().clear().limit(PIECE_BYTES - (int) writtenBytes);
    }
    for (int done = 0; done < length; ) {
      int count = Math.min(length - done, piece.remaining());
      piece.put(bytes, from + done, count);
      done += count;
      if (!piece.hasRemaining()) {
        writePiece(piece);
        file.sync();
      }
    }
  }

  private void writePiece(ByteBuffer buffer) throws IOException {
    int count = buffer.position();
    file.write(writtenBytes, buffer.flip());
    writtenBytes += count;
    buffer.clear();
  }

  void finish() throws IOException {
    if (piece != null) {
      writePiece(piece);
      giveBack(piece);
      piece = null;
    }
    file.sync();
  }

  private static synchronized ByteBuffer takeBuffer() {
    return BUFFERS.isEmpty() ? ByteBuffer.allocateDirect(PIECE_BYTES) : BUFFERS.pop();
  }

  private static synchronized void giveBack(ByteBuffer buffer) {
    if (BUFFERS.size() < KEPT_BUFFERS) {
      BUFFERS.push(buffer);
    }
  }
}
