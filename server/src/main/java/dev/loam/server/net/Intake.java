package dev.loam.server.net;

import dev.loam.internal.value.Limits;
import io.netty.channel.Channel;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Bounds the memory of requests, over all connections. Bytes count as they arrive, so a sender that
 * stalls holds only what it has sent.
 *
 * <p>Large requests share a budget. Once that is spent, one at a time may go on, so that half-read
 * requests never wait for each other. All else that connections hold is the backlog: when it is
 * half full each reads on only once it has been answered, and when it is full they are turned away.
 */
public final class Intake {
  private static final int VALUE_WEIGHT = Limits.HEAP_BYTES_PER_VALUE / 8;

  /** A connection and what it may hold without counting take about a third of this. */
  private static final int HEAP_BYTES_PER_CONNECTION = 20 << 10;

  final long mostConnections;
  private final long budgetBytes;
  private final long mostBacklogBytes;
  private final AtomicLong connections = new AtomicLong();
  private final AtomicLong backlogBytes = new AtomicLong();
  private final List<Runnable> waiters = new ArrayList<>();
  private long usedBytes;
  private @Nullable PendingRequest overdrawn;

  Intake(long heapBytes) {
    mostConnections = heapBytes / HEAP_BYTES_PER_CONNECTION;
    budgetBytes = heapBytes / 32;
    mostBacklogBytes = heapBytes / 16;
  }

  /** Counts a new connection until it closes, unless there are too many. */
  boolean admit(Channel channel) {
    if (connections.incrementAndGet() > mostConnections) {
      connections.decrementAndGet();
      return false;
    }
    channel.closeFuture().addListener(closed -> connections.decrementAndGet());
    return true;
  }

  /** Adds to the backlog or takes from it, and returns whether it is within its bound. */
  boolean addBacklog(long bytes) {
    return backlogBytes.addAndGet(bytes) <= mostBacklogBytes;
  }

  boolean isCrowded() {
    return backlogBytes.get() > mostBacklogBytes / 2;
  }

  /**
   * Returns what some bytes of a request count for. Small values take far more heap than their
   * bytes, so each byte that can set one off, in JSON, words or the wire's encoding, weighs more.
   */
  static long weigh(byte[] content, int from, int to) {
    long weight = (long) to - from;
    for (int at = from; at < to; at++) {
      byte b = content[at];
      weight += (b >= 0 && b <= '\n') || b == ',' || b == '[' || b == '{' ? VALUE_WEIGHT : 0;
    }
    return weight;
  }

  /** Counts bytes, and returns whether more may be read. If not, it calls back when to ask anew. */
  synchronized boolean take(PendingRequest request, long bytes, Runnable retry) {
    usedBytes += bytes;
    if (usedBytes <= budgetBytes) {
      return true;
    } else if (overdrawn == null || overdrawn == request) {
      overdrawn = request;
      return true;
    }
    waiters.add(retry);
    return false;
  }

  synchronized void release(PendingRequest request, long bytes) {
    usedBytes -= bytes;
    if (overdrawn == request) {
      overdrawn = null;
    }
    waiters.forEach(Runnable::run);
    waiters.clear();
  }
}
