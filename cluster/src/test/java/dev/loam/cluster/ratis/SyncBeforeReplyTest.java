package dev.loam.cluster.ratis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.loam.cluster.storage.Identity;
import dev.loam.cluster.storage.NodeDirectory;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.Lock;
import org.apache.ratis.proto.RaftProtos.AppendEntriesReplyProto;
import org.apache.ratis.proto.RaftProtos.AppendEntriesReplyProto.AppendResult;
import org.apache.ratis.proto.RaftProtos.AppendEntriesRequestProto;
import org.apache.ratis.proto.RaftProtos.FileChunkProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotRequestProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotRequestProto.SnapshotChunkProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotResult;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.proto.RaftProtos.RaftRpcRequestProto;
import org.apache.ratis.proto.RaftProtos.RequestVoteRequestProto;
import org.apache.ratis.proto.RaftProtos.StateMachineLogEntryProto;
import org.apache.ratis.protocol.ClientId;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.statemachine.StateMachine;
import org.apache.ratis.statemachine.impl.BaseStateMachine;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.apache.ratis.util.LifeCycle;
import org.apache.ratis.util.ProtoUtils;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** A lone follower whose syncs can be stalled, fed appends as a leader's new streams would. */
class SyncBeforeReplyTest {
  private static final Duration LONG_ENOUGH_FOR_AN_EARLY_REPLY = Duration.ofMillis(200);

  private final RaftGroupId group = RaftGroupId.randomId();
  private volatile CompletableFuture<Void> sync = CompletableFuture.completedFuture(null);
  private volatile CompletableFuture<Void> mayClose = CompletableFuture.completedFuture(null);
  private NodeDirectory directory;
  private Snapshots snapshots;
  private PeerCalls calls;
  private Raft raft;
  private RaftServer bare;
  private RaftServer patched;

  @BeforeEach
  void startFollower(@TempDir Path store) throws IOException {
    NodeDirectory.create(store, Identity.fresh("follower", group.getUuid(), ""));
    directory = NodeDirectory.open(store);
    directory.knownFounders().markAccepted();
    RaftSettings settings =
        new RaftSettings(
            new InetSocketAddress(InetAddress.getLoopbackAddress(), 0),
            Duration.ofMinutes(1),
            null);
    snapshots = new Snapshots(directory);
    StateMachine stalling =
        new BaseStateMachine() {
          @Override
          public CompletableFuture<Void> flush(long index) {
            return sync;
          }

          @Override
          public void close() {
            mayClose.join();
          }
        };
    calls = new PeerCalls(settings);
    raft = new Raft(settings, directory, List.of(), snapshots, stalling, new Followers(), calls);
    raft.start();
    bare = raft.division().getRaftServer();
    patched =
        SyncBeforeReply.around(
            bare,
            new PatchedTransport.Parts(
                group, snapshots, new Followers(), directory.knownFounders()));
    patched.appendEntriesAsync(append(1, 0, 0)).join();
    sync = new CompletableFuture<>();
  }

  @AfterEach
  void stop() throws IOException {
    sync.complete(null);
    raft.close();
    calls.close();
    directory.close();
  }

  private AppendEntriesRequestProto append(long term, long first, long last) {
    AppendEntriesRequestProto.Builder request =
        AppendEntriesRequestProto.newBuilder()
            .setServerRequest(
                RaftRpcRequestProto.newBuilder()
                    .setRequestorId(ByteString.copyFromUtf8("leader" + term))
                    .setReplyId(ByteString.copyFromUtf8("follower"))
                    .setRaftGroupId(ProtoUtils.toRaftGroupIdProtoBuilder(group)))
            .setLeaderTerm(term)
            .setLeaderCommit(-1)
            .setInitializing(true);
    if (first > 0) {
      request.setPreviousLog(TermIndex.valueOf(1, first - 1).toProto());
    }
    for (long index = first; index <= last; index++) {
      StateMachineLogEntryProto.Builder data =
          StateMachineLogEntryProto.newBuilder()
              .setLogData(ByteString.copyFromUtf8("x"))
              .setClientId(ClientId.randomId().toByteString());
      request.addEntries(
          LogEntryProto.newBuilder().setTerm(term).setIndex(index).setStateMachineLogEntry(data));
    }
    return request.build();
  }

  /** Returns the start of a file, as some chunk of a transfer. */
  private InstallSnapshotRequestProto chunk(String transfer, int index) {
    return InstallSnapshotRequestProto.newBuilder()
        .setServerRequest(append(1, 0, 0).getServerRequest())
        .setLeaderTerm(1)
        .setSnapshotChunk(
            SnapshotChunkProto.newBuilder()
                .setRequestId(transfer)
                .setRequestIndex(index)
                .setTermIndex(TermIndex.valueOf(1, 100).toProto())
                .addFileChunks(
                    FileChunkProto.newBuilder()
                        .setFilename("sm/loan/run-" + index)
                        .setData(ByteString.copyFromUtf8("x"))))
        .build();
  }

  private void assertHeldUntilTheSync(CompletableFuture<AppendEntriesReplyProto> reply) {
    assertThat(reply.copy()).failsWithin(LONG_ENOUGH_FOR_AN_EARLY_REPLY);
    assertThat(reply).isNotDone();
    sync.complete(null);
    assertThat(reply.join().getResult()).isEqualTo(AppendResult.SUCCESS);
  }

  @Test
  void ratisAloneConfirmsARepeatedAppendBeforeItsSync() throws IOException {
    CompletableFuture<AppendEntriesReplyProto> first = bare.appendEntriesAsync(append(1, 1, 1));

    assertThat(bare.appendEntriesAsync(append(1, 1, 1)).join().getMatchIndex()).isEqualTo(1);
    assertThat(raft.division().getRaftLog().getFlushIndex()).isZero();
    assertThat(first).isNotDone();
  }

  @Test
  @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void aServerThatHangsAsItStopsIsLeftBehind() throws IOException {
    mayClose = new CompletableFuture<>();

    raft.closeWithin(Duration.ofMillis(100));

    assertThat(bare.getLifeCycleState()).isNotEqualTo(LifeCycle.State.CLOSED);
    mayClose.complete(null);
    Awaitility.await()
        .atMost(Duration.ofSeconds(50))
        .until(() -> bare.getLifeCycleState() == LifeCycle.State.CLOSED);
  }

  @Test
  void ratisAloneMixesTheChunksOfTwoTransfers() throws IOException {
    bare.installSnapshot(chunk("a", 0));

    assertThat(bare.installSnapshot(chunk("b", 1)).getResult())
        .isEqualTo(InstallSnapshotResult.SUCCESS);
  }

  @Test
  void aTransferCannotGoOnOnceAnotherHasBegun() throws IOException {
    patched.installSnapshot(chunk("a", 0));
    patched.installSnapshot(chunk("b", 0));

    assertThatThrownBy(() -> patched.installSnapshot(chunk("a", 1)))
        .hasMessageContaining("another transfer");
    assertThat(patched.installSnapshot(chunk("b", 1)).getResult())
        .isEqualTo(InstallSnapshotResult.SUCCESS);
  }

  @Test
  void aSnapshotWaitsForAPurge() throws Exception {
    FutureTask<?> install = new FutureTask<>(() -> patched.installSnapshot(chunk("a", 0)));
    Lock purgeLock = snapshots.purgeLock();
    purgeLock.lock();
    try {
      new Thread(install).start();
      assertThat(install)
          .failsWithin(LONG_ENOUGH_FOR_AN_EARLY_REPLY)
          .withThrowableOfType(TimeoutException.class);
    } finally {
      purgeLock.unlock();
    }
    assertThat(install.get()).isNotNull();
  }

  @Test
  void aRepeatedAppendWaitsForTheSync() throws IOException {
    CompletableFuture<AppendEntriesReplyProto> first = patched.appendEntriesAsync(append(1, 1, 1));

    assertHeldUntilTheSync(patched.appendEntriesAsync(append(1, 1, 1)));
    assertThat(first.join().getMatchIndex()).isEqualTo(1);
  }

  @Test
  void aLongerRepeatIsStoredWhole() throws IOException {
    CompletableFuture<AppendEntriesReplyProto> first = patched.appendEntriesAsync(append(1, 1, 1));

    assertHeldUntilTheSync(patched.appendEntriesAsync(append(1, 1, 3)));
    assertThat(first.join().getMatchIndex()).isEqualTo(1);
    assertThat(raft.division().getRaftLog().getLastEntryTermIndex())
        .isEqualTo(TermIndex.valueOf(1, 3));
    assertThat(raft.division().getRaftLog().getFlushIndex()).isEqualTo(3);
  }

  @Test
  void aRepeatThatTruncatesWaitsAndTheReplacedEntryIsNeverConfirmed() throws IOException {
    CompletableFuture<AppendEntriesReplyProto> replaced =
        patched.appendEntriesAsync(append(1, 1, 1));
    CompletableFuture<AppendEntriesReplyProto> first = patched.appendEntriesAsync(append(2, 1, 1));

    assertHeldUntilTheSync(patched.appendEntriesAsync(append(2, 1, 1)));
    assertThat(first.join().getMatchIndex()).isEqualTo(1);
    assertThatThrownBy(replaced::join).hasMessageContaining("not on disk");
    assertThat(raft.division().getRaftLog().getLastEntryTermIndex())
        .isEqualTo(TermIndex.valueOf(2, 1));
  }

  @Test
  void noVoteAndNoNewTermIsAcknowledgedUnlessItsDirectoryCanBeSynced(@TempDir Path other)
      throws IOException {
    sync.complete(null);
    NodeDirectory.create(other, Identity.fresh("follower", group.getUuid(), ""));
    // The syncs go to a node that Ratis has never run on, and so fail.
    try (NodeDirectory withoutLog = NodeDirectory.open(other);
        Snapshots unsyncable = new Snapshots(withoutLog)) {
      RaftServer server =
          SyncBeforeReply.around(
              bare,
              new PatchedTransport.Parts(
                  group, unsyncable, new Followers(), directory.knownFounders()));
      AppendEntriesRequestProto heartbeat =
          append(2, 1, 0).toBuilder().setInitializing(false).build();
      assertThatThrownBy(() -> server.appendEntriesAsync(heartbeat).join())
          .hasRootCauseInstanceOf(NoSuchFileException.class);
      RequestVoteRequestProto vote =
          RequestVoteRequestProto.newBuilder()
              .setServerRequest(heartbeat.getServerRequest())
              .setCandidateTerm(3)
              .build();
      assertThatThrownBy(() -> server.requestVote(vote)).isInstanceOf(NoSuchFileException.class);
    }
  }
}
