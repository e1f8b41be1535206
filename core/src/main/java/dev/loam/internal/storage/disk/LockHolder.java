package dev.loam.internal.storage.disk;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * The process that holds one of a store's locks, as Linux shows it in {@code /proc}.
 *
 * @param isStopped whether Ctrl-Z or a debugger has stopped it
 */
record LockHolder(long pid, boolean isStopped) {
  /** Returns the holder, or null if there is none or this process cannot see it. */
  @SuppressWarnings("EnumOrdinal") // The order is the format.
  static @Nullable LockHolder find(Disk disk, LockName lock) {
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
            && Long.parseLong(fields[6]) <= lock.ordinal()
            && Long.parseLong(fields[7]) >= lock.ordinal()) {
          return of(Long.parseLong(fields[4]));
        }
      }
      return null;
    } catch (IOException unknown) {
      return null;
    }
  }

  private static LockHolder of(long pid) throws IOException {
    String stat = Files.readString(Path.of("/proc/" + pid + "/stat"), StandardCharsets.ISO_8859_1);
    char state = stat.charAt(stat.lastIndexOf(')') + 2);
    return new LockHolder(pid, state == 'T' || state == 't');
  }

  boolean isThisProcess() {
    return pid == ProcessHandle.current().pid();
  }
}
