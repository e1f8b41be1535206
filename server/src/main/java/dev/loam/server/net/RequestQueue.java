package dev.loam.server.net;

import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/**
 * The requests of one connection, in order. Consecutive reads run together, and so do consecutive
 * writes; any other request waits for those before it. It is for the loop.
 */
final class RequestQueue {
  private static final int MOST_READS_AT_ONCE = 64;

  /** Bounds how long a deep pipeline of short reads can keep the loop from other connections. */
  private static final int MOST_STARTS_IN_A_ROW = 256;

  private final Allowance allowance;
  private final Deque<PendingRequest> waiting = new ArrayDeque<>(2);
  private final Deque<PendingRequest> started = new ArrayDeque<>(2);
  private PendingRequest.Order startedOrder = PendingRequest.Order.READ;
  private @Nullable PendingRequest arriving;
  private int startsInARow;
  private boolean isAbandoned;
  private boolean isEnded;

  RequestQueue(Allowance allowance) {
    this.allowance = allowance;
  }

  /** Gives a request its place, unless one before it has been dropped. */
  void begin(PendingRequest turn) {
    if (isEnded) {
      return;
    } else if (arriving != null) {
      // It could be answered before it is counted, and then would count for ever.
      throw new IllegalStateException("a request has begun before the last has arrived");
    }
    arriving = turn;
    waiting.add(turn);
  }

  /** Returns the request of which a part is yet to come. */
  @Nullable PendingRequest arriving() {
    return arriving;
  }

  /** Returns whether there is room for a whole request. If not, it goes, with those behind it. */
  boolean admit(PendingRequest turn) {
    arriving = null;
    if (allowance.countArrived(turn)) {
      return true;
    }
    while (waiting.contains(turn)) {
      allowance.release(waiting.removeLast());
    }
    return false;
  }

  boolean isEmpty() {
    return started.isEmpty() && waiting.isEmpty();
  }

  boolean hasStarted() {
    return !started.isEmpty();
  }

  boolean isAtItsLast() {
    return waiting.isEmpty() && started.size() == 1;
  }

  /** Sends the first reply, and returns whether it was ready. */
  boolean sendFirst() {
    PendingRequest first = started.peekFirst();
    if (first == null || !first.isReady) {
      return false;
    }
    if (first.sendOutcome() && started.remove(first)) {
      allowance.release(first);
    }
    return true;
  }

  /** Starts the next request, and returns whether it could. */
  boolean startNext() {
    PendingRequest next = waiting.peekFirst();
    if (next == null || startsInARow == MOST_STARTS_IN_A_ROW) {
      return false;
    } else if (!started.isEmpty() && next.isHeavy()) {
      return false; // It would take the room that those before it need to finish.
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

  /** Lets more requests start, and returns whether one may have been kept from it. */
  boolean endRow() {
    boolean wasFull = startsInARow == MOST_STARTS_IN_A_ROW;
    startsInARow = 0;
    return wasFull;
  }

  /** Tells the requests, as they start, to wait for nothing more. They are still answered. */
  void abandon() {
    isAbandoned = true;
    started.forEach(PendingRequest::abandon);
  }

  /** Keeps a request whose reply has no end from holding up other connections' large ones. */
  void releaseLarge() {
    started.forEach(allowance::releaseLarge);
  }

  void dropArriving() {
    isEnded = true;
    if (arriving != null && waiting.remove(arriving)) {
      allowance.release(arriving);
      arriving.forgetContent();
    }
    arriving = null;
    allowance.endArrival();
  }

  void dropWaiting() {
    dropArriving();
    waiting.forEach(allowance::release);
    waiting.clear();
  }

  /** Forgets every request, answered or not. */
  void dropAll() {
    dropWaiting();
    for (PendingRequest turn = started.poll(); turn != null; turn = started.poll()) {
      allowance.release(turn);
      turn.abandon();
    }
  }
}
