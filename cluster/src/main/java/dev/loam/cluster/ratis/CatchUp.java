package dev.loam.cluster.ratis;

/**
 * Tracks a follower that catches up from a snapshot, and then from the entries logged meanwhile.
 * The leader must keep those entries, or the follower would need one snapshot after another. But
 * keeping them delays erasure, so the leader stops once the follower stalls or falls further
 * behind.
 */
final class CatchUp {
  static final long STALL_NANOS = (RaftSettings.CHUNK_MILLIS + 2000) * 1_000_000;

  private static final long NONE = Long.MAX_VALUE;

  private volatile long neededAfterIndex = NONE;
  private long progressNanos;

  /**
   * The most chunks that any attempt has sent. A restarted transfer makes progress only beyond it.
   */
  private long mostChunks;

  private long matchIndex = -1;

  /** The entries are sent in rounds, each up to where the log ended when the round began. */
  private long roundEndIndex;

  private long roundEntries;

  CatchUp(long nowNanos) {
    progressNanos = nowNanos;
  }

  /** Records how many chunks of the snapshot at an index have been sent, or are about to be. */
  synchronized void sending(long snapshotIndex, long chunks, long nowNanos) {
    if (chunks > mostChunks) {
      mostChunks = chunks;
      progressNanos = nowNanos;
      neededAfterIndex = snapshotIndex;
      roundEndIndex = snapshotIndex;
      roundEntries = Long.MAX_VALUE;
    }
  }

  /** Records how far the follower's log and the leader's have got. */
  synchronized void observe(long followerIndex, long leaderIndex, long nowNanos) {
    if (followerIndex > matchIndex || followerIndex >= leaderIndex) {
      matchIndex = followerIndex;
      mostChunks = 0;
      progressNanos = nowNanos;
    }
    if (neededAfterIndex == NONE) {
      return;
    }
    boolean isGaining = true;
    if (followerIndex >= roundEndIndex) {
      long behind = leaderIndex - followerIndex;
      isGaining = behind > 0 && behind < roundEntries;
      roundEndIndex = leaderIndex;
      roundEntries = behind;
    }
    boolean goesOn = isGaining && isAdvancing(nowNanos);
    neededAfterIndex = goesOn ? Math.max(neededAfterIndex, followerIndex) : NONE;
  }

  /** Returns whether the follower has recently made progress, or was already up to date. */
  synchronized boolean isAdvancing(long nowNanos) {
    return nowNanos - progressNanos < STALL_NANOS;
  }

  /** Returns the index after which the follower needs the log, or {@link Long#MAX_VALUE}. */
  long neededAfterIndex() {
    return neededAfterIndex;
  }
}
