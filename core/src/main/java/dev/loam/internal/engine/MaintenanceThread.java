package dev.loam.internal.engine;

import dev.loam.LoamException;
import dev.loam.internal.backend.Bugs;
import dev.loam.internal.storage.tree.Tree;
import java.time.InstantSource;
import java.util.concurrent.locks.LockSupport;

/**
 * The background thread of an open store. It stores renewals, sweeps expired nodes, starts flushes
 * and finds other processes' commits.
 *
 * <p>Those commits are found by polling. While a feed is open and commits keep coming, the thread
 * polls often. As they cease it backs off, and asks the source to wake it at the next write. That
 * write is published only after its sync, so the thread then polls often again.
 */
final class MaintenanceThread implements Runnable {
  /** The longest pause while renewals wait to be stored. */
  static final long TICK_MILLIS = 50;

  private static final long WATCHED_TICK_MILLIS = 4;

  /** For this long after being woken the thread looks each half millisecond, as a sync is brief. */
  private static final long EAGER_NANOS = 5_000_000;

  private static final long IDLE_TICK_MILLIS = 250;

  /** The longest pause of a watched store whose source cannot tell of a write. */
  private static final long POLLING_TICK_MILLIS = 100;

  private static final long PAUSE_AFTER_BUG_NANOS = 1_000_000_000;

  private final LocalBackend backend;
  private final CommitSource source;
  private final History history;
  private final InstantSource clock;
  private final RenewalBuffer renewals;
  private final Thread thread = new Thread(this, "loam-maintenance");
  private volatile boolean isStopping;

  /** Whether the present pause may be too long for a new renewal. */
  private volatile boolean isInLongPause;

  private volatile boolean willBeWoken;
  private volatile long lastActivityNanos = System.nanoTime();
  private volatile long wokenNanos = System.nanoTime() - EAGER_NANOS;
  private long lastRevision;
  private long millisUntilDue;

  MaintenanceThread(
      LocalBackend backend, CommitSource source, InstantSource clock, RenewalBuffer renewals) {
    this.backend = backend;
    this.source = source;
    this.history = source.history();
    this.clock = clock;
    this.renewals = renewals;
    thread.setDaemon(true);
    thread.start();
  }

  @Override
  public void run() {
    boolean hasMoreToDo = false;
    while (!isStopping) {
      try {
        if (!hasMoreToDo) {
          pause();
        }
        hasMoreToDo = !isStopping && runMaintenance();
      } catch (LoamException e) {
        // The same failure meets the next caller of the store, or the feed that this wakes.
        hasMoreToDo = false;
        history.wakeFeeds();
      } catch (RuntimeException | Error e) {
        // Sweeps and erasure depend on this thread, so it goes on, though not at once.
        Bugs.log("the store's upkeep", e);
        hasMoreToDo = false;
        LockSupport.parkNanos(isStopping ? 0 : PAUSE_AFTER_BUG_NANOS);
      }
    }
  }

  private boolean runMaintenance() {
    millisUntilDue = IDLE_TICK_MILLIS;
    long startMillis = clock.millis();
    boolean hasMoreToDo = backend.runMaintenance();
    Tree tree = source.known();
    // What was due before this round, and still is, is left for another node or process to sweep.
    if (tree.dueMillis() > startMillis) {
      millisUntilDue = tree.dueMillis() - startMillis;
    }
    if (tree.revision() != lastRevision) {
      lastRevision = tree.revision();
      lastActivityNanos = System.nanoTime();
    }
    return hasMoreToDo;
  }

  private void pause() {
    if (System.nanoTime() - wokenNanos < EAGER_NANOS) {
      LockSupport.parkNanos(EAGER_NANOS / 10);
      return;
    }
    long millis =
        history.hasFeeds()
            ? Math.max(WATCHED_TICK_MILLIS, Math.min(millisUntilDue, watchedPauseMillis()))
            : Math.max(TICK_MILLIS, millisUntilDue);
    // This is set before the renewals are checked, so that one of the two threads sees the other.
    isInLongPause = true;
    if (renewals.areWaiting()) {
      isInLongPause = false;
    }
    LockSupport.parkNanos(
        Math.min(millis, isInLongPause ? IDLE_TICK_MILLIS : TICK_MILLIS) * 1_000_000);
    isInLongPause = false;
  }

  private long watchedPauseMillis() {
    long millis = (System.nanoTime() - lastActivityNanos) / 1_000_000 / 4;
    if (millis > WATCHED_TICK_MILLIS && !willBeWoken) {
      willBeWoken = true;
      if (!source.notifyOfNextWrite(this::wake)) {
        willBeWoken = false;
        return Math.min(millis, POLLING_TICK_MILLIS);
      }
    }
    return millis;
  }

  /** Makes the thread poll at once, and often for a while. */
  void wake() {
    lastActivityNanos = System.nanoTime();
    wokenNanos = lastActivityNanos;
    willBeWoken = false;
    LockSupport.unpark(thread);
  }

  /** Ends a long pause after renewals were added, so that they are stored in time. */
  void noteRenewals() {
    if (isInLongPause) {
      isInLongPause = false;
      LockSupport.unpark(thread);
    }
  }

  void stop() {
    isStopping = true;
    LockSupport.unpark(thread);
    Threads.join(thread);
  }
}
