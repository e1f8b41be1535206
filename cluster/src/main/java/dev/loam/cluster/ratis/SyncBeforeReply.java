package dev.loam.cluster.ratis;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.locks.Lock;
import org.apache.ratis.proto.RaftProtos.AppendEntriesReplyProto;
import org.apache.ratis.proto.RaftProtos.AppendEntriesRequestProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotReplyProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotRequestProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotRequestProto.SnapshotChunkProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotResult;
import org.apache.ratis.proto.RaftProtos.ReadIndexReplyProto;
import org.apache.ratis.proto.RaftProtos.ReadIndexRequestProto;
import org.apache.ratis.proto.RaftProtos.RequestVoteReplyProto;
import org.apache.ratis.proto.RaftProtos.RequestVoteRequestProto;
import org.apache.ratis.proto.RaftProtos.StartLeaderElectionReplyProto;
import org.apache.ratis.proto.RaftProtos.StartLeaderElectionRequestProto;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.protocol.RaftServerAsynchronousProtocol;
import org.apache.ratis.server.protocol.RaftServerProtocol;
import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.server.raftlog.RaftLog;
import org.apache.ratis.statemachine.StateMachine;
import org.apache.ratis.util.LifeCycle;

/**
 * Intercepts the peers' calls to Ratis, and holds each reply until what it acknowledges is durable.
 *
 * <p>Ratis acknowledges a repeated append at once if its entries are merely queued for writing. So
 * the reply to an append waits for all earlier appends, and is sent only if the log has then synced
 * the last entry of the request, in the same term.
 */
final class SyncBeforeReply implements RaftServerProtocol, RaftServerAsynchronousProtocol {
  private static final int CHUNKS_BETWEEN_SYNCS = 8;

  private final RaftServer server;
  private final PatchedTransport.Parts parts;
  private final List<CompletableFuture<?>> unfinished = new ArrayList<>();
  private volatile long syncedTerm = -1;
  private String transfer = "";

  private SyncBeforeReply(RaftServer server, PatchedTransport.Parts parts) {
    this.server = server;
    this.parts = parts;
  }

  static RaftServer around(RaftServer server, PatchedTransport.Parts parts) {
    return Interception.of(RaftServer.class, server, new SyncBeforeReply(server, parts));
  }

  @Override
  public AppendEntriesReplyProto appendEntries(AppendEntriesRequestProto request) {
    throw new UnsupportedOperationException("only appendEntriesAsync waits for the sync");
  }

  @Override
  public CompletableFuture<ReadIndexReplyProto> readIndexAsync(ReadIndexRequestProto request) {
    throw new UnsupportedOperationException("Ratis's own reads can be stale");
  }

  /** The election's term is synced by {@link SyncBeforeVoteRequest}. */
  @Override
  public StartLeaderElectionReplyProto startLeaderElection(StartLeaderElectionRequestProto request)
      throws IOException {
    return server.startLeaderElection(request);
  }

  @Override
  public CompletableFuture<AppendEntriesReplyProto> appendEntriesAsync(
      AppendEntriesRequestProto request) throws IOException {
    parts.requireAccepted();
    RaftServer.Division division = server.getDivision(parts.group());
    if (!division.getInfo().isAlive()) {
      // Ratis would refuse too, and log that as an error.
      throw new IOException("the node is stopping");
    }
    // The server would only pass the call to the division on another thread, and wait for it.
    RaftServerAsynchronousProtocol follower = (RaftServerAsynchronousProtocol) division;
    if (request.getEntriesCount() == 0) {
      return follower.appendEntriesAsync(request).thenApply(this::withSyncedTerm);
    }
    TermIndex last = TermIndex.valueOf(request.getEntries(request.getEntriesCount() - 1));
    CompletableFuture<AppendEntriesReplyProto> reply;
    CompletableFuture<?> earlier;
    synchronized (this) {
      reply = follower.appendEntriesAsync(request);
      unfinished.removeIf(CompletableFuture::isDone);
      // An earlier append may have failed. That does not matter, since the log is checked below.
      earlier =
          CompletableFuture.allOf(unfinished.toArray(CompletableFuture<?>[]::new))
              .exceptionally(failure -> null);
      unfinished.add(reply);
    }
    return reply.thenCombine(
        earlier, (result, ignored) -> checked(result, last, division.getRaftLog()));
  }

  private AppendEntriesReplyProto checked(
      AppendEntriesReplyProto reply, TermIndex last, RaftLog log) {
    boolean isSynced =
        last.getIndex() <= log.getFlushIndex() && last.equals(log.getTermIndex(last.getIndex()));
    if (reply.getResult() == AppendEntriesReplyProto.AppendResult.SUCCESS && !isSynced) {
      throw new CompletionException(new IOException(last + " is not on disk; send it again"));
    }
    return withSyncedTerm(reply);
  }

  private AppendEntriesReplyProto withSyncedTerm(AppendEntriesReplyProto reply) {
    // The reply carries the term from before the call, so only the server shows a new term.
    try {
      long term = server.getDivision(parts.group()).getInfo().getCurrentTerm();
      if (term != syncedTerm) {
        parts.syncLogDirectory();
        syncedTerm = reply.getTerm();
      }
    } catch (IOException e) {
      throw new CompletionException(e);
    }
    return reply;
  }

  @Override
  public RequestVoteReplyProto requestVote(RequestVoteRequestProto request) throws IOException {
    parts.requireAccepted();
    RequestVoteReplyProto reply = server.requestVote(request);
    parts.syncLogDirectory();
    return reply;
  }

  @Override
  public synchronized InstallSnapshotReplyProto installSnapshot(InstallSnapshotRequestProto request)
      throws IOException {
    parts.requireAccepted();
    StateMachine machine = server.getDivision(parts.group()).getStateMachine();
    if (machine.getLifeCycleState() == LifeCycle.State.PAUSED) {
      throw new IOException("the previous snapshot is still being loaded");
    }
    SnapshotChunkProto chunk = request.getSnapshotChunk();
    if (chunk.getRequestIndex() > 0 && !chunk.getRequestId().equals(transfer)) {
      // Ratis looks only at the chunks' numbers, and would install a snapshot that lacks files.
      throw new IOException("another transfer of a snapshot has taken this one's place");
    }
    InstallSnapshotReplyProto reply;
    Lock purgeLock = parts.snapshots().purgeLock();
    purgeLock.lock();
    try {
      reply = server.installSnapshot(request);
    } finally {
      purgeLock.unlock();
    }
    InstallSnapshotResult result = reply.getResult();
    if (chunk.getRequestIndex() == 0
        && (result == InstallSnapshotResult.SUCCESS
            || result == InstallSnapshotResult.ALREADY_INSTALLED)) {
      transfer = chunk.getRequestId();
      parts.snapshots().deleteTransfersExcept(transfer);
    }
    if (result == InstallSnapshotResult.SUCCESS) {
      sync(chunk);
    }
    return reply;
  }

  private void sync(SnapshotChunkProto stored) throws IOException {
    if (stored.getDone()) {
      parts.snapshots().syncReceivedName();
      parts.syncLogDirectory();
      // Ratis has discarded the writes that were queued, and would never finish their calls.
      IOException discarded = new IOException("a snapshot has replaced the log");
      unfinished.forEach(append -> append.completeExceptionally(discarded));
    } else if ((stored.getRequestIndex() + 1) % CHUNKS_BETWEEN_SYNCS == 0) {
      parts.snapshots().syncReceivedFiles();
    }
  }
}
