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

  /** Returns the directory's names, less dot files and lost+found; none if it does not exist. */
  List<String> list() throws IOException;

  boolean exists(String name) throws IOException;

  /** Makes the directory, private to its owner, and makes its own name durable. */
  void createDirectory() throws IOException;

  /** Makes a new, empty file. One of that name is unlinked first, never overwritten. */
  DiskFile create(String name) throws IOException;

  /**
   * Opens a file, also to write unless the disk is read-only, or throws {@link
   * NoSuchFileException}.
   */
  DiskFile open(String name) throws IOException;

  /** Maps a file that will never change, or throws {@link NoSuchFileException}. */
  MappedFile map(String name) throws IOException;

  /** Renames a file atomically, replacing any of the new name. */
  void rename(String from, String to) throws IOException;

  /** Unlinks a file if there is one. Those who have it open can go on reading it. */
  void delete(String name) throws IOException;

  /** Makes every creation, rename and deletion so far durable. */
  void syncDirectory() throws IOException;

  /**
   * Syncs a file, and returns whether the device then holds a range of it as it reads. After a
   * failed sync the kernel's cache may keep bytes that it will never write.
   *
   * @param position a multiple of 4,096, as is the length
   */
  boolean isStored(String name, long position, int length) throws IOException;

  /**
   * Takes a lock if nobody, in any process, has it. It is freed if its process dies. Processes that
   * can only read share their locks with each other.
   */
  @Nullable Closeable tryLock(LockName name) throws IOException;

  /** Returns the few words of memory that all processes on the store share. */
  SharedHeader hints() throws IOException;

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

  /** Refuses a file that is a symbolic link, if there is one of this name. */
  default void refuseSymbolicLink(String name) throws IOException {}

  /** Refuses a file that is a link of either kind, if there is one of this name. */
  default void refuseLink(String name) throws IOException {}

  /**
   * Returns whether the lock file and the hints, as far as they are open, still have their names.
   */
  default boolean isUnchanged() throws IOException {
    return true;
  }

  /** Refuses to go on with files that no other process would share, so that no write is lost. */
  default void checkUnchanged() throws IOException {
    if (!isUnchanged()) {
      throw new IOException("its files were deleted or replaced while it was open; open it again");
    }
  }

  /**
   * Has a listener called once, on any thread, after the next write to a file by any process.
   * Returns false if the system cannot tell, so that the caller has to keep looking.
   */
  default boolean notifyOfNextWrite(Runnable listener) {
    return false;
  }

  /** Writes a small file whole and puts it durably in the place of the old one. */
  default void replace(String name, byte[] content) throws IOException {
    String temporary = name + ".tmp";
    try (TempFile scratch = new TempFile(this, temporary)) {
      scratch.file().write(0, content, 0, content.length);
      scratch.file().sync();
      scratch.renameTo(name);
    }
    syncDirectory();
  }
}
