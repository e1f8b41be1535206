package dev.loam.server.net;

import dev.loam.internal.memory.MemoryBudget;

/**
 * Counts the requests in one connection's pipeline as small holdings of the {@link MemoryBudget},
 * and decides when backpressure stops its reading. Use it only on the event loop.
 */
final class RequestBacklog {
  /** A connection is read only while its pipeline costs no more than this. */
  private static final int PIPELINE_BYTES = 2 << 20;

  /** The budget is told in whole steps, so that ordinary requests take no shared lock. */
  private static final int STEP_BYTES = 32 << 10;

  private final MemoryBudget budget;

  /** The cost of all requests in the pipeline. */
  private long queuedBytes;

  /** The same without what large requests reserve for themselves. */
  private long countedBytes;

  private long arrivingBytes;
  private long reportedBytes;

  /** The large requests that wait for their reservations. */
  int waitingCount;

  RequestBacklog(MemoryBudget budget) {
    this.budget = budget;
  }

  boolean mayRead() {
    return waitingCount == 0
        && queuedBytes <= PIPELINE_BYTES
        && (queuedBytes < STEP_BYTES || !budget.isUnderPressure());
  }

  /** Counts the part of a request that has arrived, and returns whether there is room for it. */
  boolean countArriving(long bytes) {
    arrivingBytes = bytes;
    return report();
  }

  /** Counts a whole request until it is removed, and returns whether there is room for it. */
  boolean add(PendingRequest request) {
    long overheadBytes = (long) PendingRequest.COPIES * request.overheadBytes();
    request.queuedBytes = overheadBytes + request.costBytes;
    request.countedBytes =
        overheadBytes + (request.isLarge() ? request.unreservedBytes() : request.costBytes);
    queuedBytes += request.queuedBytes;
    countedBytes += request.countedBytes;
    return countArriving(0) || (request.isLarge() && !request.isWaitingForMemory);
  }

  void remove(PendingRequest request) {
    queuedBytes -= request.queuedBytes;
    countedBytes -= request.countedBytes;
    request.queuedBytes = 0;
    request.countedBytes = 0;
    report();
  }

  private boolean report() {
    long change = (countedBytes + arrivingBytes) / STEP_BYTES * STEP_BYTES - reportedBytes;
    reportedBytes += change;
    boolean fits = change == 0 || budget.addSmall(change);
    return change <= 0 || (fits && (waitingCount == 0 || budget.admitsWaiter()));
  }
}
