package dev.loam.internal.engine;

import dev.loam.LoamException;
import dev.loam.internal.backend.Bugs;
import dev.loam.internal.storage.disk.Failures;
import java.io.IOException;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Runs one chore of upkeep at a time, on a thread that lives only as long as the chore. */
public final class BackgroundTask {
  private static final long RETRY_NANOS = 2_000_000_000L;

  /** Work whose failure loses nothing, and which is asked for again while it is due. */
  public interface Chore {
    void carryOut() throws IOException;
  }

  private final String name;
  private volatile @Nullable Thread thread;
  private volatile boolean isStopped;

  public BackgroundTask(String name) {
    this.name = name;
  }

  /** Starts a chore, and returns false if the lane is taken. */
  public synchronized boolean start(Chore chore) {
    Thread last = thread;
    if (isStopped || (last != null && last.isAlive())) {
      return false;
    }
    Thread started = new Thread(() -> run(chore), name);
    started.setDaemon(true);
    thread = started;
    started.start();
    return true;
  }

  private void run(Chore chore) {
    try {
      chore.carryOut();
    } catch (IOException | RuntimeException | Error e) {
      report(e);
      // The chore may have used up the signal with which the lane was stopped.
      if (!isStopped) {
        LockSupport.parkNanos(RETRY_NANOS);
      }
    }
  }

  /** Every acknowledged write is safe regardless, so the failure is no caller's to handle. */
  public static void report(Throwable failure) {
    if (!(failure instanceof IOException || failure instanceof LoamException)) {
      Bugs.log("the store's upkeep", failure);
      return;
    }
    String reason = failure instanceof IOException io ? Failures.reason(io) : failure.getMessage();
    System.getLogger("dev.loam")
        .log(
            System.Logger.Level.WARNING,
            "the store''s upkeep failed and will be tried again: {0}",
            reason);
  }

  /** Waits for the chore that is running, and starts no more. */
  public void stop() {
    synchronized (this) {
      isStopped = true;
    }
    Thread running = thread;
    if (running != null) {
      LockSupport.unpark(running);
      Threads.join(running);
    }
  }
}
