package dev.loam.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.loam.Key;
import dev.loam.Loam;
import dev.loam.Store;
import dev.loam.internal.value.Limits;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.http.HttpResponse;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ServerProcessTest {
  private static final int WRITERS = 50;
  private static final int SCALAR = Limits.SCALAR_BYTES;

  @RegisterExtension final Sandbox box = new Sandbox();

  @Test
  void aKillLosesNoAcknowledgedWriteAndADrainLeavesNoneInDoubt() throws Exception {
    LoamServer killed = LoamServer.start(box, "--apocrypha=0");
    AtomicIntegerArray beforeKill = writeUntil(killed, "killed", killed::kill);
    LoamServer stopped = LoamServer.start(box, "--apocrypha=0");
    AtomicIntegerArray beforeStop = writeUntil(stopped, "stopped", () -> stopped.stop().ok());

    assertThat(box.store().resolve("socket")).doesNotExist();
    try (Store store = Loam.open(box.store())) {
      for (int writer = 0; writer < WRITERS; writer++) {
        int acknowledged = beforeKill.get(writer);
        assertThat(store.keys(Key.of("apocrypha", "killed", "w" + writer)))
            .hasSizeBetween(acknowledged, acknowledged + 1);
        assertThat(store.keys(Key.of("apocrypha", "stopped", "w" + writer)))
            .hasSize(beforeStop.get(writer));
      }
    }
  }

  /** Ends a server under writing connections, and returns how many writes each saw answered. */
  private static AtomicIntegerArray writeUntil(LoamServer server, String name, Runnable end)
      throws Exception {
    AtomicIntegerArray answered = new AtomicIntegerArray(WRITERS);
    ExecutorService pool = Executors.newCachedThreadPool();
    List<Future<IOException>> writers = new ArrayList<>();
    for (int i = 0; i < WRITERS; i++) {
      int writer = i;
      writers.add(
          pool.submit(
              () -> {
                try (Socket socket = connect(server.port("apocrypha"))) {
                  while (true) {
                    String key = name + "\nw" + writer + "\nk" + answered.get(writer);
                    assertThat(ask(socket, key + "\n=\nv\n")).isEmpty();
                    answered.incrementAndGet(writer);
                  }
                } catch (IOException serverGone) {
                  return serverGone;
                }
              }));
    }
    await()
        .atMost(Running.PATIENCE)
        .until(() -> IntStream.range(0, WRITERS).allMatch(writer -> answered.get(writer) >= 20));
    end.run();
    for (Future<IOException> writer : writers) {
      writer.get();
    }
    pool.shutdown();
    return answered;
  }

  @Test
  void aPortInUseIsOneLine() throws IOException {
    try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      String address = "127.0.0.1:" + taken.getLocalPort();
      assertThat(LoamServer.launch(box, "--apocrypha=" + address).await().failure(125))
          .contains(address, "in use");
    }
    assertThat(LoamServer.launch(box, "--erase-within=5").await().failure(2)).contains("unit");
  }

  @Test
  void logsAndMetricsHoldNoTokenNameOrValue() throws IOException {
    LoamServer server = LoamServer.start(box, "--log-level=trace", "--apocrypha=0");
    server.send("PUT", "/v1/tree/hidden", "\"hidden\"");
    server.send("PUT", "/v1/tree/hidden/hidden?hidden", "hidden");
    server.send("hidden", "/hidden", "");
    try (Socket socket = connect(server.port("apocrypha"))) {
      ask(socket, "hidden\n-\nhidden\n");
    }
    try (Socket socket = connect(server.uri().getPort())) {
      socket.getOutputStream().write(("hidden " + server.token() + "\r\n\r\n").getBytes(UTF_8));
      assertThat(socket.getInputStream().readAllBytes()).asString().startsWith("HTTP/1.1 400");
    }
    String metrics = server.send("GET", "/metrics", "").body();
    server.stop().ok();
    assertThat(metrics)
        .contains("loam_requests_total{listener=\"apocrypha\",outcome=\"refused\"} 1");
    assertThat(server.running().err()).contains("201 PUT /v1/tree/{key}");
    assertThat(metrics + server.running().out() + server.running().err())
        .doesNotContain("hidden", server.token());
  }

  @Test
  void theLimitsOnSizeHoldUnderASmallHeap() throws IOException {
    box.environment().put("LOAM_JAVA_OPTS", "-Xmx256m");
    LoamServer server = LoamServer.start(box, "--apocrypha=0");
    String largest = "[" + string(SCALAR) + "," + string(SCALAR - 7) + "]";
    assertThat(largest.length()).isEqualTo(Limits.COMMIT_BYTES);
    assertThat(server.send("PUT", "/v1/tree/a", largest).statusCode()).isEqualTo(201);
    assertThat(server.send("GET", "/v1/tree/a", "").body().equals(largest)).isTrue();
    try (Socket socket = connect(server.uri().getPort())) {
      String head =
          "PUT /v1/tree/a HTTP/1.0\r\nContent-Length: " + (largest.length() + 1) + "\r\n\r\n";
      socket.getOutputStream().write(head.getBytes(UTF_8));
      assertThat(socket.getInputStream().readAllBytes()).asString().contains("413", "32 MiB");
    }
    assertRefused(server.send("PUT", "/v1/tree/a", string(SCALAR + 1)), "16 MiB");
    assertRefused(server.send("PUT", "/v1/tree/a", "[" + "0,".repeat(5_000_000) + "0]"), "650,000");
    String get = "{\"op\":\"get\",\"key\":[\"a\"]}";
    assertRefused(
        server.send("POST", "/v1/txn", "{\"operations\":[" + get + "," + get + "]}"), "64 MiB");
    server.send("DELETE", "/v1/tree/a", "");

    try (Socket socket = connect(server.port("apocrypha"))) {
      assertThat(ask(socket, "a\n=\n" + "x".repeat(SCALAR))).isEmpty();
      assertThat(ask(socket, "a\n=\n" + "x".repeat(SCALAR + 1))).contains("16 MiB");
      assertThat(ask(socket, "a\n").length()).isEqualTo(SCALAR + 1);
      assertThat(statusesOfReadersThatStall(server, "/v1/tree/apocrypha/a"))
          .containsOnly("200", "503");
      assertThat(ask(socket, "a\n+\n" + "x\n".repeat(5_000_000))).contains("650,000");
      assertThat(ask(socket, "n".repeat(4096) + "\n=\n1")).isEmpty();
      assertThat(ask(socket, "n".repeat(4097) + "\n=\n1")).contains("4 KiB");
    }
  }

  @Test
  @Tag("long")
  void manyLargeRequestsAtOnceFitASmallHeap() {
    box.environment().put("LOAM_JAVA_OPTS", "-Xmx256m");
    LoamServer server = LoamServer.start(box);
    String body = string(SCALAR);
    ExecutorService pool = Executors.newCachedThreadPool();
    List<CompletableFuture<Integer>> statuses =
        IntStream.range(0, 20)
            .mapToObj(
                i ->
                    CompletableFuture.supplyAsync(
                        () -> server.send("PUT", "/v1/tree/k" + i, body).statusCode(), pool))
            .toList();
    assertThat(statuses).allMatch(status -> status.join() == 201);
    pool.shutdown();
  }

  @Test
  @Tag("long")
  void tenThousandIdleConnectionsAreHeld() throws IOException {
    box.environment().put("LOAM_JAVA_OPTS", "-Xmx256m");
    LoamServer server = LoamServer.start(box, "--apocrypha=0", "--timeout=1s");
    List<Socket> sockets = new ArrayList<>();
    try {
      for (int i = 0; i < 10_000; i++) {
        sockets.add(connect(server.port("apocrypha")));
      }
      for (Socket socket : sockets) {
        assertThat(ask(socket, "a\n")).isEmpty();
      }
    } finally {
      for (Socket socket : sockets) {
        socket.close();
      }
    }
  }

  private static List<String> statusesOfReadersThatStall(LoamServer server, String path)
      throws IOException {
    String request =
        "GET " + path + " HTTP/1.0\r\nAuthorization: Bearer " + server.token() + "\r\n\r\n";
    List<Socket> readers = new ArrayList<>();
    for (int i = 0; i < 20; i++) {
      readers.add(connect(server.uri().getPort()));
      readers.get(i).getOutputStream().write(request.getBytes(UTF_8));
    }
    List<String> statuses = new ArrayList<>();
    for (Socket reader : readers) {
      statuses.add(new String(reader.getInputStream().readNBytes(12), UTF_8).substring(9));
    }
    for (Socket reader : readers) {
      reader.close();
    }
    return statuses;
  }

  private static void assertRefused(HttpResponse<String> response, String limit) {
    assertThat(response.statusCode()).isEqualTo(413);
    assertThat(response.body()).contains(limit);
  }

  private static String string(int length) {
    return "\"" + "x".repeat(length) + "\"";
  }

  private static Socket connect(int port) throws IOException {
    Socket socket = new Socket(InetAddress.getLoopbackAddress(), port);
    socket.setSoTimeout((int) Running.PATIENCE.toMillis());
    return socket;
  }

  private static String ask(Socket socket, String words) throws IOException {
    byte[] request = words.getBytes(UTF_8);
    socket
        .getOutputStream()
        .write(ByteBuffer.allocate(4 + request.length).putInt(request.length).put(request).array());
    DataInputStream in = new DataInputStream(socket.getInputStream());
    return new String(in.readNBytes(in.readInt()), UTF_8);
  }
}
