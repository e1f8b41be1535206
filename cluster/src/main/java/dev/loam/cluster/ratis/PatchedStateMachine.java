package dev.loam.cluster.ratis;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.proto.RaftProtos.StateMachineLogEntryProto;
import org.apache.ratis.protocol.Message;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.storage.RaftStorage;
import org.apache.ratis.statemachine.SnapshotInfo;
import org.apache.ratis.statemachine.StateMachineStorage;
import org.apache.ratis.statemachine.TransactionContext;
import org.apache.ratis.statemachine.impl.BaseStateMachine;
import org.apache.ratis.util.LifeCycle;
import org.jspecify.annotations.Nullable;

/**
 * The base of a state machine, which uses Ratis's callbacks to add missing syncs. It also reports
 * failures after which Ratis would leave a broken node running.
 */
public abstract class PatchedStateMachine extends BaseStateMachine {
  private static final CompletableFuture<Message> APPLIED =
      CompletableFuture.completedFuture(Message.EMPTY);

  private final Snapshots snapshots;
  private final Consumer<Throwable> onFailure;

  /** Ratis loads a snapshot only into a paused machine, but its own base class never pauses. */
  private volatile LifeCycle.State phase = LifeCycle.State.RUNNING;

  protected PatchedStateMachine(Snapshots snapshots, Consumer<Throwable> onFailure) {
    this.snapshots = snapshots;
    this.onFailure = onFailure;
  }

  /** Applies a committed entry, and advances the applied index. */
  protected abstract void apply(LogEntryProto entry);

  /** Replaces the state by the snapshot that has been received. */
  protected abstract void loadSnapshot() throws IOException;

  /** Tells Ratis that everything up to the published snapshot has been applied. */
  protected final void skipToSnapshot() {
    SnapshotInfo snapshot = snapshots.getLatestSnapshot();
    if (snapshot != null) {
      setLastAppliedTermIndex(snapshot.getTermIndex());
    }
  }

  @Override
  public final void initialize(RaftServer server, RaftGroupId group, RaftStorage storage)
      throws IOException {
    super.initialize(server, group, storage);
    snapshots.files().markStarted();
  }

  @Override
  public final StateMachineStorage getStateMachineStorage() {
    return snapshots;
  }

  @Override
  public final LifeCycle.State getLifeCycleState() {
    return phase;
  }

  /** Ratis calls this before each sync of its log. */
  @Override
  public final CompletableFuture<Void> flush(long logIndex) {
    try {
      snapshots.files().syncLogDirectory();
      return CompletableFuture.completedFuture(null);
    } catch (IOException e) {
      onFailure.accept(e);
      return CompletableFuture.failedFuture(e);
    }
  }

  @Override
  public final CompletableFuture<Message> applyTransaction(TransactionContext transaction) {
    try {
      apply(transaction.getLogEntry());
      return APPLIED;
    } catch (RuntimeException | Error e) {
      onFailure.accept(e);
      throw e;
    }
  }

  /** Ratis calls this when it has received a whole snapshot. */
  @Override
  public final void pause() {
    try {
      snapshots.syncReceivedFiles();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    phase = LifeCycle.State.PAUSED;
  }

  @Override
  public final void reinitialize() throws IOException {
    try {
      loadSnapshot();
    } catch (IOException | RuntimeException e) {
      onFailure.accept(e);
      throw e;
    }
    skipToSnapshot();
    phase = LifeCycle.State.RUNNING;
  }

  @Override
  public final void notifyLogFailed(Throwable cause, @Nullable LogEntryProto entry) {
    onFailure.accept(cause);
  }

  /** Keeps users' data out of Ratis's messages. */
  @Override
  public final String toStateMachineLogEntryString(StateMachineLogEntryProto entry) {
    return entry.getLogData().size() + " bytes";
  }
}
