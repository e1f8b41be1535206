package dev.loam.internal.steps;

import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.backend.CommandExecutor;
import dev.loam.internal.commands.steps.FinishResult;
import dev.loam.internal.commands.steps.Lease;
import dev.loam.internal.commands.steps.LeaseCommands;
import dev.loam.internal.commands.steps.RunEnding;
import dev.loam.internal.machine.Command;
import java.util.concurrent.Executor;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * A lease that this process holds while the step's work runs. It is renewed in the background, and
 * its loss is reported before anybody else can take over.
 *
 * <p>Time is counted on the monotonic clock from the sending of the last renewal that succeeded, so
 * the holder gives up a fifth of the lease before anybody else may take over.
 */
public final class HeldLease {
  private static final int RENEWALS_PER_LEASE = 8;
  private static final long RETRY_NANOS = 200_000_000;

  /** After the whole process has been paused, one renewal gets this long to save the lease. */
  private static final long GRACE_NANOS = 1_000_000_000;

  private final CommandExecutor backend;
  private final Lease lease;
  private final long intervalNanos;
  private final long safeNanos;

  private long confirmedNanos;
  private long giveUpNanos;
  private long nextRenewalNanos;
  private int renewalsPending;
  private String trace = "";
  private @Nullable Thread worker;
  private boolean isInGracePeriod;
  private boolean isFailing;
  private boolean isLost;
  private boolean isClosed;

  public HeldLease(CommandExecutor backend, Lease lease, long sentNanos) {
    this.backend = backend;
    this.lease = lease;
    // The lease is capped at about eight years, so that the arithmetic in nanoseconds cannot
    // overflow.
    long leaseNanos = Math.min(lease.holder().leaseMillis(), 1L << 38) * 1_000_000;
    this.intervalNanos = leaseNanos / RENEWALS_PER_LEASE;
    this.safeNanos = leaseNanos / 5 * 4;
    this.confirmedNanos = sentNanos;
    this.giveUpNanos = sentNanos + safeNanos;
    this.nextRenewalNanos = sentNanos + intervalNanos;
  }

  public Lease lease() {
    return lease;
  }

  /** Keeps the lease from now on, and interrupts the calling thread if it is lost. */
  public void startForThread() {
    if (System.nanoTime() - confirmedNanos() > safeNanos / 2) {
      renewNow("");
    }
    synchronized (this) {
      worker = Thread.currentThread();
    }
    LeaseRenewer.add(this);
  }

  /** Keeps the lease from now on, for a command that starts at once. Watch {@link #isLost}. */
  public void startForCommand() {
    long limitNanos = Math.min(ProcessLiveness.START_WITHIN_MILLIS * 1_000_000, safeNanos / 2);
    if (System.nanoTime() - confirmedNanos() > limitNanos) {
      try {
        renewNow(ProcessLiveness.starting());
      } catch (LoamException failure) {
        abandon();
        throw failure;
      }
    }
    LeaseRenewer.add(this);
  }

  /** A lease that was slow to arrive may be over already, and work must not start on it. */
  private void renewNow(String newTrace) {
    long sentNanos = System.nanoTime();
    backend.execute(new LeaseCommands.Renew(lease.key(), lease.holder().id(), newTrace));
    confirm(sentNanos);
  }

  private synchronized long confirmedNanos() {
    return confirmedNanos;
  }

  /** Stores a new {@link Holder#trace} with the next renewal, which is brought forward. */
  public synchronized void retrace(String newTrace) {
    trace = newTrace;
    nextRenewalNanos = System.nanoTime();
  }

  public synchronized boolean isLost() {
    return isLost;
  }

  /** Returns how long work that is told to stop may take, if it is to end within the lease. */
  public long stopWithinMillis() {
    return lease.holder().leaseMillis() / 10;
  }

  /** Returns the command that ends this run. */
  public LeaseCommands.Finish ending(
      RunEnding ending, @Nullable Value exitStatus, @Nullable Value result) {
    return new LeaseCommands.Finish(lease.key(), lease.holder().id(), ending, exitStatus, result);
  }

  /** Records the end of the run, and gives up the lease. */
  public FinishResult finish(LeaseCommands.Finish finish) {
    return close(finish).orRefuse(lease.key());
  }

  /** Interrupts nobody from now on, and returns whether the lease is lost. Renewals go on. */
  synchronized boolean detach() {
    worker = null;
    return isLost;
  }

  /**
   * Runs the last command under this lease. The work has been done, so this retries while the
   * server is unavailable, until the lease runs out.
   */
  <R> R close(Command<R> last) {
    try {
      while (true) {
        try {
          return backend.execute(last);
        } catch (LoamException failure) {
          if (failure.kind() != LoamException.Kind.UNAVAILABLE || isOverdue()) {
            throw failure;
          }
          LockSupport.parkNanos(RETRY_NANOS);
        }
      }
    } catch (LoamException failure) {
      abandon();
      throw failure;
    } finally {
      stopRenewing();
    }
  }

  /** Stops renewing, and lets the lease expire. */
  public void abandon() {
    ProcessLiveness.disown(lease.holder());
    stopRenewing();
  }

  private void stopRenewing() {
    LeaseRenewer.remove(this);
    synchronized (this) {
      isClosed = true;
    }
  }

  private synchronized boolean isOverdue() {
    return isLost || System.nanoTime() - giveUpNanos >= 0;
  }

  /** Notes that this process has not run for a while, as after Ctrl-Z. */
  synchronized void resume(long nowNanos) {
    if (!isInGracePeriod && nowNanos + intervalNanos / 2 - giveUpNanos > 0) {
      isInGracePeriod = true;
      giveUpNanos = nowNanos + GRACE_NANOS;
    }
  }

  /** Sends a renewal on another thread, if it is time for one. */
  void renewIfDue(long nowNanos, Executor senders) {
    if (isRenewalDue(nowNanos)) {
      try {
        senders.execute(this::renew);
      } catch (RuntimeException | Error noThread) {
        fail(noThread);
      }
    }
  }

  /** Gives up if it is time to, and else returns whether a renewal is to be sent now. */
  private synchronized boolean isRenewalDue(long nowNanos) {
    if (nowNanos - giveUpNanos >= 0) {
      lose();
    }
    if (isLost
        || isClosed
        || nowNanos - nextRenewalNanos < 0
        || renewalsPending >= RENEWALS_PER_LEASE) {
      return false;
    }
    renewalsPending++;
    nextRenewalNanos = nowNanos + intervalNanos;
    return true;
  }

  private void renew() {
    long sentNanos = System.nanoTime();
    try {
      backend.execute(renewal());
    } catch (RuntimeException | Error failure) {
      fail(failure);
      return;
    }
    synchronized (this) {
      renewalsPending--;
      isFailing = false;
      confirm(sentNanos);
    }
  }

  private void fail(Throwable failure) {
    if (recordFailure(failure)) {
      LeaseRenewer.report(this, failure);
    }
  }

  private synchronized Command<?> renewal() {
    return new LeaseCommands.Renew(lease.key(), lease.holder().id(), trace);
  }

  private synchronized void confirm(long sentNanos) {
    if (sentNanos - confirmedNanos > 0) {
      confirmedNanos = sentNanos;
      giveUpNanos = sentNanos + safeNanos;
      isInGracePeriod = false;
    }
  }

  /** Notes that a renewal has failed, and returns whether it should be logged. */
  private synchronized boolean recordFailure(Throwable failure) {
    renewalsPending--;
    LoamException.Kind kind = failure instanceof LoamException refusal ? refusal.kind() : null;
    if (kind == LoamException.Kind.LOCK_LOST) {
      lose();
      return false;
    }
    nextRenewalNanos = System.nanoTime() + Math.min(RETRY_NANOS, intervalNanos);
    // A lease is meant to outlast a short outage, so this is not logged. If the outage lasts, the
    // caller learns that the lease is lost.
    if (kind == LoamException.Kind.UNAVAILABLE || kind == LoamException.Kind.OUTCOME_UNKNOWN) {
      return false;
    }
    boolean isFirst = !isFailing;
    isFailing = true;
    return isFirst && !isClosed;
  }

  private void lose() {
    if (!isLost && !isClosed) {
      isLost = true;
      if (worker != null) {
        worker.interrupt();
      }
    }
  }
}
