package dev.loam.e2e.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.loam.e2e.Extras;
import dev.loam.e2e.LoamServer;
import dev.loam.e2e.Running;
import dev.loam.e2e.Sandbox;
import java.io.IOException;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Every client runs {@code clients/cases.jsonl} without a pause, while its server is killed. */
class ClientCasesTest {
  @RegisterExtension final Sandbox box = new Sandbox();

  @BeforeEach
  void findsTheClients() {
    Extras.assume("python3", "node");
    box.environment().put("PYTHONPATH", Sandbox.PROJECT.resolve("clients/python/src").toString());
  }

  @Test
  void theCasesHoldThroughARestart() {
    LoamServer server = LoamServer.start(box);
    server.serve(box);
    List<Running> clients = startClients();

    server.kill();
    box.environment().remove("LOAM_SERVER");
    LoamServer.start(box, "--store=" + box.store(), "--listen=" + server.uri().getPort());

    finish(clients);
  }

  @Test
  @Tag("ci") // It repeats the test above, on three servers.
  void theCasesHoldThroughAFailover() throws IOException {
    try (ProxiedCluster cluster = new ProxiedCluster(box)) {
      int leader = cluster.leader();
      // The leader comes first, so that the clients lose both it and their connections.
      String urls =
          IntStream.range(0, ProxiedCluster.SIZE)
              .mapToObj(i -> cluster.uri((leader + i) % ProxiedCluster.SIZE).toString())
              .collect(Collectors.joining(","));
      box.environment().put("LOAM_SERVER", urls);
      box.environment().put("LOAM_TOKEN", cluster.token);
      List<Running> clients = startClients();

      cluster.kill(leader);

      finish(clients);
    }
  }

  /** Returns the clients once each has passed all cases, and is in a later round. */
  private List<Running> startClients() {
    List<Running> clients =
        Stream.of(
                "python && exec python3 -B -m tests.cases blocking",
                "python && exec python3 -B -m tests.cases asyncio",
                "js && exec node test/cases.js sockets",
                "js && exec node test/cases.js fetch")
            .map(command -> box.startBash("cd '" + Sandbox.PROJECT + "'/clients/" + command))
            .toList();
    clients.forEach(client -> client.awaitOutput("round 1 passed"));
    return clients;
  }

  /** Lets each client end the round that met the fault, and pass a whole one after it. */
  private static void finish(List<Running> clients) {
    List<Long> rounds = clients.stream().map(client -> client.out().lines().count()).toList();
    for (int i = 0; i < clients.size(); i++) {
      // Each is ended at once, since its further rounds would only slow the others down.
      Running client = clients.get(i).awaitOutput("round " + (rounds.get(i) + 2) + " passed");
      client.await().ok();
      assertThat(client.err()).isEmpty();
    }
  }
}
