package dev.loam.internal.storage.disk;

import dev.loam.internal.process.ProcessEntry;
import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Finds the processes of Loam 0.1.0 that have a store open.
 *
 * <p>One that has ever written holds a lock on {@link LockFile#OLDER_PRESENCE}, which shows from
 * any container. One that has only read shows in Linux's {@code /proc}: it maps the shared header
 * and has the log open, but not the lock file, which later releases open first in such a store.
 */
final class OlderProcesses {
  /** A process that is just opening or closing the store can look like an older one. */
  private static final int LOOKS = 4;

  private static final long PAUSE_NANOS = 30_000_000;

  private OlderProcesses() {}

  static void refuse(Disk disk, LockFile lockFile) throws IOException {
    for (int looks = 1; ; looks++) {
      boolean isLocked = lockFile.hasOlderUser();
      ProcessEntry older =
          isLocked
              ? LockHolder.find(disk, LockFile.OLDER_PRESENCE)
              : findReader(Path.of(disk.path("")));
      if (!isLocked && older == null) {
        return;
      } else if (looks == LOOKS) {
        throw new IOException(
            "it must be migrated to format 2 before it is written, but "
                + (older == null ? "another process" : "process " + older.pid())
                + " has it open with Loam 0.1.0; end or upgrade that first");
      }
      LockSupport.parkNanos(PAUSE_NANOS);
    }
  }

  private static @Nullable ProcessEntry findReader(Path store) {
    for (ProcessEntry process : ProcessEntry.since(0)) {
      String entry = "/proc/" + process.pid();
      if (ProcessEntry.read(entry + "/maps").contains("/" + LocalDisk.HINTS_FILE + "\n")
          && hasOpen(entry, store, "log-")
          && !hasOpen(entry, store, LocalDisk.LOCK_FILE)) {
        return process;
      }
    }
    return null;
  }

  private static boolean hasOpen(String entry, Path store, String prefix) {
    try (DirectoryStream<Path> descriptors = Files.newDirectoryStream(Path.of(entry, "fd"))) {
      for (Path descriptor : descriptors) {
        if (leadsTo(descriptor, store, prefix)) {
          return true;
        }
      }
      return false;
    } catch (IOException | DirectoryIteratorException goneOrPrivate) {
      return false;
    }
  }

  private static boolean leadsTo(Path descriptor, Path store, String prefix) {
    try {
      Path name = Files.readSymbolicLink(descriptor).getFileName();
      return name != null
          && name.toString().startsWith(prefix)
          && Files.isSameFile(descriptor, store.resolve(name));
    } catch (IOException closedOrElsewhere) {
      return false;
    }
  }
}
