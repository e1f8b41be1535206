package dev.loam.internal.embedded;

import dev.loam.Settings;
import dev.loam.internal.commands.tree.Lifetimes;
import dev.loam.internal.engine.BackgroundTask;
import dev.loam.internal.engine.Maintenance;
import dev.loam.internal.engine.OpenMode;
import dev.loam.internal.engine.StoreView;
import dev.loam.internal.storage.checkpoint.Checkpoint;
import dev.loam.internal.storage.checkpoint.MergePolicy;
import dev.loam.internal.storage.disk.LockName;
import dev.loam.internal.storage.disk.LockWait;
import dev.loam.internal.storage.disk.SharedHeader;
import java.io.Closeable;
import java.io.IOException;
import java.util.Optional;

/**
 * Runs {@link Maintenance} on the store's own log, and adds what only an embedded store needs:
 * spare log segments, a limit on the number of runs, and a flush on closing.
 */
final class EmbeddedMaintenance {
  /**
   * A log tail (the frames after the checkpoint) up to this long is replayed by a cold JVM in about
   * a millisecond.
   */
  private static final int SHORT_TAIL_FRAMES = 12;

  private static final long SHORT_TAIL_BYTES = 24 << 10;

  /** A cold JVM replays a longer tail more slowly than its writer flushes it. */
  private static final int LONG_TAIL_FRAMES = 1000;

  private static final long LONG_TAIL_BYTES = 2 << 20;

  /** With more runs than this, writers wait for a merge, since every look-up would suffer. */
  static final int MAX_RUNS = 48;

  /** With more runs than this, writes are refused if no merge is possible. */
  private static final int MAX_UNMERGED_RUNS = 1000;

  private static final long MERGE_POLL_NANOS = 1_000_000;

  /** After starting this many merges in vain, a writer merges by itself, to learn why they fail. */
  private static final int MERGE_STARTS = 20;

  private final LogCheckpointer log;
  private final LogTailer tailer;
  private final LogAppender appender;
  private final Settings settings;
  private final Maintenance maintenance;
  private final OpenMode mode;
  private final long openedPosition;

  /** Preparing a spare log segment must not wait for a flush or a merge. */
  private final BackgroundTask preparing;

  private volatile boolean hasCommitted;

  /**
   * The number of runs when a wait for a merge was last given up. The next run brings a new try.
   */
  private volatile int runsAtStalledMerge;

  /** The last checkpoint that was found not to be overfull, which spares each commit the sums. */
  private volatile long roomyGeneration;

  EmbeddedMaintenance(
      LogCheckpointer log, LogTailer tailer, LogAppender appender, Settings settings, OpenMode mode)
      throws IOException {
    this.log = log;
    this.tailer = tailer;
    this.appender = appender;
    this.settings = settings;
    this.mode = mode;
    this.preparing = new BackgroundTask("loam-spare", mode.scheduler());
    this.maintenance = new Maintenance(log, settings, mode, SHORT_TAIL_BYTES, SHORT_TAIL_FRAMES);
    this.openedPosition = tailer.publishedPosition();
  }

  void compact() throws IOException {
    maintenance.compact();
  }

  /**
   * Starts the maintenance that is due. A writer that outruns the disk meets backpressure here, or
   * is refused if the disk is full.
   */
  void beforeCommit() throws IOException {
    startWhatIsDue(tailer.current());
  }

  private void startWhatIsDue(StoreView view) throws IOException {
    hasCommitted = true;
    if (appender.hasFailed()) {
      return;
    }
    if (hasOutrunMerges(view)) {
      waitForMerge(view);
    }
    maintenance.keepUp(view);
    serveOpeners(view);
    if (!appender.log().wantsSpare()) {
      return;
    } else if (mode.hasThreads()) {
      preparing.start(() -> appender.log().prepareSpare());
    } else {
      appender.log().prepareSpare();
    }
  }

  /** Does the writer's part of a {@link FlushRequest}. */
  private void serveOpeners(StoreView view) throws IOException {
    boolean isLong =
        mode.hasThreads()
            && (view.unflushedBytes() > LONG_TAIL_BYTES || view.frames() > LONG_TAIL_FRAMES);
    SharedHeader header = log.disk().sharedHeader();
    header.publishLongTail(isLong);
    long wanted = header.flushWanted();
    // After a power cut the request may be for a position that the log has not reached.
    if (mode.hasThreads()
        && wanted > view.checkpoint().manifest().position()
        && wanted <= view.position()) {
      maintenance.startFlush();
    }
  }

  /** Does what {@link #beforeCommit} does and returns true, unless that would mean waiting. */
  boolean isKeepingUp() throws IOException {
    StoreView view = tailer.current();
    if (!mode.hasThreads() || hasOutrunMerges(view) || maintenance.isOutrun(view)) {
      return false;
    }
    startWhatIsDue(view);
    return true;
  }

  /**
   * While a stopped process keeps everybody from merging, slower reads are better than refused
   * writes.
   */
  private void waitForMerge(StoreView view) throws IOException {
    try {
      if (!awaitRoom()) {
        maintenance.merge(MergePolicy.BUSY);
      }
      runsAtStalledMerge = 0;
    } catch (LockWait.GivenUpException stalled) {
      if (runCount(view) > MAX_UNMERGED_RUNS) {
        throw stalled;
      }
      runsAtStalledMerge = runCount(view);
      BackgroundTask.report(stalled);
    }
  }

  /**
   * Waits while somebody merges, and returns whether that has made room. A merge frees space step
   * by step, so in a large store this ends long before the merge does.
   */
  private boolean awaitRoom() throws IOException {
    LockWait wait = LockWait.forMaintenance(log.disk(), LockName.MERGE);
    int startsLeft = mode.hasThreads() ? MERGE_STARTS : 0;
    while (hasOutrunMerges(tailer.current())) {
      if (isMergeUnderWay()) {
        wait.noteFailedTry();
      } else if (startsLeft-- > 0) {
        maintenance.startMerge();
      } else {
        return false;
      }
      mode.scheduler().parkNanos(MERGE_POLL_NANOS);
    }
    return true;
  }

  private boolean isMergeUnderWay() throws IOException {
    try (Closeable lock = log.disk().tryLock(LockName.MERGE)) {
      return lock == null;
    }
  }

  private boolean hasOutrunMerges(StoreView view) {
    return (runCount(view) > MAX_RUNS || isOverfull(view.checkpoint()))
        && runCount(view) != runsAtStalledMerge;
  }

  private boolean isOverfull(Checkpoint checkpoint) {
    long generation = checkpoint.manifest().generation();
    if (generation == roomyGeneration) {
      return false;
    } else if (MergePolicy.isOverfull(checkpoint)) {
      return true;
    }
    roomyGeneration = generation;
    return false;
  }

  private static int runCount(StoreView view) {
    return view.checkpoint().manifest().runs().size();
  }

  /** Starts the work that waits for time to pass. */
  void tick() throws IOException {
    StoreView view = tailer.current();
    if (mode.hasThreads() && !appender.hasFailed()) {
      maintenance.tick(view, view.position());
    }
  }

  /**
   * Waits for the background tasks, and flushes a long log tail so that the next process opens the
   * store quickly.
   */
  void close() throws IOException {
    maintenance.stop();
    preparing.stop();
    try {
      if (hasCommitted && !appender.hasFailed()) {
        finishWriting();
      }
      // A process that only read flushes the tail left by a writer that died, but not that of a
      // live writer.
      boolean mayTrim =
          hasCommitted ? !appender.hasFailed() : tailer.publishedPosition() == openedPosition;
      if (mayTrim
          && (maintenance.flush(SHORT_TAIL_BYTES, SHORT_TAIL_FRAMES)
              || (hasCommitted && mode.hasThreads()))) {
        maintenance.merge(mode.merges().onClosing());
      }
    } catch (IOException e) {
      BackgroundTask.report(e);
    }
  }

  private void finishWriting() throws IOException {
    long dueMillis = tailer.current().tree().dueMillis();
    if (dueMillis <= settings.clock().millis()) {
      // There may be no thread to sweep, so each writer sweeps one batch. Once erasure is due, it
      // sweeps everything.
      boolean mustFinish = maintenance.isErasureDue(dueMillis);
      boolean hasMore;
      do {
        hasMore = sweepOneBatch();
      } while (mustFinish && hasMore);
    }
    maintenance.reviewRetention();
    appender.dropSpare();
    appender.persistHeader();
    if (maintenance.isErasureDue(tailer.current())) {
      maintenance.erase();
    }
  }

  /** Returns whether more has expired than one sweep could remove. */
  private boolean sweepOneBatch() throws IOException {
    WriteBatch sweep = WriteBatch.of(new Lifetimes.SweepExpired());
    beforeCommit();
    appender.commitForMaintenance(sweep);
    return Optional.empty().equals(sweep.result(0));
  }
}
