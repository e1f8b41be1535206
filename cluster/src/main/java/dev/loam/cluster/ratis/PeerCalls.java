package dev.loam.cluster.ratis;

import dev.loam.cluster.tls.MutualTls;
import dev.loam.internal.process.Daemons;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.ratis.client.RaftClientRpc;
import org.apache.ratis.grpc.GrpcFactory;
import org.apache.ratis.protocol.ClientId;
import org.apache.ratis.protocol.GroupListReply;
import org.apache.ratis.protocol.GroupListRequest;
import org.apache.ratis.protocol.Message;
import org.apache.ratis.protocol.RaftClientReply;
import org.apache.ratis.protocol.RaftClientRequest;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.protocol.SetConfigurationRequest;
import org.apache.ratis.protocol.TransferLeadershipRequest;
import org.apache.ratis.protocol.exceptions.RaftException;
import org.apache.ratis.server.raftlog.RaftLog;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.apache.ratis.thirdparty.io.grpc.StatusRuntimeException;
import org.jspecify.annotations.Nullable;

/** Calls other nodes as a client of their Ratis servers. Each call is tried once. */
public final class PeerCalls implements Closeable {
  private final ClientId client = ClientId.randomId();
  private final AtomicLong callIds = new AtomicLong();
  private final RaftClientRpc rpc;
  private final @Nullable MutualTls tls;

  public PeerCalls(RaftSettings settings) {
    this.tls = settings.tls();
    this.rpc =
        new GrpcFactory(settings.parameters()).newRaftClientRpc(client, settings.properties());
  }

  /** Returns the group that a peer serves, or nothing if it does not answer. */
  public Optional<RaftGroupId> groupOf(RaftPeer peer) {
    RaftClientRequest request =
        new GroupListRequest(
            client, peer.getId(), RaftGroupId.emptyGroupId(), callIds.incrementAndGet());
    try {
      return ((GroupListReply) call(peer, request)).getGroupIds().stream().findFirst();
    } catch (IOException unreachable) {
      return Optional.empty();
    }
  }

  /** Queries a peer's state machine, which answers without consulting the leader. */
  public ByteString ask(RaftPeer peer, RaftGroupId group, ByteString question) throws IOException {
    RaftClientRequest.Type type = RaftClientRequest.staleReadRequestType(RaftLog.INVALID_LOG_INDEX);
    return call(peer, request(peer.getId(), group, type, question)).getMessage().getContent();
  }

  /** Asks the leader to change the members, and waits for that. */
  public void configure(
      RaftPeer leader, RaftGroupId group, SetConfigurationRequest.Arguments change)
      throws IOException {
    call(
        leader,
        new SetConfigurationRequest(
            client, leader.getId(), group, callIds.incrementAndGet(), change));
  }

  /** Asks the leader to transfer its leadership, and waits for that. */
  public void transfer(RaftPeer leader, RaftGroupId group, RaftPeerId successor, Duration timeout)
      throws IOException {
    call(leader, transferRequest(leader.getId(), group, successor, timeout));
  }

  TransferLeadershipRequest transferRequest(
      RaftPeerId leader, RaftGroupId group, RaftPeerId successor, Duration timeout) {
    return new TransferLeadershipRequest(
        client, leader, group, callIds.incrementAndGet(), successor, timeout.toMillis());
  }

  RaftClientRequest request(
      RaftPeerId server, RaftGroupId group, RaftClientRequest.Type type, ByteString content) {
    return RaftClientRequest.newBuilder()
        .setClientId(client)
        .setServerId(server)
        .setGroupId(group)
        .setCallId(callIds.incrementAndGet())
        .setType(type)
        .setMessage(Message.valueOf(content))
        .build();
  }

  CompletableFuture<RaftClientReply> send(RaftPeer peer, RaftClientRequest request) {
    rpc.addRaftPeers(peer);
    return rpc.sendRequestAsyncUnordered(request)
        .whenComplete(
            (reply, failure) -> {
              if (failure != null) {
                reconnect(peer, failure);
              }
            });
  }

  private RaftClientReply call(RaftPeer peer, RaftClientRequest request) throws IOException {
    rpc.addRaftPeers(peer);
    RaftClientReply reply;
    try {
      reply = rpc.sendRequest(request);
    } catch (IOException e) {
      if (!(e instanceof RaftException)) {
        reconnect(peer, e);
      }
      throw e;
    } catch (StatusRuntimeException e) {
      reconnect(peer, e);
      throw new IOException(peer.getId() + " does not answer: " + e.getMessage(), e);
    }
    if (reply.getException() != null) {
      throw reply.getException();
    }
    return reply;
  }

  /**
   * Replaces a failed channel, which would otherwise back off for ever longer. Closing it is slow,
   * so another thread does that.
   */
  private void reconnect(RaftPeer peer, Throwable failure) {
    if (tls != null) {
      tls.noteFailure(peer.getId().toString(), failure);
    }
    Daemons.start(() -> rpc.handleException(peer.getId(), failure, true), "loam-reconnect");
  }

  @Override
  public void close() throws IOException {
    rpc.close();
  }
}
