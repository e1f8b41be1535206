package dev.loam.internal.storage.checkpoint;

import dev.loam.internal.storage.disk.DiskFile;
import java.io.IOException;
import java.io.OutputStream;

/** A part on its way into a temporary file. */
final class PartOutput extends OutputStream {
  /** One huge sync at the end would hold up the log's syncs, which share the device. */
  private static final int SYNC_BYTES = 2 << 20;

  private final DiskFile file;
  private long size;
  private long syncedSize;

  PartOutput(DiskFile file) {
    this.file = file;
  }

  @Override
  public void write(int b) throws IOException {
    write(new byte[] {(byte) b}, 0, 1);
  }

  @Override
  public void write(byte[] bytes, int from, int length) throws IOException {
    file.write(size, bytes, from, length);
    size += length;
    if (size - syncedSize >= SYNC_BYTES) {
      file.sync();
      syncedSize = size;
    }
  }
}
