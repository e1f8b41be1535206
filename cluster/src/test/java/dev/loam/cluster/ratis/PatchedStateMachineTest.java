package dev.loam.cluster.ratis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.loam.cluster.storage.Identity;
import dev.loam.cluster.storage.NodeDirectory;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.proto.RaftProtos.RaftPeerRole;
import org.apache.ratis.proto.RaftProtos.StateMachineLogEntryProto;
import org.apache.ratis.statemachine.TransactionContext;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PatchedStateMachineTest {
  @Test
  void everyFailureThatRatisWouldOnlyLogIsReported(@TempDir Path store) throws IOException {
    RuntimeException ofEntry = new IllegalStateException("entry");
    IOException ofSnapshot = new IOException("snapshot");
    IOException ofLog = new IOException("log");
    List<Throwable> reported = new ArrayList<>();
    NodeDirectory.create(store, Identity.fresh("n1", new UUID(1, 1), ""));
    try (NodeDirectory directory = NodeDirectory.open(store);
        Snapshots snapshots = new Snapshots(directory)) {
      PatchedStateMachine machine =
          new PatchedStateMachine(snapshots, reported::add) {
            @Override
            protected void apply(LogEntryProto entry) {
              throw ofEntry;
            }

            @Override
            protected void loadSnapshot() throws IOException {
              throw ofSnapshot;
            }
          };
      TransactionContext entry =
          TransactionContext.newBuilder()
              .setStateMachine(machine)
              .setServerRole(RaftPeerRole.FOLLOWER)
              .setLogEntry(
                  LogEntryProto.newBuilder()
                      .setStateMachineLogEntry(StateMachineLogEntryProto.getDefaultInstance())
                      .build())
              .build();

      assertThatThrownBy(() -> machine.applyTransaction(entry).join()).isSameAs(ofEntry);
      assertThatThrownBy(machine::reinitialize).isSameAs(ofSnapshot);
      machine.notifyLogFailed(ofLog, null);
      // Ratis has not created the log's directory, so its sync fails.
      assertThat(machine.flush(0)).isCompletedExceptionally();

      assertThat(reported).hasSize(4).startsWith(ofEntry, ofSnapshot, ofLog);
      assertThat(reported.get(3)).isInstanceOf(NoSuchFileException.class);
    }
  }
}
