package dev.loam.e2e;

import static dev.loam.internal.client.BackedStore.backendOf;
import static java.nio.charset.StandardCharsets.US_ASCII;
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
import java.net.InetAddress;
import java.net.Socket;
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
          .hasMessageContaining("of a server's memory");
      assertThat(doors.apocrypha("large", "--pop")).contains("of a server's memory");
      assertThat(node.send("PUT", "/v1/tree/a", '"' + "x".repeat(8 << 20) + '"').body())
          .contains("heap allows");
      long revision = store.stat(LARGE).orElseThrow().revision();
      backendOf(store).execute(Query.revise(LARGE, Value.of(1), revision));
    }
    node.kill();

    assertThat(start().server().send("GET", "/v1/tree/apocrypha/large", "").body().strip())
        .isEqualTo("1");
  }

  @Test
  void noCrowdOfPopsKeepsItFromStarting() throws IOException {
    Value item = Value.of("x".repeat(1 << 20));
    try (Store store = Loam.open(box.store())) {
      for (int i = 0; i < 100; i++) {
        store.append(LARGE, item);
      }
    }
    box.environment().put("LOAM_JAVA_OPTS", "-Xmx64m");
    LoamServer node = start().server();
    // One connection's pipeline puts them all in the same few entries of the log.
    String pop =
        "POST /v1/tree/apocrypha/large?pop HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer "
            + node.token()
            + "\r\n\r\n";
    int taken;
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), node.uri().getPort())) {
      socket.getOutputStream().write(pop.repeat(100).getBytes(US_ASCII));
      socket.shutdownOutput();
      String replies = new String(socket.getInputStream().readAllBytes(), US_ASCII);
      taken = replies.split("HTTP/1.1 200", -1).length - 1;
      assertThat(replies.split("HTTP/1.1 503", -1).length - 1).isEqualTo(100 - taken);
    }
    assertThat(taken).isPositive();
    node.kill();
    LoamServer again = start().server();
    try (Store store = Loam.connect(again.uri(), again.token())) {
      assertThat(store.stat(LARGE).orElseThrow().size()).isEqualTo(100 - taken);
    }
  }
}
