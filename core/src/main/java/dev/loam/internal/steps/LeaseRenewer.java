package dev.loam.internal.steps;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;

/**
 * The one thread that looks after every {@link HeldLease} in this JVM, while there are any. It
 * hands renewals to other threads, so a server that does not answer cannot delay the news of a
 * loss.
 */
final class LeaseRenewer implements Runnable, ThreadFactory {
  private static final long TICK_NANOS = 10_000_000;
  private static final long STANDSTILL_NANOS = 250_000_000;
  private static final int IDLE_TICKS = 100;

  private static final Set<HeldLease> TENURES = ConcurrentHashMap.newKeySet();
  private static final AtomicBoolean IS_RUNNING = new AtomicBoolean();

  private LeaseRenewer() {}

  static void add(HeldLease tenure) {
    TENURES.add(tenure);
    if (IS_RUNNING.compareAndSet(false, true)) {
      LeaseRenewer keeper = new LeaseRenewer();
      try {
        keeper.newThread(keeper).start();
      } catch (OutOfMemoryError noThread) {
        // The caller's work does not start, and the next caller tries again.
        TENURES.remove(tenure);
        IS_RUNNING.set(false);
        throw noThread;
      }
    }
  }

  static void remove(HeldLease tenure) {
    TENURES.remove(tenure);
  }

  @Override
  public Thread newThread(Runnable work) {
    Thread thread = new Thread(work, "loam-leases");
    thread.setDaemon(true);
    return thread;
  }

  @Override
  public void run() {
    ExecutorService senders = Executors.newCachedThreadPool(this);
    do {
      tickUntilIdle(senders);
      IS_RUNNING.set(false);
    } while (!TENURES.isEmpty() && IS_RUNNING.compareAndSet(false, true));
    senders.shutdown();
  }

  private static void tickUntilIdle(ExecutorService senders) {
    long lastNanos = System.nanoTime();
    for (int idle = 0; idle < IDLE_TICKS; idle = TENURES.isEmpty() ? idle + 1 : 0) {
      LockSupport.parkNanos(TICK_NANOS);
      long nowNanos = System.nanoTime();
      for (HeldLease tenure : TENURES) {
        try {
          if (nowNanos - lastNanos > STANDSTILL_NANOS) {
            tenure.resume(nowNanos);
          }
          tenure.renewIfDue(nowNanos, senders);
        } catch (RuntimeException | Error failure) {
          // Every other lease of this process depends on this thread.
          report(tenure, failure);
        }
      }
      lastNanos = nowNanos;
    }
  }

  static void report(HeldLease tenure, Throwable failure) {
    String message = "could not keep the lease on " + tenure.lease().key() + "; renewals go on";
    System.getLogger("dev.loam").log(System.Logger.Level.WARNING, message, failure);
  }
}
