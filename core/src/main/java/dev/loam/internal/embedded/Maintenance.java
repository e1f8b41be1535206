package dev.loam.internal.embedded;

import static java.util.Objects.requireNonNull;

import dev.loam.internal.engine.History;
import dev.loam.internal.engine.StoreView;
import dev.loam.internal.storage.checkpoint.Checkpoint;
import dev.loam.internal.storage.checkpoint.Checkpoints;
import dev.loam.internal.storage.checkpoint.MergePolicy;
import dev.loam.internal.storage.disk.Disk;
import dev.loam.internal.storage.disk.DiskFile;
import dev.loam.internal.storage.disk.LockName;
import dev.loam.internal.storage.disk.Locking;
import dev.loam.internal.storage.log.Position;
import dev.loam.internal.storage.log.Segment;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import org.jspecify.annotations.Nullable;

/**
 * Flushes, compaction and erasure: the work that keeps the log short, the runs few and expired data
 * off the disk.
 */
final class Maintenance {
  /** How much of the log is retained after a checkpoint covers it, for watchers that resume. */
  private static final long HISTORY_BYTES = 16 << 20;

  private static final int HISTORY_SEGMENTS = 16;

  /** With more runs than this, writers wait for a merge, since every look-up would suffer. */
  static final int MAX_RUNS = 48;

  private final Disk disk;
  private final Checkpoints checkpoints;
  private final LogTailer tailer;
  private final LogAppender appender;
  private final History history;

  Maintenance(
      Disk disk, Checkpoints checkpoints, LogTailer tailer, LogAppender appender, History history) {
    this.disk = disk;
    this.checkpoints = checkpoints;
    this.tailer = tailer;
    this.appender = appender;
    this.history = history;
  }

  /** Flushes the memtable to a run if it is larger than this, and returns whether it did. */
  synchronized boolean flush(long aboveBytes, int aboveFrames) throws IOException {
    StoreView view = tailer.current();
    boolean isLarge = view.tree().freshBytes() > aboveBytes || view.frames() > aboveFrames;
    // One small commit may have deleted most of the store.
    boolean freesSpace =
        view.frames() > 0 && MergePolicy.isWasteful(view.checkpoint().manifest(), view.tree());
    if (view.frozen() == null && !isLarge && !freesSpace) {
      return false;
    }
    view = appender.freeze();
    long last = Position.segment(requireNonNull(view.frozen()).position());
    return flushFrozen(view, oldestOfHistory(view.checkpoint().manifest().mark(), last)) != null;
  }

  /** Returns the new checkpoint, or null if another process has made one first. */
  private @Nullable Checkpoint flushFrozen(StoreView view, long oldestSegment) throws IOException {
    StoreView.Frozen frozen = requireNonNull(view.frozen());
    Checkpoint written =
        checkpoints.flush(
            frozen.tree(),
            view.checkpoint().manifest().position(),
            frozen.position(),
            oldestSegment);
    if (written != null) {
      try (Closeable ignored = Locking.acquireForMaintenance(disk, LockName.MANIFEST)) {
        for (String name : disk.list()) {
          long number = Segment.numberOf(name);
          if (number > 0 && number < oldestSegment) {
            disk.delete(name);
          }
        }
      }
    }
    tailer.current();
    return written;
  }

  private long oldestOfHistory(long oldestPresent, long last) throws IOException {
    long oldest = last;
    for (long bytes = 0; oldest > Math.max(oldestPresent, last - HISTORY_SEGMENTS); oldest--) {
      try (DiskFile segment = disk.open(Segment.name(oldest - 1))) {
        bytes += segment.size();
      } catch (NoSuchFileException trimmedByAnotherProcess) {
        break;
      }
      if (bytes > HISTORY_BYTES) {
        break;
      }
    }
    return oldest;
  }

  void merge(MergePolicy policy) throws IOException {
    checkpoints.merge(policy);
    tailer.current();
  }

  /** Merges once whoever is merging now has finished. */
  void mergeAfterOthers(MergePolicy policy) throws IOException {
    checkpoints.lockMerging().close();
    merge(policy);
  }

  /** Removes from every file the data that has expired and been swept. */
  void erase() throws IOException {
    try (Closeable ignored = checkpoints.lockMerging()) {
      if (tailer.current().remains().exist()) {
        checkpoints.erase(dropLog());
      }
    }
    tailer.current();
  }

  /** Rewrites the store as one run and an empty log. */
  void compact() throws IOException {
    try (Closeable ignored = Locking.acquire(disk, LockName.MERGE)) {
      checkpoints.mergeAll(dropLog());
    }
    appender.dropSpare();
    tailer.current();
  }

  /** Flushes everything, deletes the log segments that held it, and returns the new checkpoint. */
  private synchronized Checkpoint dropLog() throws IOException {
    while (true) {
      StoreView view = appender.startSegmentAndFreeze();
      StoreView.Frozen frozen = requireNonNull(view.frozen());
      Checkpoint written = flushFrozen(view, Position.segment(frozen.position()));
      // The memtable may be one that was frozen earlier, whose flush had failed.
      if (written != null && frozen.position() == view.position()) {
        history.forgetThrough(frozen.tree().revision());
        return written;
      }
    }
  }
}
