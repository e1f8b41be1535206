package dev.loam.cluster;

import dev.loam.cluster.records.TurnQueue;
import dev.loam.cluster.replica.Proposer;
import dev.loam.cluster.replica.ReplicaState;
import dev.loam.internal.backend.Reply;
import dev.loam.internal.machine.Context;
import java.io.Closeable;
import java.util.concurrent.Semaphore;

/** This node's side of the turn that exclusive transactions take. */
final class TransactionTurns {
  private static final long RENEWAL_NANOS = TurnQueue.LEASE_MILLIS * 1_000_000 / 8;
  private static final long POLL_MILLIS = 2;

  /** A place that is not renewed or given up lapses, so a failure needs no handling. */
  private static final Reply<Object> LAPSES_ANYWAY = (result, failure) -> {};

  private final String node;
  private final Proposer proposer;
  private final ReplicaState state;

  /** The node has one place in the cluster's queue, for which its own callers queue here. */
  private final Semaphore place = new Semaphore(1, true);

  private boolean isHeld;
  private long renewedNanos;

  TransactionTurns(String node, Proposer proposer, ReplicaState state) {
    this.node = node;
    this.proposer = proposer;
    this.state = state;
  }

  Closeable take() throws InterruptedException {
    place.acquire();
    try {
      awaitHeadOfQueue();
      return this::leave;
    } catch (InterruptedException | RuntimeException e) {
      leave();
      throw e;
    }
  }

  private void awaitHeadOfQueue() throws InterruptedException {
    long askedNanos;
    do {
      askedNanos = System.nanoTime();
      proposer.write(new TurnQueue.Stand(node));
      while (!isFirst() && System.nanoTime() - askedNanos < RENEWAL_NANOS) {
        Thread.sleep(POLL_MILLIS);
      }
    } while (!isFirst());
    synchronized (this) {
      isHeld = true;
      renewedNanos = askedNanos;
    }
  }

  private boolean isFirst() {
    return TurnQueue.isFirst(Context.reading(state.tree(), 0), node);
  }

  synchronized void renewIfDue() {
    if (isHeld && System.nanoTime() - renewedNanos > RENEWAL_NANOS) {
      renewedNanos = System.nanoTime();
      proposer.write(new TurnQueue.Stand(node), LAPSES_ANYWAY);
    }
  }

  private synchronized void leave() {
    isHeld = false;
    proposer.write(new TurnQueue.Leave(node), LAPSES_ANYWAY);
    place.release();
  }
}
