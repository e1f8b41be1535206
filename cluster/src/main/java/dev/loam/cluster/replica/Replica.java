package dev.loam.cluster.replica;

import dev.loam.Settings;
import dev.loam.cluster.ratis.Followers;
import dev.loam.cluster.ratis.PeerCalls;
import dev.loam.cluster.ratis.Raft;
import dev.loam.cluster.ratis.RaftSettings;
import dev.loam.cluster.storage.LogFiles;
import dev.loam.cluster.storage.NodeDirectory;
import dev.loam.cluster.storage.Snapshots;
import dev.loam.internal.machine.RulesVersion;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.proto.RaftProtos.StateMachineLogEntryProto;
import org.apache.ratis.protocol.Message;
import org.apache.ratis.protocol.RaftClientRequest;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.protocol.RaftGroupMemberId;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.protocol.exceptions.StateMachineException;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.server.storage.RaftStorage;
import org.apache.ratis.statemachine.SnapshotInfo;
import org.apache.ratis.statemachine.StateMachineStorage;
import org.apache.ratis.statemachine.TransactionContext;
import org.apache.ratis.statemachine.impl.BaseStateMachine;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.apache.ratis.util.LifeCycle;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The state machine that Ratis drives. */
public final class Replica extends BaseStateMachine {
  private static final Logger LOG = LoggerFactory.getLogger(Replica.class);
  private static final CompletableFuture<Message> APPLIED =
      CompletableFuture.completedFuture(Message.EMPTY);

  private final NodeDirectory directory;
  private final Snapshots snapshots;
  private final LogFiles logFiles;
  private final ReplicaState state;
  private final Followers followers = new Followers();
  private final ProposalFilter filter;
  private final Consumer<Throwable> onFailure;
  private final Raft raft;
  private final Proposer proposer;
  private final ReplicaMaintenance maintenance;
  private final JoinHandler joinHandler;
  private final DivergenceCheck divergenceCheck;
  private volatile LifeCycle.State phase = LifeCycle.State.RUNNING;

  /**
   * Makes a replica, with its Ratis server.
   *
   * @param onFailure is told when the replica cannot go on
   */
  public Replica(
      NodeDirectory directory,
      Snapshots snapshots,
      RaftSettings raftSettings,
      PeerCalls calls,
      Settings settings,
      Consumer<Throwable> onFailure)
      throws IOException {
    this.directory = directory;
    this.snapshots = snapshots;
    this.logFiles = new LogFiles(directory);
    this.state = new ReplicaState(snapshots);
    this.filter = new ProposalFilter(settings.clock());
    this.onFailure = onFailure;
    noteCheckpoint();
    this.raft = new Raft(raftSettings, directory, snapshots, this, followers, calls);
    this.proposer = new Proposer(raft, state, raftSettings.requestTimeout(), onFailure);
    this.joinHandler = new JoinHandler(directory, state, raft, proposer);
    this.divergenceCheck = new DivergenceCheck(raft, state.checksums(), directory);
    this.maintenance =
        new ReplicaMaintenance(
            state,
            snapshots,
            new LogTrimmer(raft, followers, logFiles, snapshots, proposer),
            settings);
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

  private void noteCheckpoint() {
    SnapshotInfo snapshot = snapshots.getLatestSnapshot();
    if (snapshot != null) {
      setLastAppliedTermIndex(snapshot.getTermIndex());
    }
  }

  @Override
  public void initialize(RaftServer server, RaftGroupId group, RaftStorage storage)
      throws IOException {
    super.initialize(server, group, storage);
    directory.markStarted();
  }

  @Override
  public StateMachineStorage getStateMachineStorage() {
    return snapshots;
  }

  @Override
  public LifeCycle.State getLifeCycleState() {
    return phase;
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

  /** Ratis calls this before each sync of its log. */
  @Override
  public CompletableFuture<Void> flush(long logIndex) {
    try {
      logFiles.syncLogDirectory();
      return CompletableFuture.completedFuture(null);
    } catch (IOException e) {
      onFailure.accept(e);
      return CompletableFuture.failedFuture(e);
    }
  }

  @Override
  public CompletableFuture<Message> applyTransaction(TransactionContext transaction) {
    try {
      apply(transaction.getLogEntry());
      return APPLIED;
    } catch (RuntimeException | Error e) {
      onFailure.accept(e);
      throw e;
    }
  }

  private void apply(LogEntryProto entry) {
    ByteString data = entry.getStateMachineLogEntry().getLogData();
    RulesVersion rules = Proposal.rulesOf(data);
    Proposal proposal = Proposal.in(data);
    long timeMillis = Proposal.timeOf(data);
    TermIndex position = TermIndex.valueOf(entry);
    followers.announceCommit(entry.getIndex(), proposal.node());
    filter.observe(timeMillis);
    long revision = state.tree().revision();
    Payload outcomes = state.apply(position, proposal, timeMillis, rules);
    updateLastAppliedTermIndex(position);
    proposer.applied(proposal, outcomes);
    if (state.tree().revision() != revision) {
      state.history().wakeFeeds(state.tree());
    }
    maintenance.afterEntry();
  }

  @Override
  public void notifyTermIndexUpdated(long term, long index) {
    super.notifyTermIndexUpdated(term, index);
    followers.announceCommit(index, "");
    state.pass(TermIndex.valueOf(term, index));
    proposer.wake();
  }

  @Override
  public CompletableFuture<Message> query(Message question) {
    ByteString content = question.getContent();
    return DivergenceCheck.isQuestion(content)
        ? CompletableFuture.completedFuture(Message.valueOf(divergenceCheck.answer(content)))
        : joinHandler.answer(JoinRequest.in(content));
  }

  /** Ratis calls this when a whole snapshot has arrived. */
  @Override
  public void pause() {
    try {
      snapshots.syncReceivedFiles();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    phase = LifeCycle.State.PAUSED;
  }

  @Override
  public void reinitialize() throws IOException {
    try {
      proposer.skipping();
      maintenance.installReceived();
    } catch (IOException | RuntimeException e) {
      onFailure.accept(e);
      throw e;
    }
    noteCheckpoint();
    phase = LifeCycle.State.RUNNING;
    LOG.info("caught up from a snapshot at revision {}", state.tree().revision());
    state.history().wakeFeeds();
    proposer.wake();
  }

  @Override
  public void notifyLeaderChanged(RaftGroupMemberId self, RaftPeerId leader) {
    LOG.info("{} leads the cluster", leader);
  }

  @Override
  public void notifyLogFailed(Throwable cause, @Nullable LogEntryProto entry) {
    onFailure.accept(cause);
  }

  /** Keeps users' data out of Ratis's messages. */
  @Override
  public String toStateMachineLogEntryString(StateMachineLogEntryProto entry) {
    return entry.getLogData().size() + " bytes";
  }
}
