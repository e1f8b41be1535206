package dev.loam.internal.storage.disk;

import dev.loam.internal.process.ProcessEntry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Finds the process that holds one of a store's locks, as Linux shows it in {@code /proc}. */
final class LockHolder {
  private LockHolder() {}

  /** Returns the holder, or null if there is none or this process cannot see it. */
  @SuppressWarnings("EnumOrdinal") // The order is the format.
  static @Nullable ProcessEntry find(Disk disk, LockName lock) {
    return find(disk, lock.ordinal());
  }

  /** The same for a byte of the lock file. */
  static @Nullable ProcessEntry find(Disk disk, long place) {
    try {
      // Opening the lock file and closing it again would drop this process's own locks.
      Path file = Path.of(disk.path(LocalDisk.LOCK_FILE));
      String inode = ":" + Files.getAttribute(file, "unix:ino");
      for (String line : Files.readAllLines(Path.of("/proc/locks"))) {
        // 1: POSIX  ADVISORY  WRITE 4711 fe:00:2147436 2 3
        String[] fields = line.split(" +", -1);
        if (fields.length == 8
            && fields[5].endsWith(inode)
            && !fields[7].equals("EOF")
            && Long.parseLong(fields[6]) <= place
            && Long.parseLong(fields[7]) >= place) {
          return ProcessEntry.of(Long.parseLong(fields[4]));
        }
      }
      return null;
    } catch (IOException unknown) {
      return null;
    }
  }
}
