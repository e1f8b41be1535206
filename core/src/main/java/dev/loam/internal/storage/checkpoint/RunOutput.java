package dev.loam.internal.storage.checkpoint;

import dev.loam.internal.storage.disk.DiskFile;
import java.io.IOException;
import java.io.OutputStream;

/** A run on its way into a temporary file. */
class RunOutput extends OutputStream {
  /** One huge sync at the end would hold up the log's syncs, which share the device. */
  private static final int SYNC_BYTES = 2 << 20;

  private final DiskFile file;
  private long size;
  private long syncedSize;

  RunOutput(DiskFile file) {
    this.file = file;
  }

  @Override
  public final void write(int b) throws IOException {
    write(new byte[] {(byte) b}, 0, 1);
  }

  @Override
  public final void write(byte[] bytes, int from, int length) throws IOException {
    file.write(size, bytes, from, length);
    size += length;
    if (size - syncedSize >= SYNC_BYTES) {
      file.sync();
      syncedSize = size;
      pause();
    }
  }

  /** Is called every few megabytes, for other work that cannot wait until the run is written. */
  void pause() throws IOException {}
}
