package dev.loam.cluster.replica;

import static java.util.Objects.requireNonNull;

import dev.loam.Settings;
import dev.loam.cluster.ratis.Followers;
import dev.loam.cluster.ratis.LogTrimmer;
import dev.loam.cluster.ratis.PatchedStateMachine;
import dev.loam.cluster.ratis.PeerCalls;
import dev.loam.cluster.ratis.Raft;
import dev.loam.cluster.ratis.RaftSettings;
import dev.loam.cluster.ratis.Snapshots;
import dev.loam.cluster.storage.NodeDirectory;
import dev.loam.internal.machine.RulesVersion;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.protocol.Message;
import org.apache.ratis.protocol.RaftClientRequest;
import org.apache.ratis.protocol.RaftGroupMemberId;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.protocol.exceptions.StateMachineException;
import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.statemachine.TransactionContext;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The state machine that Ratis drives: it stamps proposals on the leader, and applies entries. */
public final class Replica extends PatchedStateMachine {
  private static final Logger LOG = LoggerFactory.getLogger(Replica.class);

  private final ReplicaState state;
  private final Followers followers = new Followers();
  private final ProposalFilter filter;
  private final Raft raft;
  private final Proposer proposer;
  private final ReplicaMaintenance maintenance;
  private final DivergenceCheck divergenceCheck;
  private volatile @Nullable Function<ByteString, CompletableFuture<Message>> joinHandler;

  /**
   * Makes a replica, with its Ratis server.
   *
   * @param onFailure is told when the replica cannot go on
   */
  public Replica(
      NodeDirectory directory,
      List<RaftPeer> founders,
      Snapshots snapshots,
      RaftSettings raftSettings,
      PeerCalls calls,
      Settings settings,
      Consumer<Throwable> onFailure)
      throws IOException {
    super(snapshots, onFailure);
    this.state = new ReplicaState(snapshots);
    this.filter = new ProposalFilter(settings.clock());
    skipToSnapshot();
    this.raft = new Raft(raftSettings, directory, founders, snapshots, this, followers, calls);
    this.proposer = new Proposer(raft, state, raftSettings.requestTimeout(), onFailure);
    this.divergenceCheck = new DivergenceCheck(raft, state.checksums(), directory);
    this.maintenance =
        new ReplicaMaintenance(
            raft, state, snapshots, new LogTrimmer(raft, followers, snapshots), proposer, settings);
  }

  /** Starts the Ratis server. The handler answers other nodes' requests to join. */
  public void start(Function<ByteString, CompletableFuture<Message>> handler) throws IOException {
    joinHandler = handler;
    raft.start();
  }

  public ReplicaState state() {
    return state;
  }

  public Raft raft() {
    return raft;
  }

  public Followers followers() {
    return followers;
  }

  public Proposer proposer() {
    return proposer;
  }

  public ReplicaMaintenance maintenance() {
    return maintenance;
  }

  public DivergenceCheck divergenceCheck() {
    return divergenceCheck;
  }

  @Override
  public TransactionContext startTransaction(RaftClientRequest request) {
    Proposal proposal = Proposal.decode(request.getMessage().getContent());
    return TransactionContext.newBuilder()
        .setStateMachine(this)
        .setClientRequest(request)
        .setLogData(proposal.stamp(filter.now()))
        .setStateMachineContext(proposal)
        .build();
  }

  /** Ratis calls this under the lock that also guards its term, just before it appends. */
  @Override
  public TransactionContext preAppendTransaction(TransactionContext transaction)
      throws IOException {
    Proposal proposal = (Proposal) transaction.getStateMachineContext();
    if (proposal.isFromLaterRelease()) {
      throw new StateMachineException(
          ProposalFilter.UNKNOWN_RULES, /* leaderShouldStepDown= */ false);
    } else if (!filter.admits(proposal, raft.division().getInfo().getCurrentTerm())) {
      throw new StateMachineException(ProposalFilter.TOO_LATE, /* leaderShouldStepDown= */ false);
    }
    return transaction;
  }

  @Override
  protected void apply(LogEntryProto entry) {
    ByteString data = entry.getStateMachineLogEntry().getLogData();
    RulesVersion rules = Proposal.rulesOf(data);
    Proposal proposal = Proposal.in(data);
    long timeMillis = Proposal.timeOf(data);
    TermIndex position = TermIndex.valueOf(entry);
    followers.announceTo(proposal.node(), entry.getIndex());
    filter.observe(timeMillis);
    long revision = state.tree().revision();
    Payload outcomes = state.apply(position, proposal, timeMillis, rules);
    updateLastAppliedTermIndex(position);
    proposer.applied(proposal, outcomes);
    // An entry without commands is a barrier for reads, which only its proposer waits for.
    if (outcomes != null && outcomes.commandCount() > 0) {
      followers.announceCommit(entry.getIndex(), outcomes.commandCount() >= Proposer.BUSY_CALLERS);
    }
    if (state.tree().revision() != revision) {
      state.history().wakeFeeds(state.tree());
    }
    maintenance.afterEntry();
  }

  @Override
  public void notifyTermIndexUpdated(long term, long index) {
    super.notifyTermIndexUpdated(term, index);
    followers.announceCommit(index, false);
    state.pass(TermIndex.valueOf(term, index));
    proposer.wake();
  }

  @Override
  public CompletableFuture<Message> query(Message question) {
    ByteString content = question.getContent();
    return DivergenceCheck.isQuestion(content)
        ? CompletableFuture.completedFuture(Message.valueOf(divergenceCheck.answer(content)))
        : requireNonNull(joinHandler).apply(content);
  }

  @Override
  protected void loadSnapshot() throws IOException {
    proposer.skipping();
    maintenance.installReceived();
    LOG.info("caught up from a snapshot at revision {}", state.tree().revision());
    state.history().wakeFeeds();
    proposer.wake();
  }

  @Override
  public void notifyLeaderChanged(RaftGroupMemberId self, RaftPeerId leader) {
    LOG.info("{} leads the cluster", leader);
  }
}
