package dev.loam.server.net;

import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/**
 * The pipeline of one connection: its requests, in order. Consecutive reads run together, and so do
 * consecutive writes. Any other request waits for those before it. Use it only on the event loop.
 */
final class RequestQueue {
  private static final int MOST_READS_AT_ONCE = 64;

  /** Bounds how long a deep pipeline of short reads can keep the loop from other connections. */
  private static final int MOST_STARTS_IN_A_ROW = 256;

  private final RequestBacklog backlog;
  private final Deque<PendingRequest> waiting = new ArrayDeque<>(2);
  private final Deque<PendingRequest> started = new ArrayDeque<>(2);
  private PendingRequest.Order startedOrder = PendingRequest.Order.READ;
  private @Nullable PendingRequest arriving;
  private int startsInARow;
  private boolean isAbandoned;
  private boolean hasDropped;

  RequestQueue(RequestBacklog backlog) {
    this.backlog = backlog;
  }

  /** Appends a request to the pipeline, unless an earlier one has been dropped. */
  void begin(PendingRequest request) {
    if (hasDropped) {
      return;
    } else if (arriving != null) {
      // It could be answered before it is counted, and then would count for ever.
      throw new IllegalStateException("a request has begun before the last has arrived");
    }
    arriving = request;
    waiting.add(request);
  }

  /** Returns the request of which a part is yet to come. */
  @Nullable PendingRequest arriving() {
    return arriving;
  }

  /**
   * Returns whether the budget has room for a whole request. If not, it is dropped, with those
   * behind it.
   */
  boolean admit(PendingRequest request) {
    arriving = null;
    if (backlog.add(request)) {
      return true;
    }
    while (waiting.contains(request)) {
      waiting.removeLast().release();
    }
    return false;
  }

  boolean isEmpty() {
    return started.isEmpty() && waiting.isEmpty();
  }

  boolean hasStarted() {
    return !started.isEmpty();
  }

  boolean isSendingItsLast() {
    return waiting.isEmpty() && started.size() == 1;
  }

  /** Sends the first reply, and returns whether it was ready. */
  boolean sendFirst() {
    PendingRequest first = started.peekFirst();
    if (first == null || !first.isReady) {
      return false;
    }
    if (first.sendOutcome() && started.remove(first)) {
      first.release();
    }
    return true;
  }

  /** Starts the next request, and returns whether it could. */
  boolean startNext() {
    PendingRequest next = waiting.peekFirst();
    if (next == null || next.isWaitingForMemory || startsInARow == MOST_STARTS_IN_A_ROW) {
      return false;
    }
    PendingRequest.Order order = next.prepare();
    if (order == null || !(started.isEmpty() || mayJoin(order))) {
      return false;
    }
    startedOrder = order;
    startsInARow++;
    started.add(waiting.removeFirst());
    next.start();
    if (isAbandoned) {
      next.abandon();
    }
    return true;
  }

  private boolean mayJoin(PendingRequest.Order order) {
    return order == startedOrder
        && (order == PendingRequest.Order.WRITE
            || (order == PendingRequest.Order.READ && started.size() < MOST_READS_AT_ONCE));
  }

  /** Lets more requests start, and returns whether the limit on starts had been reached. */
  boolean resetStartLimit() {
    boolean wasFull = startsInARow == MOST_STARTS_IN_A_ROW;
    startsInARow = 0;
    return wasFull;
  }

  /** Cancels what the requests wait for, now and as they start. They are still answered. */
  void abandon() {
    isAbandoned = true;
    started.forEach(PendingRequest::abandon);
  }

  /** Frees the budget of a request whose reply has no end, such as a watch. */
  void releaseReservations() {
    started.forEach(PendingRequest::releaseReservation);
  }

  void dropArriving() {
    hasDropped = true;
    if (arriving != null && waiting.remove(arriving)) {
      arriving.release();
      arriving.forgetContent();
    }
    arriving = null;
    backlog.countArriving(0);
  }

  /** Drops the first request that waits for memory, and all behind it. */
  void dropWaitingForMemory() {
    dropArriving();
    while (backlog.waitingCount > 0) {
      waiting.removeLast().release();
    }
  }

  void dropWaiting() {
    dropArriving();
    waiting.forEach(PendingRequest::release);
    waiting.clear();
  }

  /** Forgets every request, answered or not. */
  void dropAll() {
    dropWaiting();
    for (PendingRequest request = started.poll(); request != null; request = started.poll()) {
      request.release();
      request.abandon();
    }
  }
}
