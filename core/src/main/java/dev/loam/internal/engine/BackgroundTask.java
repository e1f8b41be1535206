package dev.loam.internal.engine;

import dev.loam.LoamException;
import dev.loam.internal.backend.Bugs;
import dev.loam.internal.storage.disk.Failures;
import java.io.IOException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Runs one maintenance job at a time, such as a flush, on a thread that lives only as long as the
 * job.
 */
public final class BackgroundTask {
  private static final long RETRY_NANOS = 2_000_000_000L;

  /** Work whose failure loses nothing, because it is started again for as long as it is due. */
  public interface Job {
    void run() throws IOException;
  }

  private final String name;
  private final Scheduler scheduler;
  private volatile @Nullable Thread thread;
  private volatile boolean isStopped;

  public BackgroundTask(String name) {
    this(name, Scheduler.SYSTEM);
  }

  public BackgroundTask(String name, Scheduler scheduler) {
    this.name = name;
    this.scheduler = scheduler;
  }

  /** Starts a job, and returns false if another is running or this task has been stopped. */
  public boolean start(Job job) {
    Thread last = thread;
    if (scheduler.isRunning(last)) {
      return false;
    }
    synchronized (this) {
      if (isStopped || !Objects.equals(thread, last)) {
        return false;
      }
      thread = scheduler.start(name, () -> run(job));
      return true;
    }
  }

  private void run(Job job) {
    try {
      job.run();
    } catch (IOException | RuntimeException | Error e) {
      report(e);
      // The job may have consumed the unpark from stop(), so the flag is checked before pausing.
      if (!isStopped) {
        scheduler.parkNanos(RETRY_NANOS);
      }
    }
  }

  /**
   * Logs a failure of maintenance. Every acknowledged write is safe regardless, so no caller has to
   * handle it.
   */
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

  /** Waits for the job that is running, and starts no more. */
  public void stop() {
    synchronized (this) {
      isStopped = true;
    }
    Thread running = thread;
    if (running != null) {
      scheduler.unpark(running);
      scheduler.join(running);
    }
  }
}
