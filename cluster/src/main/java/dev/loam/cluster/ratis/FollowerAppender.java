package dev.loam.cluster.ratis;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongConsumer;
import org.apache.ratis.grpc.server.GrpcLogAppender;
import org.apache.ratis.grpc.server.GrpcServicesImpl;
import org.apache.ratis.proto.RaftProtos.AppendEntriesRequestProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotRequestProto;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.leader.FollowerInfo;
import org.apache.ratis.server.leader.LeaderState;
import org.apache.ratis.server.raftlog.RaftLogIOException;
import org.apache.ratis.statemachine.SnapshotInfo;
import org.jspecify.annotations.Nullable;

/** The leader's thread for one follower. While it sends a snapshot, it keeps the files pinned. */
final class FollowerAppender extends GrpcLogAppender {
  private final PatchedTransport.Parts parts;
  private final String pinName = UUID.randomUUID().toString();
  private final LatchedSignal signal = new LatchedSignal();
  private final CatchUp catchUp = new CatchUp(System.nanoTime());
  private final AtomicLong commitToAnnounce = new AtomicLong(-1);
  private volatile long announcedCommit = -1;
  private volatile boolean hasPinned;
  private boolean hadNothingToSend;

  FollowerAppender(
      RaftServer.Division division,
      LeaderState leader,
      FollowerInfo follower,
      PatchedTransport.Parts parts) {
    super(division, leader, follower);
    this.parts = parts;
  }

  @Override
  public void run() throws IOException {
    parts.followers().add(this);
    try {
      super.run();
    } finally {
      parts.followers().remove(this);
      unpinSnapshot();
    }
  }

  @Override
  public GrpcServicesImpl getServerRpc() {
    return (GrpcServicesImpl) Interception.originalOf(getServer().getRaftServer().getServerRpc());
  }

  @Override
  public Iterable<InstallSnapshotRequestProto> newInstallSnapshotRequests(
      String requestId, SnapshotInfo snapshot) {
    Iterable<InstallSnapshotRequestProto> all =
        super.newInstallSnapshotRequests(requestId, snapshot);
    LongConsumer onChunk = count -> catchUp.sending(snapshot.getIndex(), count, System.nanoTime());
    return () -> new SnapshotChunks(all.iterator(), getFollower(), onChunk);
  }

  /** Returns the follower's progress in catching up, as of now. */
  CatchUp catchUp() {
    long committedIndex = getRaftLog().getLastCommittedIndex();
    catchUp.observe(getFollower().getMatchIndex(), committedIndex, System.nanoTime());
    return catchUp;
  }

  /** Returns whether the follower can be reached, and is not stuck. */
  boolean isAdvancing() {
    return getFollower().getErrorState().getErrorCountToDelay() == 0
        && getFollower().getLastRpcResponseTime().elapsedTimeMs() < RaftSettings.CHUNK_MILLIS
        && catchUp().isAdvancing(System.nanoTime());
  }

  /** Ratis calls this before each append, so the next call also marks the end of a transfer. */
  @Override
  public @Nullable SnapshotInfo shouldInstallSnapshot() {
    try {
      unpinSnapshot();
      if (isUnresponsive() || super.shouldInstallSnapshot() == null) {
        return null;
      }
      hasPinned = true;
      forgetErrors();
      return parts.snapshots().pin(pinName);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * Ratis counts a late report of an inconsistent log as an error, which must not end a transfer.
   */
  @Override
  protected long getNextIndexForInconsistency(long requestFirstIndex, long replyNextIndex) {
    if (hasPinned) {
      forgetErrors();
    }
    return super.getNextIndexForInconsistency(requestFirstIndex, replyNextIndex);
  }

  private void forgetErrors() {
    getFollower().getErrorState().updateErrorCount(false);
  }

  @Override
  public AppendEntriesRequestProto newAppendEntriesRequest(long callId, boolean heartbeat)
      throws RaftLogIOException {
    AppendEntriesRequestProto request =
        super.newAppendEntriesRequest(callId, heartbeat || isUnresponsive());
    hadNothingToSend = request == null;
    if (request != null && request.getEntriesCount() > 0) {
      long last = request.getEntries(request.getEntriesCount() - 1).getIndex();
      announcedCommit = Math.min(request.getLeaderCommit(), last);
    }
    return request;
  }

  /** Makes sure that the follower hears of a commit soon, from an append or else a heartbeat. */
  void announceCommit(long commitIndex) {
    if (commitToAnnounce.accumulateAndGet(commitIndex, Math::max) > announcedCommit) {
      notifyLogAppender();
    }
  }

  /** Sends a heartbeat to announce a commit, unless an append is about to announce it anyway. */
  private void sendCommitNotice() {
    long wantedCommit = commitToAnnounce.get();
    if (wantedCommit > announcedCommit && !hasPendingDataRequests() && !super.hasAppendEntries()) {
      announcedCommit = wantedCommit;
      triggerHeartbeat();
    }
  }

  @Override
  public LatchedSignal getEventAwaitForSignal() {
    return signal;
  }

  /** With no gap between sends, Ratis would spin when it wants to send and cannot. */
  @Override
  public long getWaitTimeMs() {
    sendCommitNotice();
    return Math.max(hadNothingToSend ? 1 : 0, super.getWaitTimeMs());
  }

  /**
   * An unresponsive follower gets only heartbeats, since reading old data for it would be wasted.
   */
  private boolean isUnresponsive() {
    return getFollower().getLastRpcResponseTime().elapsedTimeMs()
        > 2L * getServer().properties().maxRpcTimeoutMs();
  }

  @Override
  public boolean hasAppendEntries() {
    return !isUnresponsive() && super.hasAppendEntries();
  }

  private void unpinSnapshot() throws IOException {
    if (hasPinned) {
      hasPinned = false;
      parts.snapshots().unpin(pinName);
    }
  }
}
