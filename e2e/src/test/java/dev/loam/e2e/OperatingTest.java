package dev.loam.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.loam.Ports;
import dev.loam.Value;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Follows the manual's page on operating, with real servers. */
class OperatingTest {
  @RegisterExtension final Sandbox box = new Sandbox();

  private static void eventually(ThrowingRunnable check) {
    await().atMost(Running.PATIENCE).ignoreExceptions().untilAsserted(check);
  }

  private void signal(String name, LoamServer server) {
    box.bash("kill -" + name + " " + server.running().process().pid()).ok();
  }

  /** Backs a server up between two writes, and returns a token that the backup holds. */
  private String backUp(LoamServer server) {
    server.send("PUT", "/v1/tree/shop/a", "1");
    String made =
        server
            .send("POST", "/v1/tokens", "{\"key\":[\"shop\"],\"name\":\"shop\",\"ttl\":\"1h\"}")
            .body();
    server.serve(box);
    box.loam("--backup", "backup").ok();
    server.send("PUT", "/v1/tree/shop/late", "2");
    return Value.parse(made).fetch("token").asString();
  }

  private void assertRestored(LoamServer server, String token) {
    server.serve(box);
    box.environment().put("LOAM_TOKEN", token);
    box.loam("shop", "b", "--set", "3").ok();
    assertThat(Value.parse(box.loam("--json", "shop").ok()).toJson())
        .isEqualTo("{\"a\":1,\"b\":3}");
  }

  @Test
  void aServerIsRestoredWithItsTokensAndItsAuditLogRotates() throws IOException {
    Path audit = box.directory().resolve("audit");
    LoamServer old = LoamServer.start(box);
    String token = backUp(old);
    old.kill();

    LoamServer restored = LoamServer.start(box, "--store=backup", "--audit-log=audit");
    assertRestored(restored, token);
    Path rotated = Files.move(audit, box.directory().resolve("audit.1"));
    signal("HUP", restored);
    eventually(() -> assertThat(restored.running().err()).contains("reopened the audit log"));
    restored.send("DELETE", "/v1/tree/shop", "");
    restored.kill();

    assertThat(Files.readAllLines(rotated))
        .singleElement()
        .asString()
        .contains("\"token\":\"shop\"");
    assertThat(Files.readAllLines(audit)).singleElement().asString().contains("\"delete\"");
  }

  private LoamServer node(String id, String store, String peers, String firstStart) {
    LoamServer node =
        LoamServer.start(box, "--store=" + store, "--node=" + id, "--peers=" + peers, firstStart);
    eventually(
        () -> assertThat(node.send("GET", "/healthz?write", "").statusCode()).isEqualTo(200));
    return node;
  }

  private List<LoamServer> cluster(String firstStore) {
    String first = "n1=127.0.0.1:" + Ports.free();
    List<LoamServer> nodes = new ArrayList<>(List.of(node("n1", firstStore, first, "--bootstrap")));
    for (String id : List.of("n2", "n3")) {
      nodes.add(
          node(
              id,
              firstStore + "-" + id,
              first + "," + id + "=127.0.0.1:" + Ports.free(),
              "--join"));
    }
    return nodes;
  }

  @Test
  @Tag("long")
  void aClusterLogsItsLostFollowerAndIsRestoredFromABackup() {
    box.environment().put("LOAM_TOKEN", "own");
    List<LoamServer> old = cluster("old");
    String token = backUp(old.get(1));
    assertThat(old.get(0).send("POST", "/v1/cluster/leader", "\"n1\"").statusCode()).isEqualTo(204);
    Running leader = old.get(0).running();
    signal("STOP", old.get(2));
    eventually(() -> assertThat(leader.err()).contains("lost the follower n3"));
    signal("CONT", old.get(2));
    eventually(() -> assertThat(leader.err()).contains("the follower n3 has returned"));
    old.forEach(LoamServer::kill);

    assertRestored(cluster("backup").get(2), token);
  }
}
