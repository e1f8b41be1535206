package dev.loam.internal.storage.disk;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;

/** An open file. Any thread may use it. */
public interface DiskFile extends Closeable {
  long size() throws IOException;

  /** Fills the range of the array, and returns false if the file ends first. */
  boolean read(long position, byte[] into, int from, int length) throws IOException;

  /** Writes all of the range, or throws. */
  default void write(long position, byte[] bytes, int from, int length) throws IOException {
    write(position, ByteBuffer.wrap(bytes, from, length));
  }

  /** Writes all that remains in a buffer, or throws. A direct buffer is spared a copy. */
  void write(long position, ByteBuffer bytes) throws IOException;

  /** Makes the file's bytes and length durable. After a failure, they may never be. */
  void sync() throws IOException;
}
