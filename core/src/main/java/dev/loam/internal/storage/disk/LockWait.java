package dev.loam.internal.storage.disk;

import dev.loam.internal.process.ProcessEntry;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** One wait for a lock. If it gets long, it logs which process it is waiting for. */
public final class LockWait {
  private static final long FIRST_CHECK_NANOS = 50_000_000;
  private static final long CHECK_INTERVAL_NANOS = 500_000_000;
  private static final long LOG_AFTER_NANOS = 2_000_000_000L;

  /**
   * Maintenance needs a timeout because a holder in a frozen container, or one that is stopped in
   * another container, cannot be told from one that is working.
   */
  private static final long MAINTENANCE_TIMEOUT_NANOS = 60_000_000_000L;

  /**
   * Maintenance, which can be done later, has stopped waiting for a holder that may never resume.
   */
  public static final class GivenUpException extends IOException {
    private static final long serialVersionUID = 1;

    private GivenUpException(String message) {
      super(message);
    }
  }

  private final Disk disk;
  private final LockName lock;
  private final boolean isForMaintenance;
  private final long startNanos = System.nanoTime();
  private long nextCheckNanos = FIRST_CHECK_NANOS;
  private boolean hasLogged;

  private LockWait(Disk disk, LockName lock, boolean isForMaintenance) {
    this.disk = disk;
    this.lock = lock;
    this.isForMaintenance = isForMaintenance;
  }

  /** Starts a wait that lasts as long as it takes. */
  public static LockWait endless(Disk disk, LockName lock) {
    return new LockWait(disk, lock, false);
  }

  /** Starts a wait that is given up if the holder is stopped, or after a minute at the latest. */
  public static LockWait forMaintenance(Disk disk, LockName lock) {
    return new LockWait(disk, lock, true);
  }

  /** Records that an attempt found the lock taken, and logs or gives up if it is time to. */
  public void noteFailedTry() throws GivenUpException {
    long waitedNanos = System.nanoTime() - startNanos;
    if (waitedNanos < nextCheckNanos || (hasLogged && !isForMaintenance)) {
      return;
    }
    nextCheckNanos = waitedNanos + CHECK_INTERVAL_NANOS;
    ProcessEntry holder = LockHolder.find(disk, lock);
    if (holder != null && holder.pid() == ProcessHandle.current().pid()) {
      return;
    }
    if (isForMaintenance
        && (waitedNanos > MAINTENANCE_TIMEOUT_NANOS || (holder != null && holder.isStopped()))) {
      throw new GivenUpException("it is held up by " + describe(holder));
    } else if (waitedNanos > LOG_AFTER_NANOS && !hasLogged) {
      hasLogged = true;
      System.getLogger("dev.loam")
          .log(System.Logger.Level.WARNING, "waiting for " + describe(holder));
    }
  }

  private String describe(@Nullable ProcessEntry holder) {
    String doing = lock.activity + " " + disk.path("");
    if (holder == null) {
      return "another process, which is " + doing;
    }
    return "process "
        + holder.pid()
        + (holder.isStopped()
            ? ", which was stopped while " + doing + "; resume it (fg, or kill -CONT) or end it"
            : ", which is " + doing);
  }
}
