package dev.loam.server.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.loam.Key;
import dev.loam.Ports;
import dev.loam.Value;
import dev.loam.internal.backend.Backend;
import dev.loam.internal.commands.tokens.Token;
import dev.loam.internal.commands.tokens.TokenCommands;
import dev.loam.internal.machine.Access;
import dev.loam.internal.remote.Remote;
import dev.loam.server.TestServer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ClusterRoutesTest {
  @TempDir Path directory;

  private static String tokenFor(TestServer server, Key scope) {
    String secret = Token.newSecret();
    try (Backend backend = Remote.connect(List.of(server.uri()), TestServer.TOKEN, null)) {
      backend.execute(new TokenCommands.Create(Token.of(secret), new Access(scope, false)));
    }
    return secret;
  }

  @Test
  void aNodeDescribesItsClusterAndGuardsItsMembers() throws Exception {
    try (TestServer server =
        TestServer.start(
            directory, "--node=n1", "--peers=n1=127.0.0.1:" + Ports.free(), "--bootstrap")) {
      Awaitility.await()
          .atMost(Duration.ofMinutes(1))
          .until(() -> server.get("/v1/cluster").body().contains(server.uri().toString()));
      Value status = Value.parse(server.get("/v1/cluster").body());
      assertThat(status.fetch("leader")).isEqualTo(status.fetch("node")).isEqualTo(Value.of("n1"));
      assertThat(server.send("POST", "/v1/cluster/leader", "\"n1\"").statusCode()).isEqualTo(204);
      assertThat(server.send("POST", "/v1/cluster/leader", "7").statusCode()).isEqualTo(400);
      assertThat(server.send("DELETE", "/v1/cluster/members/n9", "").statusCode()).isEqualTo(404);
      assertThat(server.send("DELETE", "/v1/cluster/members/n1", "").statusCode()).isEqualTo(409);

      server.send("PUT", "/v1/tree/a", "{\"b\":1}");
      assertThat(server.get("/v1/tree/a?stale").body().strip()).isEqualTo("{\"b\":1}");
      assertThat(server.get("/v1/tree/z?stale").statusCode()).isEqualTo(404);

      String[] limited = {"Authorization", "Bearer " + tokenFor(server, Key.of("z"))};
      assertThat(server.send("GET", "/v1/tree/a?stale", "", limited).statusCode()).isEqualTo(403);
      assertThat(server.send("GET", "/v1/cluster", "", limited).statusCode()).isEqualTo(403);
      assertThat(server.send("DELETE", "/v1/cluster/members/n1", "", limited).statusCode())
          .isEqualTo(403);
    }
  }

  @Test
  void aNodeStartsWithoutAMajorityAndIsNotHealthy() throws Exception {
    String peers = "--peers=n1=127.0.0.1:" + Ports.free() + ",n2=127.0.0.1:" + Ports.free();
    try (TestServer server =
        TestServer.start(
            directory, "--node=n1", peers, "--bootstrap", "--election-timeout=500ms")) {
      assertThat(server.get("/healthz").statusCode()).isEqualTo(503);
      assertThat(server.send("PUT", "/v1/tree/a", "1").body()).contains("nothing was written");
      assertThat(Value.parse(server.get("/v1/cluster").body()).fetch("leader"))
          .isEqualTo(Value.NULL);
    }
  }

  @Test
  void aSingleServerIsNoNodeAndIsNeverStale() throws Exception {
    try (TestServer server = TestServer.start(directory)) {
      server.send("PUT", "/v1/tree/a", "1");

      assertThat(server.get("/v1/cluster").statusCode()).isEqualTo(404);
      assertThat(server.get("/v1/tree/a?stale").body().strip()).isEqualTo("1");
    }
  }

  @Test
  void optionsThatDoNotFitAreRefusedBeforeAnythingIsWritten() {
    Map.of(
            "--node=n1", "both --node and --peers",
            "--join", "need --node and --peers",
            "--node=n1 --peers=n1", "is not a peer",
            "--node=n1 --peers=n1=127.0.0.1:1,n1=127.0.0.1:2", "given twice",
            "--node=n2 --peers=n1=127.0.0.1:1", "does not list",
            "--node=n1 --peers=n1=127.0.0.1:1 --bootstrap --join", "not both",
            "--node=n1 --peers=n1=127.0.0.1:1 --peer-ca=ca.pem", "give all of",
            "--node=n1 --peers=n1=127.0.0.1:1 --election-timeout=1ms", "from 100ms",
            "--node=n1 --peers=n1=127.0.0.1:1", "holds no node")
        .forEach(
            (arguments, problem) ->
                assertThatThrownBy(() -> TestServer.start(directory, arguments.split(" ", -1)))
                    .hasMessageContaining(problem));

    assertThat(directory).isEmptyDirectory();
  }
}
