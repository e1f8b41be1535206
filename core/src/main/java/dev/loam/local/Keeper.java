package dev.loam.local;

import dev.loam.LoamException;
import dev.loam.backend.Bugs;
import java.util.concurrent.locks.LockSupport;

/** The thread that looks after an open store: a chore, done over and over until it is stopped. */
final class Keeper implements Runnable {
  static final long TICK_MILLIS = 50;

  /** Other processes' commits are found by looking, so a watcher's delay is up to this long. */
  private static final long WATCHED_TICK_MILLIS = 4;

  private static final long PAUSE_AFTER_BUG_NANOS = 1_000_000_000;

  private final LocalBackend backend;
  private final History history;
  private final Thread thread = new Thread(this, "loam-keeper");
  private volatile boolean isStopping;

  Keeper(LocalBackend backend, History history) {
    this.backend = backend;
    this.history = history;
    thread.setDaemon(true);
    thread.start();
  }

  @Override
  public void run() {
    boolean hasMoreToDo = false;
    while (!isStopping) {
      if (!hasMoreToDo) {
        LockSupport.parkNanos((history.hasFeeds() ? WATCHED_TICK_MILLIS : TICK_MILLIS) * 1_000_000);
      }
      try {
        hasMoreToDo = !isStopping && backend.doChores();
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

  void stop() {
    isStopping = true;
    LockSupport.unpark(thread);
    Threads.join(thread);
  }
}
