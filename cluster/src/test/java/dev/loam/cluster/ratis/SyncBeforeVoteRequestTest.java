package dev.loam.cluster.ratis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.loam.cluster.storage.Identity;
import dev.loam.cluster.storage.NodeDirectory;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.ratis.grpc.server.GrpcServices;
import org.apache.ratis.proto.RaftProtos.RequestVoteRequestProto;
import org.apache.ratis.protocol.RaftGroupId;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SyncBeforeVoteRequestTest {
  private final List<String> sent = new ArrayList<>();
  private final GrpcServices network =
      (GrpcServices)
          Proxy.newProxyInstance(
              GrpcServices.class.getClassLoader(),
              new Class<?>[] {GrpcServices.class},
              (proxy, method, arguments) -> {
                sent.add(method.getName());
                return null;
              });

  @Test
  void noVoteIsAskedForUntilTheNodeIsAcceptedAndItsOwnVoteIsSynced(@TempDir Path store)
      throws IOException {
    RaftGroupId group = RaftGroupId.randomId();
    RequestVoteRequestProto request = RequestVoteRequestProto.getDefaultInstance();
    NodeDirectory.create(store, Identity.fresh("n1", group.getUuid(), ""));
    try (NodeDirectory directory = NodeDirectory.open(store);
        Snapshots snapshots = new Snapshots(directory)) {
      GrpcServices patched =
          SyncBeforeVoteRequest.around(
              network,
              new PatchedTransport.Parts(
                  group, snapshots, new Followers(), directory.knownFounders()),
              null);

      assertThatThrownBy(() -> patched.requestVote(request)).hasMessageContaining("accepted");
      directory.knownFounders().markAccepted();
      // The directory of the vote is not there, so it cannot be synced.
      assertThatThrownBy(() -> patched.requestVote(request))
          .isInstanceOf(NoSuchFileException.class);
      assertThat(sent).isEmpty();

      Files.createDirectories(directory.raft().resolve(group.getUuid() + "/current"));
      patched.requestVote(request);
      assertThat(sent).containsExactly("requestVote");
    }
  }
}
