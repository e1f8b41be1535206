package dev.loam.cluster.ratis;

import java.io.IOException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntConsumer;
import java.util.stream.LongStream;

/** Deletes the part of Raft's log that a checkpoint has replaced. */
public final class LogTrimmer {
  /**
   * The segments kept behind a checkpoint, so that a follower needs no snapshot after a short
   * outage.
   */
  private static final int KEPT_SEGMENTS = 6;

  private static final long POLL_NANOS = 10_000_000;

  private final Raft raft;
  private final Followers followers;
  private final RatisDirectory files;
  private final Snapshots snapshots;

  public LogTrimmer(Raft raft, Followers followers, Snapshots snapshots) {
    this.raft = raft;
    this.followers = followers;
    this.files = snapshots.files();
    this.snapshots = snapshots;
  }

  /** Deletes old segments, as far as the checkpoint at this index allows. */
  public void trim(long checkpointIndex) throws IOException {
    long[] ends = files.closedSegmentEnds();
    if (ends.length > KEPT_SEGMENTS) {
      long neededAfter = Math.min(checkpointIndex, neededAfterIndex());
      purge(Math.min(neededAfter, ends[ends.length - KEPT_SEGMENTS - 1]));
    }
  }

  /** Returns the index after which followers that are catching up from a snapshot need the log. */
  public long neededAfterIndex() {
    return Math.min(snapshots.oldestPinnedIndex(), followers.neededAfterIndex());
  }

  public boolean isFollowerCatchingUp() {
    return followers.neededAfterIndex() != Long.MAX_VALUE;
  }

  public void requireNoFollowerCatchingUp() throws IOException {
    if (isFollowerCatchingUp()) {
      throw new IOException(
          "a follower that is catching up needs the log; this node goes on by itself after that");
    }
  }

  /**
   * Pads the log until no open segment holds the entry at an index. Ratis purges only closed
   * segments, and cannot be told to close one.
   *
   * @param pad appends an entry with so many bytes of padding
   */
  public void closeSegmentOf(long index, IntConsumer pad) throws IOException {
    while (raft.division().getRaftLog().getStartIndex() <= index
        && LongStream.of(files.closedSegmentEnds()).noneMatch(end -> end >= index)) {
      pad.accept(RaftSettings.PAYLOAD_BYTES / 2);
    }
  }

  /** Deletes every closed segment up to a checkpoint, and fails unless a given entry goes too. */
  public void trimAll(long checkpointIndex, long unwantedIndex) throws IOException {
    // A follower that is a little behind should not need a whole snapshot for that.
    while (followers.isAwaited(checkpointIndex) && !isFollowerCatchingUp()) {
      LockSupport.parkNanos(POLL_NANOS);
    }
    requireNoFollowerCatchingUp();
    purge(checkpointIndex);
    files.syncLogDirectory();
    if (raft.division().getRaftLog().getTermIndex(unwantedIndex) != null) {
      throw new IOException("the log still holds entries that must be erased");
    }
  }

  private void purge(long index) throws IOException {
    Lock purgeLock = snapshots.purgeLock();
    purgeLock.lock();
    try {
      raft.division().getRaftLog().purge(index).get(1, TimeUnit.MINUTES);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IOException("interrupted while the log was trimmed", e);
    } catch (ExecutionException | TimeoutException e) {
      throw new IOException("cannot trim the log: " + e, e);
    } finally {
      purgeLock.unlock();
    }
  }
}
