package dev.loam.internal.embedded;

import static java.util.Objects.requireNonNull;

import dev.loam.LoamException;
import dev.loam.internal.engine.History;
import dev.loam.internal.engine.Maintenance;
import dev.loam.internal.engine.Scheduler;
import dev.loam.internal.engine.StoreView;
import dev.loam.internal.machine.Command;
import dev.loam.internal.storage.checkpoint.Checkpoint;
import dev.loam.internal.storage.checkpoint.Checkpoints;
import dev.loam.internal.storage.disk.Disk;
import dev.loam.internal.storage.disk.DiskFile;
import dev.loam.internal.storage.disk.LockName;
import dev.loam.internal.storage.disk.Locking;
import dev.loam.internal.storage.log.Position;
import dev.loam.internal.storage.log.Segment;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** Turns the embedded log into checkpoints, and deletes the segments that they replace. */
final class LogCheckpointer implements Maintenance.Log {
  /**
   * How much of the log is retained after a checkpoint covers it, for watchers that fall behind.
   */
  private static final long HISTORY_BYTES = 16 << 20;

  private static final int HISTORY_SEGMENTS = 16;

  private final Disk disk;
  private final Checkpoints checkpoints;
  private final LogTailer tailer;
  private final LogAppender appender;
  private final History history;
  private final Scheduler scheduler;
  private final Lock flushLock = new ReentrantLock();

  LogCheckpointer(
      Disk disk,
      Checkpoints checkpoints,
      LogTailer tailer,
      LogAppender appender,
      History history,
      Scheduler scheduler) {
    this.disk = disk;
    this.checkpoints = checkpoints;
    this.tailer = tailer;
    this.appender = appender;
    this.history = history;
    this.scheduler = scheduler;
  }

  @Override
  public StoreView view() throws IOException {
    return tailer.current();
  }

  @Override
  public Disk disk() {
    return disk;
  }

  @Override
  public Checkpoints checkpoints() {
    return checkpoints;
  }

  @Override
  public Lock flushLock() {
    return flushLock;
  }

  @Override
  public void rebase() throws IOException {
    tailer.current();
  }

  @Override
  public boolean flush() throws IOException {
    StoreView view = appender.freeze();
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

  @Override
  public void shrink() throws IOException {
    appender.dropSpare();
  }

  @Override
  public boolean decidesRetention() {
    return true;
  }

  @Override
  public void commit(Command<?> command) throws IOException {
    WriteBatch batch = WriteBatch.of(command);
    appender.commitForMaintenance(batch);
    LoamException failure = batch.failure(0);
    if (failure != null) {
      throw new IOException(failure.getMessage(), failure);
    }
  }

  /** Returns a checkpoint that holds every commit so far, and ends where a new segment starts. */
  @Override
  public Checkpoint flushAndDrop() throws IOException {
    scheduler.acquire(flushLock);
    try {
      while (true) {
        StoreView view = appender.startSegmentAndFreeze();
        StoreView.Frozen frozen = requireNonNull(view.frozen());
        long last = Position.segment(frozen.position());
        Checkpoint written = flushFrozen(view, last);
        // The memtable may be one that was frozen earlier, whose flush had failed.
        if (written != null && frozen.position() == view.position()) {
          history.forgetThrough(frozen.tree().revision());
          return written;
        }
      }
    } finally {
      flushLock.unlock();
    }
  }
}
