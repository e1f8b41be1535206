package dev.loam.internal.storage.disk;

import static java.util.Objects.requireNonNull;

import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileLock;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * This JVM's one handle on a store's lock file. Closing any descriptor of a file drops all the
 * locks that the process has on it, so everybody who opens the store shares this one.
 */
final class LockFile {
  /**
   * The byte on which a shared lock is held while the file is open. Taking that lock fails if
   * another class loader in this JVM has the store open.
   */
  private static final long PRESENCE = 1_001;

  /** The byte that Loam 0.1.0 holds in the same way. */
  static final long OLDER_PRESENCE = 1_000;

  /**
   * The open lock files, by file key. The map also keeps them from the garbage collector, which
   * would close their descriptors and so drop the locks.
   */
  private static final Map<Object, LockFile> OPEN = new HashMap<>();

  final Object fileKey;
  private final LocalFile file;

  /**
   * A handle that can take exclusive locks. It is {@link #file}, unless that was opened read-only.
   */
  private volatile @Nullable LocalFile writable;

  private @Nullable FileLock presence;
  private int users;

  private LockFile(Object fileKey, LocalFile file) {
    this.fileKey = fileKey;
    this.file = file;
  }

  /** Opens the file for shared and exclusive locks, and creates it if need be. */
  static LockFile open(Path path) throws IOException {
    synchronized (OPEN) {
      LockFile shared = Files.exists(path) ? OPEN.get(fileKey(path)) : null;
      if (shared == null || shared.writable == null) {
        LocalFile file = new LocalFile(path, StandardOpenOption.CREATE);
        shared = shared == null ? new LockFile(fileKey(path), file) : shared;
        shared.writable = file;
      }
      return shared.use();
    }
  }

  /** Opens the file for shared locks, which need no permission to write. */
  static LockFile openToRead(Path path) throws IOException {
    synchronized (OPEN) {
      LockFile shared = OPEN.get(fileKey(path));
      return (shared == null ? new LockFile(fileKey(path), LocalFile.openToRead(path)) : shared)
          .use();
    }
  }

  private LockFile use() throws IOException {
    OPEN.put(fileKey, this);
    if (presence == null) {
      // The other class loader may have either release.
      try (FileLock unused = file.channel.tryLock(OLDER_PRESENCE, 1, true)) {
        presence = file.channel.tryLock(PRESENCE, 1, true);
      } catch (OverlappingFileLockException e) {
        throw new IOException(
            "another class loader in this JVM has it open; share one copy of Loam", e);
      }
    }
    users++;
    return this;
  }

  /** Returns whether a process of Loam 0.1.0 has the file open. */
  synchronized boolean hasOlderUser() throws IOException {
    try (FileLock lock = requireNonNull(writable).channel.tryLock(OLDER_PRESENCE, 1, false)) {
      return lock == null;
    } catch (OverlappingFileLockException heldByAnotherClassLoader) {
      return true;
    }
  }

  static Object fileKey(Path path) throws IOException {
    return Files.readAttributes(path, BasicFileAttributes.class).fileKey();
  }

  @Nullable Closeable tryLock(LockName name) throws IOException {
    return tryLock(requireNonNull(writable), name, /* isShared= */ false);
  }

  @Nullable Closeable trySharedLock(LockName name) throws IOException {
    return tryLock(file, name, /* isShared= */ true);
  }

  @SuppressWarnings("EnumOrdinal") // The order is the format.
  private static @Nullable Closeable tryLock(LocalFile file, LockName name, boolean isShared)
      throws IOException {
    try {
      FileLock lock = file.channel.tryLock(name.ordinal(), 1, isShared);
      return lock == null ? null : new Held(lock);
    } catch (OverlappingFileLockException heldInThisProcess) {
      return null;
    }
  }

  void release() throws IOException {
    synchronized (OPEN) {
      if (--users == 0) {
        OPEN.remove(fileKey);
        file.close();
        if (writable != null) {
          writable.close();
        }
      }
    }
  }

  private record Held(FileLock lock) implements Closeable {
    @Override
    public void close() throws IOException {
      if (lock.isValid()) {
        lock.release();
      }
    }
  }
}
