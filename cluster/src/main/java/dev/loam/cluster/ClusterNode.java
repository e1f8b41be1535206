package dev.loam.cluster;

import dev.loam.cluster.ratis.PeerCalls;
import dev.loam.cluster.ratis.RaftSettings;
import dev.loam.cluster.ratis.Snapshots;
import dev.loam.cluster.records.Roster;
import dev.loam.cluster.replica.Replica;
import dev.loam.cluster.storage.NodeDirectory;
import dev.loam.cluster.tls.MutualTls;
import dev.loam.internal.commands.tokens.Token;
import dev.loam.internal.engine.LocalBackend;
import dev.loam.internal.machine.Context;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.apache.ratis.protocol.RaftPeer;
import org.jspecify.annotations.Nullable;

/** One running member of a cluster. */
public final class ClusterNode implements Closeable {
  private final Replica replica;
  private final LocalBackend backend;
  private final MemberHealth health;
  private final Membership membership;
  private final JoinLoop joinLoop;
  private final NodeOptions options;
  private final InetSocketAddress peerAddress;
  private final String directoryId;
  private final @Nullable MutualTls tls;

  /** The parts that have been started, newest first. They are stopped in that order. */
  private final Deque<Closeable> parts;

  private ClusterNode(NodeOptions options, Consumer<Throwable> onFailure, Deque<Closeable> parts)
      throws IOException {
    RaftSettings settings = options.raftSettings();
    this.options = options;
    this.parts = parts;
    this.peerAddress = settings.listen();
    tls = settings.tls();
    if (tls != null) {
      parts.push(tls);
    }
    PeerCalls calls = new PeerCalls(settings);
    parts.push(calls);
    NodeDirectory directory = Bootstrap.open(options, calls);
    parts.push(directory);
    directoryId = directory.identity().directory();
    Snapshots snapshots = new Snapshots(directory);
    parts.push(snapshots);
    List<RaftPeer> founders =
        Peer.foundersOf(directory.identity()).stream().map(Peer::toRatis).toList();
    Replica started =
        new Replica(directory, founders, snapshots, settings, calls, options.settings(), onFailure);
    replica = started;
    parts.push(started.raft());
    started.start(new JoinHandler(directory, started)::answer);
    parts.push(() -> started.raft().transferLeadership(started.followers()));
    started.proposer().start();
    backend =
        new LocalBackend(
                new ReplicatedSource(options, started, snapshots), options.settings().clock())
            .kept();
    parts.push(backend::close);
    health = new MemberHealth(started, calls, settings.requestTimeout());
    membership = new Membership(started, calls, health, settings.requestTimeout());
    joinLoop = new JoinLoop(options, directory, started, membership, calls, onFailure);
    parts.push(joinLoop::close);
  }

  /**
   * Starts a node, without waiting for the others. {@linkplain #enter Enter} the cluster next.
   *
   * @param onFailure is told, on any thread, when the node cannot go on. It should end the process.
   */
  public static ClusterNode start(NodeOptions options, Consumer<Throwable> onFailure) {
    Deque<Closeable> parts = new ArrayDeque<>();
    try {
      return new ClusterNode(options, onFailure, parts);
    } catch (IOException | RuntimeException e) {
      try {
        closeAll(parts);
      } catch (IOException | RuntimeException also) {
        e.addSuppressed(also);
      }
      throw e instanceof IOException io
          ? ReplicatedSource.unusable(options.store(), io)
          : (RuntimeException) e;
    }
  }

  /**
   * Joins the cluster if need be, and tells it how clients reach this node. It is called once.
   *
   * @param token the node's own, which all nodes then accept; null if it asks for none
   * @return completes when the node is a member and has caught up
   */
  public CompletableFuture<Void> enter(String url, @Nullable Token token) {
    return joinLoop.start(
        new Roster.Enrol(options.node(), directoryId, url, token == null ? "" : token.hash()));
  }

  /** Returns the replicated store. Its reads are linearizable. */
  public LocalBackend backend() {
    return backend;
  }

  /** Returns the tree as this node has it, which may lag, for reads that need no majority. */
  public Context staleSnapshot() {
    return Context.reading(replica.state().tree(), options.settings().clock().millis());
  }

  /** Returns whether this node believes that it leads. Another may have taken over meanwhile. */
  public boolean isLeader() {
    return replica.raft().division().getInfo().isLeaderReady();
  }

  public MemberHealth health() {
    return health;
  }

  public Membership membership() {
    return membership;
  }

  /** Returns where the node takes its peers' connections. */
  public InetSocketAddress peerAddress() {
    return peerAddress;
  }

  /** Returns when the node's certificate for its peers expires, if it has one. */
  public Optional<Instant> certificateExpiry() {
    return Optional.ofNullable(tls).map(MutualTls::expiry);
  }

  /** Reads the files for TLS between peers again, and returns whether there are any. */
  public boolean reloadCertificates() {
    if (tls != null) {
      tls.reload();
    }
    return tls != null;
  }

  /** Finishes the writes that were started, hands the lead over, and stops. */
  @Override
  public void close() throws IOException {
    closeAll(parts);
  }

  private static void closeAll(Deque<Closeable> parts) throws IOException {
    Closeable part = parts.poll();
    if (part != null) {
      try {
        part.close();
      } finally {
        closeAll(parts);
      }
    }
  }
}
