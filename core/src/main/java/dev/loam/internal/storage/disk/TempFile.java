package dev.loam.internal.storage.disk;

import java.io.Closeable;
import java.io.IOException;

/** A file under a temporary name, which is deleted on closing unless it has been renamed. */
public final class TempFile implements Closeable {
  private final Disk disk;
  private final String name;
  private final DiskFile file;
  private boolean isRenamed;

  /** Creates the file. The caller holds the lock that goes with this name. */
  public TempFile(Disk disk, String name) throws IOException {
    this.disk = disk;
    this.name = name;
    this.file = disk.create(name);
  }

  public DiskFile file() {
    return file;
  }

  public void renameTo(String realName) throws IOException {
    disk.rename(name, realName);
    isRenamed = true;
  }

  @Override
  public void close() throws IOException {
    file.close();
    if (!isRenamed) {
      disk.delete(name);
    }
  }
}
