package dev.loam.cluster.ratis;

import static org.assertj.core.api.Assertions.assertThat;

import dev.loam.Key;
import dev.loam.Loam;
import dev.loam.Store;
import dev.loam.Value;
import dev.loam.cluster.storage.Identity;
import dev.loam.cluster.storage.NodeDirectory;
import dev.loam.internal.commands.tree.Reads;
import dev.loam.internal.machine.Context;
import dev.loam.internal.storage.checkpoint.Checkpoint;
import dev.loam.internal.storage.checkpoint.Checkpoints;
import dev.loam.internal.storage.checkpoint.Manifest;
import dev.loam.internal.storage.disk.LocalDisk;
import dev.loam.samples.Sample;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import org.apache.ratis.server.storage.FileInfo;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A node that was killed at each step of taking in a snapshot. */
class SnapshotsTest {
  private static final Key A = Key.of("a");

  /** The last step that was done. */
  enum Step {
    RECEIVED,
    EXCHANGE_MOVED_AWAY,
    ARRIVAL_NAMED,
    TREE_MOVED_AWAY,
    ARRIVAL_MOVED_IN
  }

  @TempDir Path directory;

  private NodeDirectory node(String name) throws IOException {
    NodeDirectory.create(directory.resolve(name), Identity.fresh(name, new UUID(1, 1), ""));
    return NodeDirectory.open(directory.resolve(name));
  }

  @Test
  void aSnapshotOfFormat1IsMigratedAsItIsInstalled() throws IOException {
    Path sent = new Sample("0.1.0-node.zip", directory).store().resolve("cluster/tree");
    try (NodeDirectory follower = node("follower");
        Snapshots snapshots = new Snapshots(follower);
        LocalDisk leader = LocalDisk.at(sent)) {
      Checkpoint old = new Checkpoints(leader).current();
      Path arrival = Files.createDirectories(snapshots.files().group().resolve("sm/loan"));
      for (String name : List.of("manifest", "run-4")) {
        Files.copy(sent.resolve(name), arrival.resolve(name));
      }
      snapshots.installReceived();

      Checkpoint installed = snapshots.publish();
      assertThat(installed.manifest())
          .extracting(Manifest::format, Manifest::position, Manifest::mark)
          .containsExactly(2, old.manifest().position(), old.manifest().mark());
      Reads.Get all = new Reads.Get(Key.root());
      assertThat(all.run(Context.reading(installed.tree(), 0)))
          .isPresent()
          .isEqualTo(all.run(Context.reading(old.tree(), 0)));
    }
  }

  @ParameterizedTest
  @EnumSource
  void itStartsWithTheOldCheckpointOrTheNewAndNoLeftovers(Step last) throws IOException {
    try (Store seed = Loam.open(directory.resolve("leader"))) {
      seed.put(A, Value.of("new"));
    }
    try (NodeDirectory leader = node("leader");
        Snapshots leaderSnapshots = new Snapshots(leader);
        NodeDirectory follower = node("follower")) {
      Path group = follower.raft().resolve(follower.identity().group().toString());
      Path receiving = Files.createDirectories(group.resolve("tmp/snapshot-1/loan"));
      for (FileInfo file : leaderSnapshots.pin("loan").getFiles()) {
        Files.copy(file.getPath(), receiving.resolve(file.getPath().getFileName()));
      }
      Path snapshotDirectory = Files.createDirectories(group.resolve("sm"));
      Path tree = follower.tree();
      List<List<Path>> renames =
          List.of(
              List.of(snapshotDirectory, snapshotDirectory.resolveSibling("sm.tmp1")),
              List.of(receiving.getParent(), snapshotDirectory),
              List.of(tree, tree.resolveSibling("tree.old")),
              List.of(snapshotDirectory.resolve("loan"), tree));
      for (List<Path> rename : renames.subList(0, List.of(Step.values()).indexOf(last))) {
        Files.move(rename.get(0), rename.get(1));
      }

      try (Snapshots restarted = new Snapshots(follower)) {
        assertThat(
                new Reads.Get(A).run(Context.reading(restarted.publish().tree(), 0)).orElse(null))
            .isEqualTo(last.compareTo(Step.ARRIVAL_NAMED) < 0 ? null : Value.of("new"));
      }
      assertThat(RatisDirectory.children(group)).isSubsetOf(List.of(snapshotDirectory));
      assertThat(RatisDirectory.children(snapshotDirectory)).isEmpty();
      assertThat(tree.resolveSibling("tree.old")).doesNotExist();
    }
  }
}
