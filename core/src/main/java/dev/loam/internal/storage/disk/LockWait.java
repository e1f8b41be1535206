package dev.loam.internal.storage.disk;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** One wait for a lock. If it gets long, it logs which process it is waiting for. */
public final class LockWait {
  private static final long FIRST_LOOK_NANOS = 50_000_000;
  private static final long NANOS_BETWEEN_LOOKS = 500_000_000;
  private static final long LONG_NANOS = 2_000_000_000L;

  /** A frozen container, or a stopped process in another one, looks like a holder at work. */
  private static final long UPKEEP_NANOS = 60_000_000_000L;

  /** Ends the wait of upkeep, which can be done later, for a process that may never go on. */
  public static final class GivenUpException extends IOException {
    private static final long serialVersionUID = 1;

    private GivenUpException(String message) {
      super(message);
    }
  }

  private final Disk disk;
  private final LockName lock;
  private final boolean isForUpkeep;
  private final long startNanos = System.nanoTime();
  private long nextLookNanos = FIRST_LOOK_NANOS;
  private boolean hasLogged;

  private LockWait(Disk disk, LockName lock, boolean isForUpkeep) {
    this.disk = disk;
    this.lock = lock;
    this.isForUpkeep = isForUpkeep;
  }

  /** Starts a wait that lasts as long as it takes. */
  public static LockWait endless(Disk disk, LockName lock) {
    return new LockWait(disk, lock, false);
  }

  /** Starts a wait that is given up if the holder is stopped, and else after a minute. */
  public static LockWait forUpkeep(Disk disk, LockName lock) {
    return new LockWait(disk, lock, true);
  }

  /** Is called after each try that found the lock taken. */
  public void noteFailedTry() throws GivenUpException {
    long waitedNanos = System.nanoTime() - startNanos;
    if (waitedNanos < nextLookNanos || (hasLogged && !isForUpkeep)) {
      return;
    }
    nextLookNanos = waitedNanos + NANOS_BETWEEN_LOOKS;
    LockHolder holder = LockHolder.find(disk, lock);
    if (holder != null && holder.isThisProcess()) {
      return;
    }
    if (isForUpkeep && (waitedNanos > UPKEEP_NANOS || (holder != null && holder.isStopped()))) {
      throw new GivenUpException("it is held up by " + describe(holder));
    } else if (waitedNanos > LONG_NANOS && !hasLogged) {
      hasLogged = true;
      System.getLogger("dev.loam")
          .log(System.Logger.Level.WARNING, "waiting for " + describe(holder));
    }
  }

  private String describe(@Nullable LockHolder holder) {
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
