package dev.loam.server.net;

/** What one connection's requests hold, as the {@link Intake} counts it. It is for the loop. */
final class Allowance {
  private static final int MOST_QUEUED_BYTES = 256 << 10;

  /** The backlog is told in whole steps, so that ordinary requests touch nothing shared. */
  private static final int STEP_BYTES = 4 << 10;

  private final Intake intake;
  private long queuedBytes;
  private long arrivingBytes;
  private long toldBytes;
  private boolean isHeldBack;

  Allowance(Intake intake) {
    this.intake = intake;
  }

  /** Returns whether the request that is arriving waits for other large ones. */
  boolean isHeldBack() {
    return isHeldBack;
  }

  boolean mayRead() {
    return !isHeldBack
        && queuedBytes <= MOST_QUEUED_BYTES
        && (queuedBytes < STEP_BYTES || !intake.isCrowded());
  }

  /** Counts what a large request holds by now. If it is held back, it is told when to ask anew. */
  void countLarge(PendingRequest turn, Runnable askAgain) {
    long bytes = turn.weightBytes - turn.countedBytes;
    turn.countedBytes = turn.weightBytes;
    isHeldBack = !intake.take(turn, bytes, askAgain);
    if (!isHeldBack) {
      turn.grantedBytes = turn.weightBytes;
    }
  }

  /** Counts the part of a request that has arrived, and returns whether there is room for it. */
  boolean countArriving(long bytes) {
    arrivingBytes = Math.min(bytes, MOST_QUEUED_BYTES);
    return tell();
  }

  /** Counts a whole request until it is released, and returns whether there is room for it. */
  boolean countArrived(PendingRequest turn) {
    long ungrantedBytes = turn.weightBytes - turn.grantedBytes;
    turn.queuedBytes =
        turn.overheadBytes() + ungrantedBytes + Math.min(turn.grantedBytes, MOST_QUEUED_BYTES);
    queuedBytes += turn.queuedBytes;
    arrivingBytes = 0;
    isHeldBack = false;
    return tell() || (turn.grantedBytes > 0 && ungrantedBytes == 0);
  }

  /** Stops counting a request, which has been answered or never will be. */
  void release(PendingRequest turn) {
    releaseLarge(turn);
    queuedBytes -= turn.queuedBytes;
    turn.queuedBytes = 0;
    tell();
  }

  /** Gives back what a request has of the budgets for large requests and replies. */
  void releaseLarge(PendingRequest turn) {
    turn.releaseReply();
    if (turn.countedBytes > 0) {
      intake.release(turn, turn.countedBytes);
      turn.countedBytes = 0;
    }
  }

  /** Notes that no request is arriving any more. */
  void endArrival() {
    isHeldBack = false;
    countArriving(0);
  }

  private boolean tell() {
    long change = (queuedBytes + arrivingBytes) / STEP_BYTES * STEP_BYTES - toldBytes;
    toldBytes += change;
    return change == 0 || intake.addBacklog(change) || change < 0;
  }
}
