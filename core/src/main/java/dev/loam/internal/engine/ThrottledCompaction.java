package dev.loam.internal.engine;

import dev.loam.LoamException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Compacts for callers who may not ask for that at will, and gives them together at most a tenth of
 * the time. A caller waits and is never refused, so no token can keep another from erasing its
 * past. All who wait share the next compaction.
 */
final class ThrottledCompaction {
  /** The pause after a compaction, as a multiple of the time that it took. */
  private static final int PAUSE_FACTOR = 9;

  private final Runnable compaction;
  private final AtomicLong requests = new AtomicLong();

  /** Guards the fields below. Its holder pauses and compacts for everybody. */
  private final ReentrantLock lock = new ReentrantLock(true);

  private long servedRequests;
  private long pauseEndNanos = System.nanoTime();

  ThrottledCompaction(Runnable compaction) {
    this.compaction = compaction;
  }

  /** Returns once a compaction that started after this call has succeeded. */
  void await() {
    long request = requests.incrementAndGet();
    try {
      lock.lockInterruptibly();
      try {
        if (request > servedRequests) {
          pauseAndCompact();
        }
      } finally {
        lock.unlock();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new LoamException(
          LoamException.Kind.OUTCOME_UNKNOWN,
          "interrupted before the files were rewritten; forget the key again",
          e);
    }
  }

  private void pauseAndCompact() throws InterruptedException {
    TimeUnit.NANOSECONDS.sleep(pauseEndNanos - System.nanoTime());
    long covered = requests.get();
    long startNanos = System.nanoTime();
    try {
      compaction.run();
      servedRequests = covered;
    } finally {
      long endNanos = System.nanoTime();
      pauseEndNanos = endNanos + PAUSE_FACTOR * (endNanos - startNanos);
    }
  }
}
