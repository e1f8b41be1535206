package dev.loam.internal.remote;

import dev.loam.LoamException;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;

/**
 * Backs off between the attempts of one request, and decides when to give up. It defers the
 * thread's interrupt until it is closed, so that a write that has begun is finished, as on an
 * embedded store.
 */
final class RetryPolicy implements AutoCloseable {
  private static final long MAX_PAUSE_MILLIS = 200;

  private final Servers servers;
  private boolean wasInterrupted = Thread.interrupted();
  private int failureCount;
  private long failingSinceNanos = System.nanoTime();

  RetryPolicy(Servers servers) {
    this.servers = servers;
  }

  /**
   * Records a failed attempt. Returns whether to make another, and if so waits until it is time.
   */
  boolean allowAnother(NoAnswerException lost) {
    if (failureCount == 0) {
      // The failed attempt counts towards the timeout, but a long, healthy wait before its failure
      // does not.
      long earliestNanos = System.nanoTime() - servers.readTimeoutMillis() * 1_000_000L;
      failingSinceNanos += Math.max(0, earliestNanos - failingSinceNanos);
    }
    long failingMillis = (System.nanoTime() - failingSinceNanos) / 1_000_000;
    // A server that answers has already waited for its cluster, so it is given less time.
    long allowedMillis = servers.timeoutMillis() / (lost.isAnswer() ? 2 : 1);
    if (!servers.wasReached()
        || (failureCount >= servers.count() && failingMillis >= allowedMillis)) {
      return false;
    }
    pause();
    return true;
  }

  /** Records a failed attempt and backs off, though only once every server has been tried. */
  void pause() {
    wasInterrupted |= Thread.interrupted();
    int rounds = failureCount++ / servers.count();
    if (rounds > 0) {
      long millis = Math.min(MAX_PAUSE_MILLIS, 10L * rounds);
      LockSupport.parkNanos(ThreadLocalRandom.current().nextLong(millis / 2, millis) * 1_000_000);
    }
  }

  /** Notes that a server has answered, so that the next failure gets the full timeout again. */
  void succeeded() {
    failureCount = 0;
    failingSinceNanos = System.nanoTime();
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
