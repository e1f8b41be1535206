package dev.loam.cluster;

import dev.loam.LoamException;
import dev.loam.cluster.ratis.Snapshots;
import dev.loam.cluster.records.ClusterCommands;
import dev.loam.cluster.replica.Replica;
import dev.loam.internal.backend.Reply;
import dev.loam.internal.engine.CommitSource;
import dev.loam.internal.engine.History;
import dev.loam.internal.machine.Command;
import dev.loam.internal.storage.checkpoint.Manifest;
import dev.loam.internal.storage.disk.Failures;
import dev.loam.internal.storage.tree.Tree;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** Presents Raft's log to the engine as its source of commits. */
final class ReplicatedSource implements CommitSource {
  private final Path store;
  private final Replica replica;
  private final Snapshots snapshots;
  private final TransactionTurns turns;

  ReplicatedSource(NodeOptions options, Replica replica, Snapshots snapshots) {
    this.store = options.store();
    this.replica = replica;
    this.snapshots = snapshots;
    this.turns = new TransactionTurns(options.node(), replica.proposer(), replica.state());
  }

  /** Returns the error for a failed operation on a node's files. */
  static LoamException unusable(Path store, IOException cause) {
    return new LoamException(
        LoamException.Kind.UNAVAILABLE,
        "cannot use the node " + store + ": " + Failures.reason(cause),
        cause);
  }

  @Override
  public Tree current() {
    return replica.proposer().read();
  }

  @Override
  public @Nullable Tree currentNow() {
    return null;
  }

  @Override
  public void whenCurrent(Consumer<Tree> reader, Reply<?> onFailure) {
    replica.proposer().read(reader, onFailure);
  }

  @Override
  public Tree known() {
    return replica.state().tree();
  }

  @Override
  public <R> R commit(Command<R> command) {
    return replica.proposer().write(command);
  }

  @Override
  public <R> void commit(Command<R> command, Reply<? super R> reply) {
    replica.proposer().write(command, reply);
  }

  @Override
  public Closeable takeTurn() throws InterruptedException {
    return turns.take();
  }

  @Override
  public History history() {
    return replica.state().history();
  }

  @Override
  public void timeCommits(LongConsumer listener) {
    replica.proposer().timeCommits(listener);
  }

  @Override
  public boolean shouldSweep() {
    return replica.raft().division().getInfo().isLeaderReady();
  }

  @Override
  public void tick() {
    replica.proposer().tick();
    turns.renewIfDue();
    replica.maintenance().tick();
  }

  /** Compacts this node. The other nodes compact themselves when they apply the request. */
  @Override
  public void compact() {
    commit(new ClusterCommands.Compact());
    try {
      replica.maintenance().compact();
    } catch (IOException e) {
      throw unusable(store, e);
    }
  }

  @Override
  public String check() {
    Tree tree = current();
    try {
      Manifest manifest = snapshots.verify();
      return CommitSource.checkTree(tree, manifest, store.toString())
          + " on "
          + replica.raft().self();
    } catch (IOException e) {
      throw unusable(store, e);
    }
  }

  @Override
  public void close() {
    replica.maintenance().close();
    replica.proposer().close();
  }
}
