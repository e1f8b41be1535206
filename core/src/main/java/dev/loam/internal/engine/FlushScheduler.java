package dev.loam.internal.engine;

import dev.loam.Settings;
import dev.loam.internal.storage.checkpoint.MergePolicy;
import dev.loam.internal.storage.checkpoint.RetiredRuns;
import dev.loam.internal.storage.tree.PendingErasure;
import java.io.IOException;

/**
 * Decides when the memtable is flushed, runs are compacted and expired data is erased, for both
 * embedded and replicated stores.
 */
public final class FlushScheduler {
  private static final long IDLE_NANOS = 500_000_000;

  /** The maintenance operations of one store. */
  public interface Work {
    StoreView view() throws IOException;

    /** Flushes the memtable to a run, if it is still larger than either of these. */
    void flush(long aboveBytes, int aboveFrames) throws IOException;

    void merge(MergePolicy policy) throws IOException;

    /** Tidies up a store that nobody is writing to. */
    void rest() throws IOException;

    void erase() throws IOException;
  }

  private final Work work;
  private final Settings settings;
  private final OpenMode mode;

  /** A flush must never wait for a merge, so each has its own thread. */
  private final BackgroundTask flushing = new BackgroundTask("loam-flush");

  private final BackgroundTask merging = new BackgroundTask("loam-merge");

  private long lastProgress;
  private long lastChangeNanos = System.nanoTime();
  private volatile boolean hasRested;

  public FlushScheduler(Work work, Settings settings, OpenMode mode) {
    this.work = work;
    this.settings = settings;
    this.mode = mode;
  }

  /**
   * Starts a flush if one is due. It is called with each commit, and applies backpressure: a writer
   * that outruns the disk has to do the flush itself.
   */
  public void keepUp(StoreView view) throws IOException {
    if (isOutrun(view)) {
      flush();
    } else if (view.tree().freshBytes() > mode.flushBytes() || view.frames() > mode.flushFrames()) {
      if (mode.hasThreads()) {
        flushing.start(this::flush);
      } else {
        flush();
      }
    }
  }

  public boolean isOutrun(StoreView view) {
    return view.unflushedBytes() > 2 * mode.flushBytes() || view.frames() > 2 * mode.flushFrames();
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
      hasRested = false;
    }
    if (isErasureDue(view.remains().sinceMillis())) {
      merging.start(this::erase);
    } else if (!hasRested && System.nanoTime() - lastChangeNanos > IDLE_NANOS) {
      hasRested = true;
      if (!merging.start(this::rest)) {
        restAgain();
      }
    }
  }

  /** Notes that there is something to tidy up, though nobody may have written. */
  public void restAgain() {
    hasRested = false;
  }

  public boolean isErasureDue(long sinceMillis) {
    return PendingErasure.isErasureDue(
        sinceMillis, settings.clock().millis(), settings.eraseWithin());
  }

  private void flush() throws IOException {
    work.flush(mode.flushBytes() / 2, mode.flushFrames() / 2);
    if (mode.hasThreads()) {
      merging.start(this::merge);
    } else {
      merge();
    }
  }

  private void merge() throws IOException {
    work.merge(MergePolicy.BUSY);
    reclaimWhileBusy();
  }

  private void erase() throws IOException {
    work.erase();
    reclaimWhileBusy();
  }

  private void rest() throws IOException {
    work.rest();
    RetiredRuns.reclaimAbove(Math.max(64 << 20, storedBytes() / 2));
  }

  /**
   * Unmapping deleted runs takes a garbage collection, which pauses the whole program, so a busy
   * store lets more of them pile up.
   */
  private void reclaimWhileBusy() throws IOException {
    RetiredRuns.reclaimAbove(Math.max(2L << 30, storedBytes()));
  }

  private long storedBytes() throws IOException {
    return work.view().checkpoint().manifest().bytes();
  }

  /** Waits for the work that is under way, and starts no more. */
  public void stop() {
    flushing.stop();
    merging.stop();
  }
}
