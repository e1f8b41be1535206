package dev.loam.internal.client;

import dev.loam.ConflictException;
import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.internal.backend.CommandExecutor;
import dev.loam.internal.backend.Session;
import dev.loam.internal.commands.retry.Reservations;
import dev.loam.internal.commands.retry.Reservations.GiveWay;
import dev.loam.internal.commands.tree.Composites;
import dev.loam.internal.machine.Command;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;

/**
 * Keeps one call of {@code update} from starving. After a few conflicts it reserves its keys, and
 * waits in a queue with the other updates that need them.
 */
final class UpdateRetries implements AutoCloseable {
  private static final int CONFLICTS_BEFORE_QUEUEING = 2;
  private static final long MAX_BACKOFF_NANOS = 50_000_000;
  private static final long MIN_LEASE_MILLIS = 2_000;
  private static final long MAX_PAUSE_NANOS = 50_000_000;

  private final CommandExecutor backend;
  private final String id = Long.toHexString(ThreadLocalRandom.current().nextLong());
  private long runStartNanos = System.nanoTime();
  private int conflictCount;
  private List<Key> neededKeys = List.of();
  private boolean isReserved;

  UpdateRetries(CommandExecutor backend) {
    this.backend = backend;
  }

  /** Commits a run of the body, and returns false if it must be run again. */
  boolean tryCommit(SessionTransaction tx, Session session) {
    try {
      if (tx.commitTo(backend, isReserved ? new GiveWay(id) : GiveWay.UNRESERVED)) {
        isReserved = false;
      }
      return true;
    } catch (ConflictException lostTheRace) {
      if (++conflictCount >= CONFLICTS_BEFORE_QUEUEING) {
        noteNeededKeys(session);
      }
      return false;
    }
  }

  private void noteNeededKeys(Session session) {
    try {
      neededKeys = session.execute(new Reservations.NeededKeys());
    } catch (LoamException failure) {
      // A session that has lost its connection has no competing update to wait for. A server of
      // 0.1.0 does not know the command, and has no queue.
      if (!session.isCutOff() && failure.kind() != LoamException.Kind.INVALID) {
        throw failure;
      }
    }
  }

  /** Waits until the next run may start. */
  void awaitNextRun() {
    long runNanos = System.nanoTime() - runStartNanos;
    if (conflictCount >= CONFLICTS_BEFORE_QUEUEING && !isReserved) {
      // Each turn costs three more commits than an update that wins at once. If all losers queued
      // at once, nobody would ever win at once, so the update that is winning goes on for a while.
      LockSupport.parkNanos(ThreadLocalRandom.current().nextLong(MAX_BACKOFF_NANOS));
    }
    if (!neededKeys.isEmpty()) {
      // Half of the lease is left on reaching the front of the queue, which is time for two runs
      // like the last.
      long leaseMillis =
          Math.min(
              Math.max(MIN_LEASE_MILLIS, 4 * runNanos / 1_000_000), Reservations.MAX_LEASE_MILLIS);
      queue(new Reservations.Reserve(id, leaseMillis, neededKeys), runNanos);
      neededKeys = List.of();
    }
    runStartNanos = System.nanoTime();
  }

  private void queue(Command<Long> reserve, long runNanos) {
    // A caller that was at the front and still lost to plain writes goes to the back, so that it
    // blocks nobody.
    Composites.Batch join = Composites.Batch.of(new Reservations.Release(id), reserve);
    isReserved = true;
    long ahead = join.resultOf(reserve, backend.execute(join));
    long startNanos = System.nanoTime();
    boolean wasInterrupted = false;
    try {
      while (ahead > 0) {
        wasInterrupted |= Thread.interrupted();
        // The updates ahead are assumed to take as long as this one, so only the next in the queue
        // polls often.
        long pauseNanos = (2 * ahead - 1) * runNanos / 4 + (System.nanoTime() - startNanos) / 64;
        LockSupport.parkNanos(Math.min(pauseNanos, MAX_PAUSE_NANOS));
        ahead =
            backend
                .execute(new Reservations.CountAhead(id))
                .orElseGet(() -> backend.execute(reserve));
      }
    } finally {
      if (wasInterrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  /** Gives up a reservation that no commit has used. */
  @Override
  public void close() {
    if (isReserved) {
      try {
        backend.execute(new Reservations.Release(id));
      } catch (LoamException ignored) {
        // The reservation expires by itself, and the body's own outcome matters more.
      }
    }
  }
}
