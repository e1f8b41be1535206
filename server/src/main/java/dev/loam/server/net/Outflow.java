package dev.loam.server.net;

import dev.loam.LoamException;
import dev.loam.internal.value.Limits;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Bounds the memory of replies and events, over all connections. Only a few are built at once, and
 * what is large and waits for its reader, which does not count among the few, shares a budget.
 *
 * <p>A heavy request takes most of the heap while it is parsed and committed, so it has all of that
 * to itself.
 */
public final class Outflow {
  /** What is no larger than this is not counted. */
  static final int LARGE_BYTES = 256 << 10;

  /** Room for the largest scalar, its JSON, and as much again for everything else. */
  private static final long HEAP_BYTES_PER_BUILDER = 6L * Limits.SCALAR_BYTES;

  /** A waiting stream holds its chunks and a scalar that is not counted: about a fifth of this. */
  private static final long HEAP_BYTES_PER_WAITING = 10L * LARGE_BYTES;

  /** For what is built whole, and whose size is known only then. */
  final Semaphore building;

  /** For the streams that are being filled. They count a large scalar before they read it. */
  final Semaphore streaming = new Semaphore(16, true);

  /** The streams whose workers wait, mostly for a reader. */
  final AtomicInteger waitingStreams = new AtomicInteger();

  /** A request that weighs more than this is heavy. */
  final long heavyBytes;

  final long budgetBytes;

  /** Tells a relay that its next fetch may meet a heavy commit. */
  final AtomicLong heavyRequests = new AtomicLong();

  private final int builders;
  private final long mostWaitingStreams;

  private final Queue<Wish> wishes = new ArrayDeque<>();
  private long heldBytes;

  private record Wish(Share share, long bytes, Runnable granted) {}

  /** Streams are given three in four of the workers at most, so that others are still served. */
  Outflow(long heapBytes, int workers) {
    builders = (int) Math.max(2, heapBytes / HEAP_BYTES_PER_BUILDER);
    building = new Semaphore(builders, true);
    heavyBytes = heapBytes / 16;
    mostWaitingStreams = Math.min(workers * 3L / 4, heapBytes / HEAP_BYTES_PER_WAITING);
    budgetBytes = heapBytes / 6;
  }

  /** Refuses a further stream while too many wait. */
  void admitStream() {
    if (waitingStreams.get() >= mostWaitingStreams) {
      throw new LoamException(
          LoamException.Kind.UNAVAILABLE,
          "the server waits for its limit of "
              + mostWaitingStreams
              + " slow readers of long replies; try again");
    }
  }

  /** Returns the refusal of something large for which there is no room now. */
  static LoamException full() {
    return new LoamException(
        LoamException.Kind.UNAVAILABLE,
        "the server is sending as many large values as its heap allows; try again");
  }

  /** Waits, on a worker, until nothing large is built or sent. Running the result ends that. */
  Runnable exclude(Duration patience) {
    Share whole = new Share();
    CompletableFuture<Boolean> granted = new CompletableFuture<>();
    whole.await(budgetBytes, () -> granted.complete(true));
    if (!granted.completeOnTimeout(false, patience.toMillis(), TimeUnit.MILLISECONDS).join()) {
      whole.close();
      throw full();
    }
    building.acquireUninterruptibly(builders);
    heavyRequests.incrementAndGet();
    return () -> {
      building.release(builders);
      whole.close();
    };
  }

  private void grantWishes() {
    while (!wishes.isEmpty() && wishes.element().share.take(wishes.element().bytes)) {
      wishes.remove().granted.run();
    }
  }

  /** One sender's part of the budget. While nobody else has any, it may have any amount. */
  final class Share {
    private volatile long bytes;
    private boolean isClosed;

    /** Returns whether it now has at least so many bytes. */
    boolean growTo(long wanted) {
      synchronized (Outflow.this) {
        // Those who wait would otherwise never find room between the others.
        return wanted <= bytes || ((bytes > 0 || wishes.isEmpty()) && take(wanted));
      }
    }

    private boolean take(long wanted) {
      if (isClosed) {
        return true;
      } else if (heldBytes > bytes && heldBytes - bytes + wanted > budgetBytes) {
        return false;
      }
      heldBytes += wanted - bytes;
      bytes = wanted;
      return true;
    }

    /**
     * Gives up what it has, so that no two wait for each other, and queues for so many bytes.
     *
     * @param granted is run on any thread, and must be quick
     */
    void await(long wanted, Runnable granted) {
      synchronized (Outflow.this) {
        release();
        wishes.add(new Wish(this, wanted, granted));
        grantWishes();
      }
    }

    void release() {
      if (bytes > 0) {
        synchronized (Outflow.this) {
          heldBytes -= bytes;
          bytes = 0;
          grantWishes();
        }
      }
    }

    /** Gives up what it has and what it waits for, for good. */
    void close() {
      synchronized (Outflow.this) {
        isClosed = true;
        wishes.removeIf(wish -> wish.share == this);
        release();
        grantWishes();
      }
    }
  }
}
