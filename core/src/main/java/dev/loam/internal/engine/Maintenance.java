package dev.loam.internal.engine;

import dev.loam.Settings;
import dev.loam.internal.commands.history.RetentionCommands;
import dev.loam.internal.machine.Command;
import dev.loam.internal.storage.checkpoint.Checkpoint;
import dev.loam.internal.storage.checkpoint.Checkpoints;
import dev.loam.internal.storage.checkpoint.MergePolicy;
import dev.loam.internal.storage.checkpoint.RetiredParts;
import dev.loam.internal.storage.disk.Disk;
import dev.loam.internal.storage.disk.LockName;
import dev.loam.internal.storage.disk.Locking;
import dev.loam.internal.storage.history.HistoryLedger;
import dev.loam.internal.storage.tree.Node;
import dev.loam.internal.storage.tree.Trash;
import dev.loam.internal.storage.tree.Tree;
import java.io.Closeable;
import java.io.IOException;
import java.util.concurrent.locks.Lock;
import org.jspecify.annotations.Nullable;

/**
 * Flushes, merges, erasure, retention and compaction, and the decision when each is due: the work
 * that keeps the log short, the runs few and expired data off the disk. Embedded and replicated
 * stores differ only in their {@link Log}.
 */
public final class Maintenance {
  private static final long IDLE_NANOS = 500_000_000;

  /** Erasure starts this long before it must be done, or half-way if that is later. */
  private static final long ERASURE_LEAD_MILLIS = 60_000;

  /** A review of retention reads the memtable too, if that is no larger than this. */
  private static final long REVIEWED_MEMTABLE_BYTES = 2 << 20;

  /** A store's log, and the checkpoints that replace it. */
  public interface Log {
    StoreView view() throws IOException;

    /** Returns the directory of the checkpoints. */
    Disk disk();

    Checkpoints checkpoints();

    /** Keeps the directory from being replaced until the result, if there is one, is closed. */
    default @Nullable Closeable holdDirectory() {
      return null;
    }

    /** Returns the reentrant lock that serializes flushes. */
    Lock flushLock();

    /** Moves the view onto the checkpoint that a merge has made. */
    void rebase() throws IOException;

    /**
     * Writes the memtable as a run and trims the log. Returns false if it could not flush. The
     * caller holds the {@link #flushLock}.
     */
    boolean flush() throws IOException;

    /** Flushes everything, deletes the part of the log that held it, and returns the checkpoint. */
    Checkpoint flushAndDrop() throws IOException;

    /** Commits a write of maintenance, and waits for that. */
    void commit(Command<?> command) throws IOException;

    /** Returns whether this process decides what history is kept: in a cluster, only the leader. */
    boolean decidesRetention();

    /** Frees the disk space that the log does not need while nobody writes. */
    void shrink() throws IOException;
  }

  private final Log log;
  private final Settings settings;
  private final OpenMode mode;
  private final long idleBytes;
  private final int idleFrames;

  /** A flush must never wait for a merge, so each has its own thread. */
  private final BackgroundTask flushing;

  private final BackgroundTask merging;

  /**
   * Merges may follow one another for as long as writes stream in, so retention has its own too.
   */
  private final BackgroundTask reviewing;

  private long lastProgress;
  private long lastChangeNanos = System.nanoTime();
  private volatile boolean isIdleWorkDone;

  /**
   * Makes the maintenance of one store.
   *
   * @param idleBytes the size of the largest memtable that an idle store leaves unflushed
   * @param idleFrames the same for the frames in the log's tail
   */
  public Maintenance(Log log, Settings settings, OpenMode mode, long idleBytes, int idleFrames) {
    this.log = log;
    this.settings = settings;
    this.mode = mode;
    this.idleBytes = idleBytes;
    this.idleFrames = idleFrames;
    this.flushing = new BackgroundTask("loam-flush", mode.scheduler());
    this.merging = new BackgroundTask("loam-merge", mode.scheduler());
    this.reviewing = new BackgroundTask("loam-retention", mode.scheduler());
  }

  /**
   * Starts a flush if one is due. It is called with each commit, and applies backpressure: a writer
   * that outruns the disk has to wait for the flush, or do it itself.
   */
  public void keepUp(StoreView view) throws IOException {
    StoreView now = view;
    if (isOutrun(view) && mode.hasThreads()) {
      // Once the flush that was under way has ended, the next can run beside the writer again.
      flushWhileBusy(2 * mode.flushBytes(), 2 * mode.flushFrames());
      now = log.view();
    } else if (isOutrun(view)) {
      flushWhileBusy();
      return;
    }
    if (exceeds(now, mode.flushBytes(), mode.flushFrames())) {
      if (mode.hasThreads()) {
        flushing.start(this::flushWhileBusy);
      } else {
        flushWhileBusy();
      }
    }
  }

  /** Starts a flush of whatever the memtable holds, unless one is under way. It needs threads. */
  public void startFlush() {
    flushing.start(() -> flushWhileBusy(0, 0));
  }

  /** Starts the merges that are due, unless they are under way. It needs threads. */
  public void startMerge() {
    merging.start(this::mergeWhileBusy);
  }

  public boolean isOutrun(StoreView view) {
    return view.unflushedBytes() > 2 * mode.flushBytes() || view.frames() > 2 * mode.flushFrames();
  }

  private static boolean exceeds(StoreView view, long bytes, int frames) {
    return view.tree().freshBytes() > bytes || view.frames() > frames;
  }

  /**
   * Starts the work that waits for time to pass. One thread calls it.
   *
   * @param progress stays the same for as long as nobody writes
   */
  public void tick(StoreView view, long progress) {
    if (progress != lastProgress) {
      lastProgress = progress;
      lastChangeNanos = System.nanoTime();
      isIdleWorkDone = false;
    }
    if (isErasureDue(view)) {
      merging.start(this::eraseWhileBusy);
    } else if (isReviewDue(view)) {
      reviewing.start(this::reviewAndTidyLater);
    } else if (!isIdleWorkDone && System.nanoTime() - lastChangeNanos > IDLE_NANOS) {
      isIdleWorkDone = true;
      if (!merging.start(this::doIdleWork)) {
        repeatIdleWork();
      }
    }
  }

  /** Notes that there is something to tidy up, though nobody may have written. */
  public void repeatIdleWork() {
    isIdleWorkDone = false;
  }

  /** Returns whether it is time to start erasing, from the data or from the history. */
  public boolean isErasureDue(StoreView view) {
    long due = view.historyDueMillis();
    return isErasureDue(view.erasureSinceMillis())
        || (due <= settings.clock().millis() && isErasureDue(due));
  }

  private boolean isReviewDue(StoreView view) {
    Tree tree = view.tree();
    return log.decidesRetention()
        && HistoryLedger.of(tree.layers())
            .isReviewDue(Trash.weight(tree), settings.clock().millis());
  }

  /**
   * Drops the history that is too old or too much, if it is time to look. Returns whether it was.
   */
  public boolean reviewRetention() throws IOException {
    StoreView view = log.view();
    if (!isReviewDue(view)) {
      return false;
    }
    Tree tree =
        view.unflushedBytes() > REVIEWED_MEMTABLE_BYTES ? view.checkpoint().tree() : view.tree();
    log.commit(new RetentionReview(tree, settings.clock().millis()).plan(view.tree()));
    emptyTrash();
    return true;
  }

  private void emptyTrash() throws IOException {
    for (Command<?> command : RetentionReview.emptyTrash(log.view().tree())) {
      log.commit(command);
    }
  }

  private void reviewAndTidyLater() throws IOException {
    reviewRetention();
    merging.start(this::mergeWhileBusy);
    repeatIdleWork();
  }

  /** Returns whether something in the history has expired, after letting erasure take it out. */
  private boolean allowErasureOfHistory() throws IOException {
    boolean isDue = log.view().historyDueMillis() <= settings.clock().millis();
    if (isDue) {
      log.commit(new RetentionCommands.AllowErasure());
      emptyTrash();
    }
    return isDue;
  }

  /** Returns whether it is time to start erasing what ended at this time. */
  public boolean isErasureDue(long sinceMillis) {
    long within = settings.eraseWithin().toMillis();
    // A time well in the future comes from a clock that was wrong, and must not put erasure off.
    return sinceMillis != Node.NEVER
        && Math.abs(settings.clock().millis() - sinceMillis)
            >= Math.max(within / 2, within - ERASURE_LEAD_MILLIS);
  }

  /** Flushes the memtable if it is larger than either of these, and returns whether it did. */
  public boolean flush(long aboveBytes, int aboveFrames) throws IOException {
    try (Closeable unused = log.holdDirectory()) {
      mode.scheduler().acquire(log.flushLock());
      try {
        StoreView view = log.view();
        // One small commit may have deleted most of the store.
        boolean freesSpace =
            view.frames() > 0 && MergePolicy.isWasteful(view.checkpoint().manifest(), view.tree());
        return (view.frozen() != null || exceeds(view, aboveBytes, aboveFrames) || freesSpace)
            && log.flush();
      } finally {
        log.flushLock().unlock();
      }
    }
  }

  /** Merges runs until the policy is content, unless somebody else is merging. */
  public void merge(MergePolicy policy) throws IOException {
    try (Closeable unused = log.holdDirectory()) {
      log.checkpoints().merge(policy);
      log.rebase();
    }
  }

  /** Removes from every file the data that has expired and been swept. */
  public void erase() throws IOException {
    try (Closeable unused = log.holdDirectory()) {
      try (Closeable ignored = log.checkpoints().lockMerging()) {
        if (allowErasureOfHistory() || log.view().erasureSinceMillis() != Node.NEVER) {
          log.checkpoints().erase(log.flushAndDrop());
        }
      }
      log.rebase();
    }
  }

  /** Rewrites the store as one run and an empty log. It waits for other merges without a limit. */
  public void compact() throws IOException {
    reviewRetention();
    allowErasureOfHistory();
    try (Closeable unused = log.holdDirectory()) {
      try (Closeable ignored = Locking.acquire(log.disk(), LockName.MERGE)) {
        log.checkpoints().mergeAll(log.flushAndDrop());
      }
      log.rebase();
    }
    log.shrink();
  }

  private void flushWhileBusy() throws IOException {
    flushWhileBusy(mode.flushBytes() / 2, mode.flushFrames() / 2);
  }

  private void flushWhileBusy(long aboveBytes, int aboveFrames) throws IOException {
    flush(aboveBytes, aboveFrames);
    if (mode.hasThreads()) {
      if (isReviewDue(log.view())) {
        reviewing.start(this::reviewRetention);
      }
      merging.start(this::mergeWhileBusy);
    } else {
      reviewRetention();
      mergeWhileBusy();
    }
  }

  private void mergeWhileBusy() throws IOException {
    merge(mode.merges().whileBusy());
    reclaimWhileBusy();
  }

  private void eraseWhileBusy() throws IOException {
    erase();
    reclaimWhileBusy();
  }

  private void doIdleWork() throws IOException {
    flush(idleBytes, idleFrames);
    log.shrink();
    merge(mode.merges().whileIdle());
    RetiredParts.reclaimAbove(Math.max(64 << 20, storedBytes() / 2));
  }

  /**
   * Unmapping deleted runs takes a garbage collection, which pauses the whole program, so a busy
   * store lets more of them pile up.
   */
  private void reclaimWhileBusy() throws IOException {
    RetiredParts.reclaimAbove(Math.max(2L << 30, storedBytes()));
  }

  private long storedBytes() throws IOException {
    return log.view().checkpoint().manifest().bytes();
  }

  /** Waits for the work that is under way, and starts no more. */
  public void stop() {
    reviewing.stop();
    flushing.stop();
    merging.stop();
  }
}
