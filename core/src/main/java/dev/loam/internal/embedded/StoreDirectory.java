package dev.loam.internal.embedded;

import dev.loam.Value;
import dev.loam.internal.storage.checkpoint.Checkpoint;
import dev.loam.internal.storage.checkpoint.Checkpoints;
import dev.loam.internal.storage.checkpoint.Manifest;
import dev.loam.internal.storage.disk.Disk;
import dev.loam.internal.storage.disk.LocalDisk;
import dev.loam.internal.storage.disk.LockName;
import dev.loam.internal.storage.disk.Locking;
import dev.loam.internal.storage.log.LogWriter;
import dev.loam.internal.storage.log.Position;
import dev.loam.internal.storage.log.Segment;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** What a store's directory holds, and how it comes to be one. */
public final class StoreDirectory {
  /**
   * A marker file that exists while a backup is being written, so that a partial one is never used.
   */
  private static final String UNFINISHED_COPY = "unfinished-copy";

  private static final List<String> OTHER_NAMES =
      List.of(
          LocalDisk.LOCK_FILE,
          LocalDisk.HINTS_FILE,
          LogWriter.SPARE,
          LogWriter.SPARE_TEMP,
          LogWriter.SEGMENT_TEMP,
          "token",
          "token.tmp",
          "socket");

  private StoreDirectory() {}

  /** Returns the store's checkpoint, or null if one can be created here. It writes nothing. */
  static @Nullable Checkpoint find(Disk disk, Checkpoints checkpoints) throws IOException {
    refuseLinks(disk);
    Checkpoint checkpoint = checkpoints.find();
    if (checkpoint != null) {
      return checkpoint;
    }
    checkpoints.refuseIfMovedIntoCluster();
    boolean holdsData = false;
    List<String> names = disk.list();
    for (String name : names) {
      if (name.equals(UNFINISHED_COPY)) {
        throw new IOException(
            "it holds a backup that is not finished; if none is running, remove it");
      } else if (Segment.numberOf(name) > 0) {
        holdsData |= Segment.numberOf(name) > 1 || !Segment.isEmpty(disk, name);
      } else if (Checkpoints.owns(name)) {
        holdsData |= !name.endsWith(".tmp");
      } else if (!OTHER_NAMES.contains(name)) {
        throw new IOException(
            "it holds other files, such as " + Value.of(name) + "; name a new or empty directory");
      }
    }
    // If the manifest is there now, another process was creating the store just then.
    return holdsData ? checkpoints.current() : null;
  }

  /**
   * Refuses to write through links. Two directories would share the files that are written in
   * place, but not the new ones that each makes, and so would split with holes in both. A hard link
   * to a file that never changes does no harm, and neither does reading.
   */
  static void refuseLinks(Disk disk) throws IOException {
    if (disk.isReadOnly()) {
      return;
    }
    for (String name : disk.list()) {
      if (Checkpoints.owns(name)) {
        disk.refuseSymbolicLink(name);
      } else if (Segment.numberOf(name) > 0
          || name.equals(LogWriter.SPARE)
          || name.equals(LocalDisk.LOCK_FILE)
          || name.equals(LocalDisk.HINTS_FILE)) {
        disk.refuseLink(name);
      }
    }
  }

  /**
   * Makes the directory a store, and returns false if somebody else got there first. The manifest
   * is written last, so a store exists whole or not at all.
   *
   * @param content a backup to start from, if any
   */
  static boolean create(Disk disk, Checkpoints.@Nullable Source content) throws IOException {
    disk.createDirectory();
    try (Closeable ignored = Locking.acquire(disk, LockName.LOG)) {
      Checkpoints checkpoints = new Checkpoints(disk);
      if (find(disk, checkpoints) != null) {
        return false;
      }
      Manifest manifest = Manifest.empty(ThreadLocalRandom.current().nextLong(), Position.FIRST, 1);
      if (content != null) {
        disk.create(UNFINISHED_COPY).close();
        disk.syncDirectory();
        manifest = restore(disk, checkpoints, content, manifest);
      }
      try (LogWriter log = new LogWriter(disk, manifest.salt())) {
        log.startSegment(0, manifest.revision(), null);
      }
      // Until the position is published, anybody who finds the manifest waits for this lock.
      disk.sharedHeader().publishPosition(0);
      checkpoints.install(manifest);
      disk.sharedHeader().publishPosition(Position.FIRST);
      disk.delete(UNFINISHED_COPY);
      return true;
    }
  }

  /**
   * A copy that fails keeps its marker, but its data is deleted, since the original store may need
   * the space.
   */
  private static Manifest restore(
      Disk disk, Checkpoints checkpoints, Checkpoints.Source content, Manifest empty)
      throws IOException {
    try {
      return checkpoints.restore(content, empty);
    } catch (IOException | RuntimeException failure) {
      try {
        for (String name : disk.list()) {
          if (Checkpoints.owns(name)) {
            disk.delete(name);
          }
        }
      } catch (IOException another) {
        failure.addSuppressed(another);
      }
      throw failure;
    }
  }
}
