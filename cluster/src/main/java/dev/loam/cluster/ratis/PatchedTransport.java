package dev.loam.cluster.ratis;

import dev.loam.cluster.storage.KnownFounders;
import dev.loam.cluster.tls.MutualTls;
import java.io.IOException;
import org.apache.ratis.conf.Parameters;
import org.apache.ratis.grpc.GrpcFactory;
import org.apache.ratis.grpc.server.GrpcServices;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.rpc.RpcFactory;
import org.apache.ratis.rpc.RpcType;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.leader.FollowerInfo;
import org.apache.ratis.server.leader.LeaderState;
import org.apache.ratis.server.leader.LogAppender;

/**
 * Ratis's gRPC transport, with Loam's {@link SyncBeforeReply}, {@link SyncBeforeVoteRequest} and
 * {@link FollowerAppender}. Ratis loads it by name.
 */
public final class PatchedTransport implements RpcType {
  private static final String PARTS = "loam.transport";

  /** The node's objects that the patches need. Ratis passes them on in its {@link Parameters}. */
  record Parts(
      RaftGroupId group, Snapshots snapshots, Followers followers, KnownFounders knownFounders) {
    /**
     * Refuses to take part in Raft until the peers have accepted this directory. It could belong to
     * a member that was wiped, and has forgotten its votes and its writes.
     */
    void requireAccepted() throws IOException {
      if (!knownFounders.isAccepted()) {
        throw new IOException("the node's directory has not been accepted yet");
      }
    }

    void syncLogDirectory() throws IOException {
      snapshots.files().syncLogDirectory();
    }

    void addTo(Parameters parameters) {
      parameters.put(PARTS, this, Parts.class);
    }
  }

  @Override
  public String name() {
    return PatchedTransport.class.getName();
  }

  @Override
  public RpcFactory newFactory(Parameters parameters) {
    Parts parts = parameters.getNonNull(PARTS, Parts.class);
    MutualTls tls = parameters.get(MutualTls.class.getName(), MutualTls.class);
    return new GrpcFactory(parameters) {
      @Override
      public GrpcServices newRaftServerRpc(RaftServer server) {
        return SyncBeforeVoteRequest.around(
            super.newRaftServerRpc(SyncBeforeReply.around(server, parts)), parts, tls);
      }

      @Override
      public LogAppender newLogAppender(
          RaftServer.Division division, LeaderState leader, FollowerInfo follower) {
        return new FollowerAppender(division, leader, follower, parts);
      }
    };
  }
}
