package dev.loam.internal.storage.disk;

import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One store's directory. Neither bytes nor names are durable until they are synced. Every call is
 * safe on a thread that is interrupted.
 */
public interface Disk extends Closeable {
  /** Returns a file's path, for messages; the directory's own if the name is empty. */
  String path(String name);

  /** Lists the directory, without dot files and lost+found. A missing directory counts as empty. */
  List<String> list() throws IOException;

  boolean exists(String name) throws IOException;

  /** Makes the directory, private to its owner, and makes its own name durable. */
  void createDirectory() throws IOException;

  /**
   * Makes a new, empty file. An existing file of that name is unlinked first, never overwritten.
   */
  DiskFile create(String name) throws IOException;

  /**
   * Opens a file for reading and, unless the disk is read-only, for writing. Throws {@link
   * NoSuchFileException} if it is missing.
   */
  DiskFile open(String name) throws IOException;

  /** Maps a file that will never change, or throws {@link NoSuchFileException}. */
  MappedFile map(String name) throws IOException;

  /** Renames a file atomically, replacing any of the new name. */
  void rename(String from, String to) throws IOException;

  /** Unlinks a file if there is one. Processes that have it open can go on reading it. */
  void delete(String name) throws IOException;

  /** Makes every creation, rename and deletion so far durable. */
  void syncDirectory() throws IOException;

  /**
   * Syncs a file, and returns whether a range of it is then the same on the device as in the page
   * cache. After a failed sync the kernel's cache may keep bytes that it will never write.
   *
   * @param position a multiple of 4,096, as is the length
   */
  boolean isStored(String name, long position, int length) throws IOException;

  /**
   * Takes a lock if nobody, in any process, has it. It is freed if its process dies. Processes that
   * can only read share their locks with each other.
   */
  @Nullable Closeable tryLock(LockName name) throws IOException;

  /** Returns the memory-mapped header that all processes on the store share. */
  SharedHeader sharedHeader() throws IOException;

  /** Returns why nothing can be written here, with the remedy, or null if it can. */
  @Nullable String whyReadOnly();

  default boolean isReadOnly() {
    return whyReadOnly() != null;
  }

  default void checkWritable() throws IOException {
    if (isReadOnly()) {
      throw new IOException("it is read-only: " + whyReadOnly());
    }
  }

  /** Throws if the file exists and is a symbolic link. */
  default void refuseSymbolicLink(String name) throws IOException {}

  /** Throws if the file exists and is a symbolic link or has other hard links. */
  default void refuseLink(String name) throws IOException {}

  /**
   * Returns false if the lock file or the shared header's file has been deleted or replaced since
   * this process opened it.
   */
  default boolean isUnchanged() throws IOException {
    return true;
  }

  /**
   * Throws unless {@link #isUnchanged}. Other processes would not see this one's locks and commits,
   * so writes could be lost.
   */
  default void checkUnchanged() throws IOException {
    if (!isUnchanged()) {
      throw new IOException("its files were deleted or replaced while it was open; open it again");
    }
  }

  /**
   * Calls the listener once, on any thread, after the next write to a file by any process. Returns
   * false if the system cannot report writes, in which case the caller has to poll.
   */
  default boolean notifyOfNextWrite(Runnable listener) {
    return false;
  }

  /** Lets {@link #refuseOlderProcesses} in other processes know that this one is not older. */
  default void announceRelease() throws IOException {}

  /** Throws if a process of Loam 0.1.0 can be seen to have the store open. */
  default void refuseOlderProcesses() throws IOException {}

  /** Replaces a small file atomically and durably. */
  default void replace(String name, byte[] content) throws IOException {
    String temporary = name + ".tmp";
    try (TempFile temp = new TempFile(this, temporary)) {
      temp.file().write(0, content, 0, content.length);
      temp.file().sync();
      temp.renameTo(name);
    }
    syncDirectory();
  }
}
