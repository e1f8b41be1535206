package dev.loam.cluster.ratis;

import dev.loam.cluster.tls.MutualTls;
import java.io.IOException;
import org.apache.ratis.grpc.server.GrpcServices;
import org.apache.ratis.proto.RaftProtos.AppendEntriesReplyProto;
import org.apache.ratis.proto.RaftProtos.AppendEntriesRequestProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotReplyProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotRequestProto;
import org.apache.ratis.proto.RaftProtos.RequestVoteReplyProto;
import org.apache.ratis.proto.RaftProtos.RequestVoteRequestProto;
import org.apache.ratis.proto.RaftProtos.StartLeaderElectionReplyProto;
import org.apache.ratis.proto.RaftProtos.StartLeaderElectionRequestProto;
import org.apache.ratis.server.protocol.RaftServerProtocol;
import org.jspecify.annotations.Nullable;

/**
 * Intercepts Ratis's calls to peers, so that a candidate asks for votes only once its new term and
 * its vote for itself are durable.
 */
record SyncBeforeVoteRequest(
    GrpcServices network, PatchedTransport.Parts parts, @Nullable MutualTls tls)
    implements RaftServerProtocol {
  static GrpcServices around(
      GrpcServices network, PatchedTransport.Parts parts, @Nullable MutualTls tls) {
    return Interception.of(
        GrpcServices.class, network, new SyncBeforeVoteRequest(network, parts, tls));
  }

  @Override
  public RequestVoteReplyProto requestVote(RequestVoteRequestProto request) throws IOException {
    parts.requireAccepted();
    // Ratis has renamed the file with the term and the vote, but has not synced its directory.
    parts.syncLogDirectory();
    try {
      return network.requestVote(request);
    } catch (IOException | RuntimeException e) {
      // A node whose certificate is refused hears of no leader, so this is the only call it makes.
      if (tls != null) {
        tls.noteFailure(request.getServerRequest().getReplyId().toStringUtf8(), e);
      }
      throw e;
    }
  }

  @Override
  public AppendEntriesReplyProto appendEntries(AppendEntriesRequestProto request)
      throws IOException {
    return network.appendEntries(request);
  }

  @Override
  public InstallSnapshotReplyProto installSnapshot(InstallSnapshotRequestProto request)
      throws IOException {
    return network.installSnapshot(request);
  }

  @Override
  public StartLeaderElectionReplyProto startLeaderElection(StartLeaderElectionRequestProto request)
      throws IOException {
    return network.startLeaderElection(request);
  }
}
