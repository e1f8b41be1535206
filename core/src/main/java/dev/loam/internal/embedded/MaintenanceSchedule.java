package dev.loam.internal.embedded;

import dev.loam.Settings;
import dev.loam.internal.commands.tree.Lifetimes;
import dev.loam.internal.engine.BackgroundTask;
import dev.loam.internal.engine.FlushScheduler;
import dev.loam.internal.engine.OpenMode;
import dev.loam.internal.engine.StoreView;
import dev.loam.internal.storage.checkpoint.MergePolicy;
import dev.loam.internal.storage.disk.LockWait;
import java.io.IOException;
import java.util.Optional;

/**
 * Has {@link Maintenance} done at the {@link FlushScheduler}, and adds what only an embedded store
 * needs.
 */
final class MaintenanceSchedule implements FlushScheduler.Work {
  /** A tail up to this long is replayed by a cold JVM in about a millisecond. */
  private static final int SHORT_TAIL_FRAMES = 12;

  private static final long SHORT_TAIL_BYTES = 24 << 10;

  private static final int MAX_UNMERGED_RUNS = 1000;

  private final Maintenance upkeep;
  private final LogTailer follower;
  private final LogAppender appender;
  private final Settings settings;
  private final FlushScheduler pace;
  private final OpenMode mode;
  private final long openedPosition;

  /** A spare must not wait for a flush or a merge. */
  private final BackgroundTask preparing = new BackgroundTask("loam-spare");

  private volatile boolean hasCommitted;

  /**
   * The number of runs when a wait for a merge was last given up. The next run brings a new try.
   */
  private volatile int runsAtStalledMerge;

  MaintenanceSchedule(
      Maintenance upkeep,
      LogTailer follower,
      LogAppender appender,
      Settings settings,
      OpenMode mode)
      throws IOException {
    this.upkeep = upkeep;
    this.follower = follower;
    this.appender = appender;
    this.settings = settings;
    this.mode = mode;
    this.pace = new FlushScheduler(this, settings, mode);
    this.openedPosition = follower.current().position();
  }

  Maintenance upkeep() {
    return upkeep;
  }

  /**
   * Starts what is due. A writer that outruns the disk is held up here, or refused if it is full.
   */
  void beforeCommit() throws IOException {
    startWhatIsDue(follower.current());
  }

  private void startWhatIsDue(StoreView view) throws IOException {
    hasCommitted = true;
    if (appender.hasFailed()) {
      return;
    }
    if (hasTooManyRuns(view)) {
      waitForMerge(view);
    }
    pace.keepUp(view);
    if (!appender.log().wantsSpare()) {
      return;
    } else if (mode.hasThreads()) {
      preparing.start(() -> appender.log().prepareSpare());
    } else {
      appender.log().prepareSpare();
    }
  }

  /** Does what {@link #beforeCommit} does and returns true, unless that would mean waiting. */
  boolean isKeepingUp() throws IOException {
    StoreView view = follower.current();
    if (!mode.hasThreads() || hasTooManyRuns(view) || pace.isOutrun(view)) {
      return false;
    }
    startWhatIsDue(view);
    return true;
  }

  /** While a stopped process keeps everybody from merging, slower reads beat refused writes. */
  private void waitForMerge(StoreView view) throws IOException {
    try {
      upkeep.mergeAfterOthers(MergePolicy.BUSY);
      runsAtStalledMerge = 0;
    } catch (LockWait.GivenUpException stalled) {
      if (runCount(view) > MAX_UNMERGED_RUNS) {
        throw stalled;
      }
      runsAtStalledMerge = runCount(view);
      BackgroundTask.report(stalled);
    }
  }

  private boolean hasTooManyRuns(StoreView view) {
    return runCount(view) > Maintenance.MAX_RUNS && runCount(view) != runsAtStalledMerge;
  }

  private static int runCount(StoreView view) {
    return view.checkpoint().manifest().runs().size();
  }

  /** Starts the work that waits for time to pass. */
  void tick() throws IOException {
    StoreView view = follower.current();
    if (mode.hasThreads() && !appender.hasFailed()) {
      pace.tick(view, view.position());
    }
  }

  @Override
  public StoreView view() throws IOException {
    return follower.current();
  }

  @Override
  public void flush(long aboveBytes, int aboveFrames) throws IOException {
    upkeep.flush(aboveBytes, aboveFrames);
  }

  @Override
  public void merge(MergePolicy policy) throws IOException {
    upkeep.merge(policy);
  }

  @Override
  public void rest() throws IOException {
    upkeep.flush(SHORT_TAIL_BYTES, SHORT_TAIL_FRAMES);
    upkeep.merge(MergePolicy.IDLE);
    appender.dropSpare();
  }

  @Override
  public void erase() throws IOException {
    upkeep.erase();
  }

  /** Waits for the lanes, and leaves the store as the next process would like to find it. */
  void close() throws IOException {
    pace.stop();
    preparing.stop();
    try {
      if (hasCommitted && !appender.hasFailed()) {
        finishWriting();
      }
      // A process that only read trims the tail of a writer that died, and not that of a live one.
      boolean mayTrim =
          hasCommitted ? !appender.hasFailed() : follower.publishedPosition() == openedPosition;
      if (mayTrim
          && (upkeep.flush(SHORT_TAIL_BYTES, SHORT_TAIL_FRAMES)
              || (hasCommitted && mode.hasThreads()))) {
        upkeep.merge(MergePolicy.CLOSING);
      }
    } catch (IOException e) {
      BackgroundTask.report(e);
    }
  }

  private void finishWriting() throws IOException {
    long dueMillis = follower.current().tree().dueMillis();
    if (dueMillis <= settings.clock().millis()) {
      // With no thread to sweep, each writer does a little, and all of it once erasure depends on
      // it.
      boolean mustFinish = pace.isErasureDue(dueMillis);
      GroupCommit.Write<Optional<Long>> sweep =
          new GroupCommit.Write<>(new Lifetimes.SweepExpired(), null);
      do {
        beforeCommit();
        appender.commitForMaintenance(sweep);
      } while (mustFinish && sweep.failure == null && sweep.typedResult().isEmpty());
    }
    appender.dropSpare();
    appender.persistHints();
    if (pace.isErasureDue(follower.current().remains().sinceMillis())) {
      upkeep.erase();
    }
  }
}
