package dev.loam.cluster.ratis;

/**
 * A follower's way back by a snapshot, and then by the entries that were logged meanwhile. The
 * leader must keep those, or the follower would need one snapshot after another. A follower that
 * gets no further, or no nearer, loses that claim, since it also puts erasure off.
 */
final class CatchUp {
  static final long STALL_NANOS = (RaftSettings.CHUNK_MILLIS + 2000) * 1_000_000;

  private static final long NONE = Long.MAX_VALUE;

  private volatile long neededAfterIndex = NONE;
  private long progressNanos;

  /** A transfer that breaks off starts again, and is progress only once it gets beyond this. */
  private long mostChunks;

  private long matchIndex = -1;

  /** The entries are sent in rounds, each up to where the log ended when the round began. */
  private long roundEndIndex;

  private long roundEntries;

  CatchUp(long nowNanos) {
    progressNanos = nowNanos;
  }

  /** Notes that so many chunks of the snapshot at an index have been, or are about to be, sent. */
  synchronized void sending(long snapshotIndex, long chunks, long nowNanos) {
    if (chunks > mostChunks) {
      mostChunks = chunks;
      progressNanos = nowNanos;
      neededAfterIndex = snapshotIndex;
      roundEndIndex = snapshotIndex;
      roundEntries = Long.MAX_VALUE;
    }
  }

  /** Notes how far the follower's log and the leader's have got. */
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

  /** Returns whether the follower's log or snapshot has grown of late, or had no reason to. */
  synchronized boolean isAdvancing(long nowNanos) {
    return nowNanos - progressNanos < STALL_NANOS;
  }

  /** Returns the index after which the follower needs the log, or {@link Long#MAX_VALUE}. */
  long neededAfterIndex() {
    return neededAfterIndex;
  }
}
