package dev.loam.e2e;

import static dev.loam.internal.client.BackedStore.backendOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.loam.Key;
import dev.loam.Loam;
import dev.loam.Ports;
import dev.loam.Store;
import dev.loam.Value;
import dev.loam.internal.commands.query.Query;
import java.io.IOException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A node with a heap of 64 MB outlives writes that reach 100 MB, and starts again after them. */
@Tag("ci")
class NodeMemoryTest {
  private static final Key LARGE = Key.of("apocrypha", "large");

  @RegisterExtension final Sandbox box = new Sandbox();

  private final String peers = "--peers=n1=127.0.0.1:" + Ports.free();

  private Doors start() {
    Doors doors = Doors.start(box, "--node=n1", peers, "--bootstrap", "--election-timeout=10s");
    await()
        .atMost(Running.PATIENCE)
        .until(() -> doors.server().send("GET", "/healthz", "").statusCode() == 200);
    return doors;
  }

  @Test
  void noWriteKeepsItFromStarting() throws IOException {
    try (Store store = Loam.open(box.store())) {
      for (int i = 0; i < 100; i++) {
        store.put(LARGE.child("" + i), Value.of("x".repeat(1 << 20)));
      }
    }
    box.environment().put("LOAM_JAVA_OPTS", "-Xmx64m");
    Doors doors = start();
    LoamServer node = doors.server();

    try (Store store = Loam.connect(node.uri(), node.token())) {
      assertThatThrownBy(() -> store.query("-r", "apocrypha", "large", "--pop"))
          .hasMessageContaining("heap allows");
      assertThat(doors.apocrypha("large", "--pop")).contains("heap allows");
      assertThat(node.send("PUT", "/v1/tree/a", '"' + "x".repeat(8 << 20) + '"').body())
          .contains("heap allows");
      long revision = store.stat(LARGE).orElseThrow().revision();
      backendOf(store).execute(Query.revise(LARGE, Value.of(1), revision));
    }
    node.kill();

    assertThat(start().server().send("GET", "/v1/tree/apocrypha/large", "").body().strip())
        .isEqualTo("1");
  }
}
