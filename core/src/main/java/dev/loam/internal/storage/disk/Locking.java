package dev.loam.internal.storage.disk;

import java.io.Closeable;
import java.io.IOException;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Waits for a file lock by polling. A blocking lock call would report false deadlocks, because the
 * kernel treats all threads of a process as one owner, and an interrupt would close the channel and
 * so drop every lock.
 */
public final class Locking {
  private static final long FIRST_PAUSE_NANOS = 30_000;
  private static final long LONGEST_PAUSE_NANOS = 2_000_000;

  private Locking() {}

  /** Takes a lock, however long that takes. An interrupt is kept for later. */
  public static Closeable acquire(Disk disk, LockName name) throws IOException {
    return acquire(disk, name, LockWait.endless(disk, name));
  }

  /**
   * Takes a lock for work that can be left for later, so that a stopped process holds up nobody.
   *
   * @throws LockWait.GivenUpException if the holder is stopped, or keeps the lock for too long
   */
  public static Closeable acquireForMaintenance(Disk disk, LockName name) throws IOException {
    return acquire(disk, name, LockWait.forMaintenance(disk, name));
  }

  /** Takes a lock, or throws if the wait is given up. An interrupt is kept for later. */
  public static Closeable acquire(Disk disk, LockName name, LockWait wait) throws IOException {
    boolean wasInterrupted = false;
    try {
      while (true) {
        try {
          return acquireInterruptibly(disk, name, wait);
        } catch (InterruptedException e) {
          wasInterrupted = true;
        }
      }
    } finally {
      if (wasInterrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  /** Takes a lock if nobody has it or is waiting for it, and else returns null. */
  public static @Nullable Closeable tryAcquireUncontended(Disk disk, LockName name)
      throws IOException {
    return isAwaited(disk, name) ? null : disk.tryLock(name);
  }

  /** Returns whether somebody has asked for a lock in vain, so that its holder should let go. */
  public static boolean isAwaited(Disk disk, LockName name) throws IOException {
    return disk.sharedHeader().waiterNanos(name) != 0;
  }

  /** Takes a lock, after letting anybody who is already waiting go first. */
  public static Closeable acquireInterruptibly(Disk disk, LockName name)
      throws IOException, InterruptedException {
    return acquireInterruptibly(disk, name, LockWait.endless(disk, name));
  }

  private static Closeable acquireInterruptibly(Disk disk, LockName name, LockWait wait)
      throws IOException, InterruptedException {
    SharedHeader header = disk.sharedHeader();
    long waiterNanos = header.waiterNanos(name);
    if (waiterNanos != 0) {
      header.setWaiterNanos(name, 0);
      LockSupport.parkNanos(Math.min(waiterNanos, 2 * LONGEST_PAUSE_NANOS));
    }
    for (long pause = FIRST_PAUSE_NANOS;
        ;
        pause = Math.min(pause + pause / 4, LONGEST_PAUSE_NANOS)) {
      Closeable lock = disk.tryLock(name);
      if (lock != null) {
        if (pause > FIRST_PAUSE_NANOS) {
          header.setWaiterNanos(name, 0);
        }
        return lock;
      }
      wait.noteFailedTry();
      header.setWaiterNanos(name, pause + FIRST_PAUSE_NANOS);
      LockSupport.parkNanos(pause);
      if (Thread.interrupted()) {
        throw new InterruptedException();
      }
    }
  }
}
