package dev.loam.cluster.replica;

import static org.assertj.core.api.Assertions.assertThat;

import dev.loam.Key;
import dev.loam.Value;
import dev.loam.cluster.ratis.Snapshots;
import dev.loam.cluster.storage.Identity;
import dev.loam.cluster.storage.NodeDirectory;
import dev.loam.internal.commands.Commands;
import dev.loam.internal.commands.tree.Reads;
import dev.loam.internal.commands.tree.Writes;
import dev.loam.internal.machine.Command;
import dev.loam.internal.machine.RulesVersion;
import java.io.IOException;
import java.nio.file.Path;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The checksum of a node's commits, from entry to entry and across checkpoints. */
class ReplicaStateTest {
  private static final Key A = Key.of("a");
  private static final Command<?> INCREMENT = new Writes.Increment(A, Value.of(1), null);

  private NodeDirectory directory;
  private Snapshots snapshots;
  private ReplicaState state;

  @BeforeEach
  void open(@TempDir Path store) throws IOException {
    NodeDirectory.create(store, Identity.fresh("n1", new UUID(1, 1), ""));
    directory = NodeDirectory.open(store);
    snapshots = new Snapshots(directory);
    state = new ReplicaState(snapshots);
  }

  @AfterEach
  void close() throws IOException {
    snapshots.close();
    directory.close();
  }

  private int apply(long index, RulesVersion rules, Command<?>... commands) {
    ByteString payload = Payload.of(Stream.of(commands).map(Commands::encode).toList());
    Proposal proposal = Proposal.of(1, 1, index, Proposal.Part.WHOLE, "n1", payload);
    state.apply(TermIndex.valueOf(1, index), proposal, 1, rules);
    return state.checksums().latest();
  }

  @Test
  void anEntryWhoseWritesThisNodeRefusedIsComparedButOneOfReadsIsNot() {
    int checksum = apply(0, RulesVersion.CURRENT, INCREMENT);
    apply(1, RulesVersion.CURRENT, Reads.Check.that(A, Reads.Check.ABSENT));
    apply(2, RulesVersion.CURRENT);

    assertThat(state.checksums().lastWriteIndex()).isEqualTo(1);
    assertThat(state.checksums().at(2)).hasValue(checksum);
    assertThat(state.checksums().at(3)).isEmpty();
  }

  @Test
  void entriesOfTheFirstReleaseAreNotCompared() {
    assertThat(apply(0, RulesVersion.V1, INCREMENT)).isZero();
    assertThat(state.checksums().lastWriteIndex()).isNegative();
  }

  @Test
  void aRestartFindsItsCheckpointsChecksumThoughTheNextOneWasCutShort() throws IOException {
    int first = apply(0, RulesVersion.CURRENT, INCREMENT);
    snapshots.storeChecksum(-1, 0, first);
    snapshots.checkpoints().flush(state.tree(), -1, 0, 1);
    int second = apply(1, RulesVersion.CURRENT, INCREMENT);
    snapshots.storeChecksum(0, 1, second);

    state = new ReplicaState(snapshots);

    assertThat(state.checksums().latest()).isEqualTo(first).isNotEqualTo(second);
    assertThat(apply(1, RulesVersion.CURRENT, INCREMENT)).isEqualTo(second);
  }
}
