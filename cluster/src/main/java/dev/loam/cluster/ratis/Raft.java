package dev.loam.cluster.ratis;

import dev.loam.LoamException;
import dev.loam.cluster.storage.Identity;
import dev.loam.cluster.storage.NodeDirectory;
import dev.loam.internal.process.Daemons;
import java.io.Closeable;
import java.io.IOException;
import java.net.BindException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.ratis.conf.Parameters;
import org.apache.ratis.conf.RaftProperties;
import org.apache.ratis.protocol.RaftClientAsynchronousProtocol;
import org.apache.ratis.protocol.RaftClientReply;
import org.apache.ratis.protocol.RaftClientRequest;
import org.apache.ratis.protocol.RaftGroup;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.RaftServerConfigKeys;
import org.apache.ratis.server.leader.FollowerInfo;
import org.apache.ratis.server.raftlog.RaftLog;
import org.apache.ratis.server.storage.RaftStorage;
import org.apache.ratis.statemachine.StateMachine;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.apache.ratis.util.ExitUtils;
import org.apache.ratis.util.VersionInfo;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** This node's Ratis server, with its one group. */
public final class Raft implements Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(Raft.class);

  private static final Duration STOP_TIMEOUT = Duration.ofSeconds(15);

  /** The release whose defects this package patches. */
  private static final String PATCHED_VERSION = "3.3.0";

  private final RaftSettings settings;
  private final RaftGroupId group;
  private final PeerCalls calls;
  private final RaftServer server;
  private final RaftServer.Division division;
  private final ElectionTimer electionTimer;

  /**
   * Builds the server, which does nothing until it is started.
   *
   * @param founders empty for a node that joins, so that it cannot elect itself
   */
  public Raft(
      RaftSettings settings,
      NodeDirectory directory,
      List<RaftPeer> founders,
      Snapshots snapshots,
      StateMachine machine,
      Followers followers,
      PeerCalls calls)
      throws IOException {
    requirePatchedVersion(VersionInfo.getSoftwareInfoVersion());
    Identity identity = directory.identity();
    this.settings = settings;
    this.group = RaftGroupId.valueOf(identity.group());
    this.calls = calls;
    RaftProperties properties = settings.properties();
    RaftServerConfigKeys.setStorageDir(properties, List.of(directory.raft().toFile()));
    Parameters parameters = settings.parameters();
    new PatchedTransport.Parts(group, snapshots, followers, directory.knownFounders())
        .addTo(parameters);
    this.server =
        RaftServer.newBuilder()
            .setServerId(RaftPeerId.valueOf(identity.node()))
            .setGroup(RaftGroup.valueOf(group, founders))
            .setOption(RaftStorage.StartupOption.RECOVER)
            .setStateMachine(machine)
            .setProperties(properties)
            .setParameters(parameters)
            .build();
    this.division = server.getDivision(group);
    this.electionTimer = new ElectionTimer(division);
  }

  /** The patches rely on Ratis's internals, so with another release they could lose writes. */
  static void requirePatchedVersion(String found) throws IOException {
    if (!found.equals(PATCHED_VERSION)) {
      throw new IOException(
          "Loam needs Apache Ratis " + PATCHED_VERSION + " on its class path, and found " + found);
    }
  }

  public void start() throws IOException {
    ExitUtils.disableSystemExit();
    try {
      // Ratis would report a port that is taken with several stack traces.
      try (ServerSocket probe = new ServerSocket()) {
        probe.bind(settings.listen());
      }
      server.start();
      electionTimer.start();
    } catch (BindException | ExitUtils.ExitException e) {
      InetSocketAddress address = settings.listen();
      throw new LoamException(
          LoamException.Kind.UNAVAILABLE,
          "cannot listen for peers on "
              + address.getHostString()
              + ":"
              + address.getPort()
              + "; check that the address is this machine's and the port is free",
          e);
    } catch (CompletionException e) {
      // The outer exceptions say only which step Ratis had reached, so report the root cause.
      Throwable root = e;
      while (root.getCause() != null) {
        root = root.getCause();
      }
      throw new IOException(root.toString(), e);
    }
  }

  public RaftServer.Division division() {
    return division;
  }

  /** Ratis closes itself without any callback when the node is removed, or an entry fails. */
  public boolean isAlive() {
    return division.getInfo().isAlive();
  }

  public RaftGroupId group() {
    return group;
  }

  public RaftPeerId self() {
    return server.getId();
  }

  /** Returns the members in order of name, as far as this node knows. */
  public List<RaftPeer> members() {
    return division.getRaftConf().getAllPeers().stream()
        .sorted(Comparator.comparing(peer -> peer.getId().toString()))
        .toList();
  }

  public boolean isMember(String id) {
    return members().stream().anyMatch(member -> member.getId().toString().equals(id));
  }

  /** Returns the node that this one believes to be the leader, if any. */
  public @Nullable RaftPeer leader() {
    RaftPeerId id = division.getInfo().getLeaderId();
    return id == null ? null : division.getRaftConf().getPeer(id);
  }

  /** Offers an entry to a leader, which may be this node. The call may wait for the log's queue. */
  public CompletableFuture<RaftClientReply> propose(RaftPeer leader, ByteString entry) {
    RaftClientRequest request =
        calls.request(leader.getId(), group, RaftClientRequest.writeRequestType(), entry);
    try {
      if (!leader.getId().equals(self())) {
        return calls.send(leader, request);
      }
      // The server would only pass the call to the division on another thread, and wait for it.
      return ((RaftClientAsynchronousProtocol) division).submitClientRequestAsync(request);
    } catch (IOException | RuntimeException e) {
      return CompletableFuture.failedFuture(e);
    }
  }

  /** Does what {@link PeerCalls#ask} does, without waiting for the answer. */
  public CompletableFuture<ByteString> ask(RaftPeer peer, ByteString question) {
    RaftClientRequest.Type type = RaftClientRequest.staleReadRequestType(RaftLog.INVALID_LOG_INDEX);
    return calls
        .send(peer, calls.request(peer.getId(), group, type, question))
        .thenApply(reply -> reply.isSuccess() ? reply.getMessage().getContent() : ByteString.EMPTY);
  }

  /**
   * If this node leads, transfers leadership to the best follower, to avoid an election timeout.
   */
  public void transferLeadership(Followers followers) {
    Duration timeout = settings.electionTimeout();
    Optional<FollowerInfo> successor =
        followers.all().stream()
            .filter(
                follower -> follower.getLastRpcResponseTime().elapsedTimeMs() < timeout.toMillis())
            .sorted(
                Comparator.comparingLong(FollowerInfo::getMatchIndex)
                    .thenComparing(FollowerInfo::getLastRpcResponseTime)
                    .reversed())
            // A follower that has just stopped would hold up the transfer until the timeout.
            .filter(follower -> calls.groupOf(follower.getPeer()).isPresent())
            .findFirst();
    try {
      if (successor.isPresent()) {
        server.transferLeadership(
            calls.transferRequest(self(), group, successor.get().getId(), timeout));
      }
    } catch (IOException e) {
      LOG.info("the lead was not handed over, so there will be an election: {}", e.getMessage());
    }
  }

  @Override
  public void close() throws IOException {
    closeWithin(STOP_TIMEOUT);
  }

  /**
   * Ratis can deadlock as it stops: for example, it holds its log's lock while it waits for the
   * thread that evicts segments, which may need that lock. Everything that it has acknowledged is
   * synced, so abandoning it loses nothing.
   */
  void closeWithin(Duration limit) throws IOException {
    electionTimer.close();
    FutureTask<Boolean> closing =
        new FutureTask<>(
            () -> {
              server.close();
              return true;
            });
    Daemons.start(closing, "loam-stop-raft");
    try {
      closing.get(limit.toMillis(), TimeUnit.MILLISECONDS);
    } catch (TimeoutException e) {
      LOG.warn("Raft has not stopped within {}s, and is left behind", limit.toSeconds());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IOException("interrupted while Raft was stopping", e);
    } catch (ExecutionException e) {
      throw new IOException("cannot stop Raft: " + e.getCause(), e);
    }
  }
}
