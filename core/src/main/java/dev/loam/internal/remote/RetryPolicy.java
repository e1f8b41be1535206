package dev.loam.internal.remote;

import dev.loam.LoamException;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;

/**
 * Paces the tries of one request, and says when to give up. It holds the thread's interrupt back
 * until it is closed: a write that was begun is seen through, as on an embedded store.
 */
final class RetryPolicy implements AutoCloseable {
  private static final long MAX_PAUSE_MILLIS = 200;

  private final Servers servers;
  private boolean wasInterrupted = Thread.interrupted();
  private int failureCount;
  private long troubleSinceNanos = System.nanoTime();

  RetryPolicy(Servers servers) {
    this.servers = servers;
  }

  /** Notes a failed try. Returns whether to make another, and if so waits until it is time. */
  boolean allowAnother(NoAnswerException lost) {
    if (failureCount == 0) {
      // The failed try counts, though not a long and healthy wait that came before its failure.
      long earliestNanos = System.nanoTime() - servers.silenceMillis() * 1_000_000L;
      troubleSinceNanos += Math.max(0, earliestNanos - troubleSinceNanos);
    }
    long troubleMillis = (System.nanoTime() - troubleSinceNanos) / 1_000_000;
    // A server that answers has already waited for its cluster, so it is given less time.
    long allowedMillis = servers.patienceMillis() / (lost.isAnswer() ? 2 : 1);
    if (!servers.wasReached()
        || (failureCount >= servers.count() && troubleMillis >= allowedMillis)) {
      return false;
    }
    pause();
    return true;
  }

  /** Notes a failed try and waits, though not before each server has had its turn. */
  void pause() {
    wasInterrupted |= Thread.interrupted();
    int rounds = failureCount++ / servers.count();
    if (rounds > 0) {
      long millis = Math.min(MAX_PAUSE_MILLIS, 10L * rounds);
      LockSupport.parkNanos(ThreadLocalRandom.current().nextLong(millis / 2, millis) * 1_000_000);
    }
  }

  /** Notes that a server has answered, so that the next trouble gets all the patience again. */
  void succeeded() {
    failureCount = 0;
    troubleSinceNanos = System.nanoTime();
  }

  /** Returns the failure of a request that has changed nothing. */
  static LoamException refused(NoAnswerException last) {
    String remedy =
        last.isAnswer() ? "" : "; nothing was changed; check that the server is running";
    return new LoamException(LoamException.Kind.UNAVAILABLE, last.getMessage() + remedy, last);
  }

  /** Returns the failure of a write that some server may have applied. */
  static LoamException inDoubt(Exception last) {
    return new LoamException(
        LoamException.Kind.OUTCOME_UNKNOWN,
        "outcome unknown: the write was sent but not confirmed ("
            + last.getMessage()
            + "); read the key before you repeat it",
        last);
  }

  @Override
  public void close() {
    if (wasInterrupted) {
      Thread.currentThread().interrupt();
    }
  }
}
