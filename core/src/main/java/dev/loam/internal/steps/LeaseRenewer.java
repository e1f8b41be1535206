package dev.loam.internal.steps;

import dev.loam.internal.process.Daemons;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;

/**
 * The one thread that schedules the renewals of every {@link HeldLease} in this JVM, while there
 * are any. It hands renewals to other threads, so a server that does not answer cannot delay the
 * detection of a lost lease.
 */
final class LeaseRenewer implements Runnable, ThreadFactory {
  private static final long TICK_NANOS = 10_000_000;
  private static final long PROCESS_PAUSE_NANOS = 250_000_000;
  private static final int IDLE_TICKS = 100;

  private static final Set<HeldLease> LEASES = ConcurrentHashMap.newKeySet();
  private static final AtomicBoolean IS_RUNNING = new AtomicBoolean();

  private LeaseRenewer() {}

  static void add(HeldLease lease) {
    LEASES.add(lease);
    if (IS_RUNNING.compareAndSet(false, true)) {
      LeaseRenewer renewer = new LeaseRenewer();
      try {
        renewer.newThread(renewer).start();
      } catch (OutOfMemoryError noThread) {
        // The caller's work does not start, and the next caller tries again.
        LEASES.remove(lease);
        IS_RUNNING.set(false);
        throw noThread;
      }
    }
  }

  static void remove(HeldLease lease) {
    LEASES.remove(lease);
  }

  @Override
  public Thread newThread(Runnable work) {
    return Daemons.create(work, "loam-leases");
  }

  @Override
  public void run() {
    ExecutorService senders = Executors.newCachedThreadPool(this);
    do {
      tickUntilIdle(senders);
      IS_RUNNING.set(false);
    } while (!LEASES.isEmpty() && IS_RUNNING.compareAndSet(false, true));
    senders.shutdown();
  }

  private static void tickUntilIdle(ExecutorService senders) {
    long lastNanos = System.nanoTime();
    for (int idle = 0; idle < IDLE_TICKS; idle = LEASES.isEmpty() ? idle + 1 : 0) {
      LockSupport.parkNanos(TICK_NANOS);
      long nowNanos = System.nanoTime();
      for (HeldLease lease : LEASES) {
        try {
          if (nowNanos - lastNanos > PROCESS_PAUSE_NANOS) {
            lease.resume(nowNanos);
          }
          lease.renewIfDue(nowNanos, senders);
        } catch (RuntimeException | Error failure) {
          // Every other lease of this process depends on this thread.
          report(lease, failure);
        }
      }
      lastNanos = nowNanos;
    }
  }

  static void report(HeldLease lease, Throwable failure) {
    String message = "could not keep the lease on " + lease.lease().key() + "; renewals go on";
    System.getLogger("dev.loam").log(System.Logger.Level.WARNING, message, failure);
  }
}
