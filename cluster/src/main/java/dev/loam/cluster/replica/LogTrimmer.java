package dev.loam.cluster.replica;

import dev.loam.cluster.ratis.Followers;
import dev.loam.cluster.ratis.Raft;
import dev.loam.cluster.ratis.RaftSettings;
import dev.loam.cluster.records.ClusterCommands;
import dev.loam.cluster.storage.LogFiles;
import dev.loam.cluster.storage.Snapshots;
import java.io.IOException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.LongStream;

/** Deletes the part of Raft's log that a checkpoint has replaced. */
final class LogTrimmer {
  /**
   * The segments kept behind a checkpoint, so that a follower needs no snapshot after a short
   * outage.
   */
  private static final int KEPT_SEGMENTS = 6;

  private static final long POLL_NANOS = 10_000_000;

  private final Raft raft;
  private final Followers followers;
  private final LogFiles files;
  private final Snapshots snapshots;
  private final Proposer proposer;

  LogTrimmer(
      Raft raft, Followers followers, LogFiles files, Snapshots snapshots, Proposer proposer) {
    this.raft = raft;
    this.followers = followers;
    this.files = files;
    this.snapshots = snapshots;
    this.proposer = proposer;
  }

  /** Deletes old segments, as far as the checkpoint at this index allows. */
  void trim(long checkpointIndex) throws IOException {
    long[] ends = files.closedSegmentEnds();
    if (ends.length > KEPT_SEGMENTS) {
      long neededAfter = Math.min(checkpointIndex, neededAfterIndex());
      purge(Math.min(neededAfter, ends[ends.length - KEPT_SEGMENTS - 1]));
    }
  }

  /** Returns the index after which followers that are catching up from a snapshot need the log. */
  long neededAfterIndex() {
    return Math.min(snapshots.oldestPinnedIndex(), followers.neededAfterIndex());
  }

  boolean isFollowerCatchingUp() {
    return followers.neededAfterIndex() != Long.MAX_VALUE;
  }

  void requireNoFollowerCatchingUp() throws IOException {
    if (isFollowerCatchingUp()) {
      throw new IOException(
          "a follower that is catching up needs the log; this node goes on by itself after that");
    }
  }

  /** Fills the log until no open segment holds the entry at this index. */
  void closeSegmentOf(long index) throws IOException {
    while (raft.division().getRaftLog().getStartIndex() <= index
        && LongStream.of(files.closedSegmentEnds()).noneMatch(end -> end >= index)) {
      proposer.write(new ClusterCommands.Pad(RaftSettings.PAYLOAD_BYTES / 2));
    }
    // Another node's entries may have closed it, and a checkpoint must get past those as well.
    proposer.read();
  }

  /** Deletes every closed segment up to a checkpoint, and fails unless a given entry goes too. */
  void trimAll(long checkpointIndex, long unwantedIndex) throws IOException {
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

  /** Adds an entry. That advances the log's clock, by which an abandoned payload's parts expire. */
  void awaitNextEntry() {
    LockSupport.parkNanos(POLL_NANOS);
    proposer.read();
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
