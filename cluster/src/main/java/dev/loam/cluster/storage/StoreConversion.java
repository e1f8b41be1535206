package dev.loam.cluster.storage;

import dev.loam.cluster.records.Roster;
import dev.loam.internal.backend.Backend;
import dev.loam.internal.commands.tree.Reads;
import dev.loam.internal.embedded.Embedded;
import dev.loam.internal.storage.checkpoint.Checkpoints;
import dev.loam.internal.storage.checkpoint.Manifest;
import dev.loam.internal.storage.disk.LocalDisk;
import dev.loam.internal.storage.disk.LockName;
import dev.loam.internal.storage.disk.Locking;
import dev.loam.internal.storage.log.LogWriter;
import dev.loam.internal.storage.log.Segment;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.ThreadLocalRandom;

/** Turns an embedded store into a node's first checkpoint. */
final class StoreConversion {
  /** The converted data is in no log entry. It gets index 0, so that joiners receive a snapshot. */
  private static final long SEED_INDEX = 0;

  private static final long BEFORE_LOG_INDEX = -1;

  private StoreConversion() {}

  static boolean holdsData(LocalDisk disk) throws IOException {
    if (!disk.exists(Manifest.FILE)) {
      return false;
    }
    try (Backend store = Embedded.openBriefly(Path.of(disk.path("")))) {
      return revision(store) > 0;
    }
  }

  /**
   * Copies a store into a new checkpoint and deletes its manifest, unless it is written meanwhile.
   */
  static void move(Path store, Path tree) throws IOException {
    long copiedRevision = copy(store, tree);
    try (LocalDisk disk = LocalDisk.at(store)) {
      long position = disk.sharedHeader().position();
      boolean isUnchanged;
      try (Backend source = Embedded.openBriefly(store)) {
        isUnchanged = revision(source) == copiedRevision;
      }
      try (Closeable writing = Locking.acquire(disk, LockName.LOG);
          Closeable flushing = Locking.acquire(disk, LockName.MANIFEST)) {
        if (!isUnchanged || disk.sharedHeader().position() != position) {
          throw new IOException("it is being written to; stop what uses it, and try again");
        }
        // A process that still has the store open now looks for the manifest, and fails.
        disk.sharedHeader().publishGeneration(-1);
        disk.delete(Manifest.FILE);
        disk.syncDirectory();
      }
    }
  }

  private static long copy(Path store, Path tree) throws IOException {
    try (Backend source = Embedded.openBriefly(store);
        LocalDisk disk = LocalDisk.at(tree)) {
      // A backup of a cluster still lists the members of that one.
      source.execute(new Roster.Disband());
      if (revision(source) == 0) {
        startEmpty(tree);
        return 0;
      }
      disk.createDirectory();
      Checkpoints checkpoints = new Checkpoints(disk);
      Manifest manifest = checkpoints.restore(source::backup, emptyAt(SEED_INDEX));
      checkpoints.install(manifest);
      return manifest.revision();
    }
  }

  /** Makes the checkpoint of a node that has no data yet. */
  static void startEmpty(Path tree) throws IOException {
    try (LocalDisk disk = LocalDisk.at(tree)) {
      disk.createDirectory();
      new Checkpoints(disk).install(emptyAt(BEFORE_LOG_INDEX));
    }
  }

  private static Manifest emptyAt(long index) {
    return Manifest.empty(ThreadLocalRandom.current().nextLong(), index, 0);
  }

  private static long revision(Backend store) {
    return store.execute(new Reads.Revision());
  }

  /** Deletes the remaining files of an embedded store that has been converted. */
  static void deleteRemains(Path store) throws IOException {
    try (LocalDisk disk = LocalDisk.at(store)) {
      for (String name : disk.list()) {
        if (Checkpoints.owns(name) || Segment.numberOf(name) > 0 || name.equals(LogWriter.SPARE)) {
          disk.delete(name);
        }
      }
    }
  }
}
