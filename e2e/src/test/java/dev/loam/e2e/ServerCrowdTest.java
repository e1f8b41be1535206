package dev.loam.e2e;

import static dev.loam.internal.client.BackedStore.backendOf;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import dev.loam.Key;
import dev.loam.Loam;
import dev.loam.LoamException;
import dev.loam.Store;
import dev.loam.Value;
import dev.loam.Watch;
import dev.loam.internal.backend.Session;
import dev.loam.internal.commands.tree.Reads;
import dev.loam.internal.commands.tree.Writes;
import dev.loam.internal.value.Limits;
import dev.loam.internal.webhooks.Receiver;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Clients that together ask for more than a heap of 256 MB wait their turn, or are refused. */
class ServerCrowdTest {
  private static final Key A = Key.of("a");
  private static final String OK = "2xx";
  private static final String BUSY = "503";

  @RegisterExtension final Sandbox box = new Sandbox();
  private final Deque<AutoCloseable> opened = new ConcurrentLinkedDeque<>();
  private LoamServer server;
  private Store store;

  @BeforeEach
  void serve() {
    box.environment().put("LOAM_JAVA_OPTS", "-Xmx256m");
    server = LoamServer.start(box, "--timeout=2m");
    store = keep(Loam.connect(server.uri(), server.token()));
  }

  @AfterEach
  void isAlive() throws Exception {
    assertThat(server.send("PUT", "/v1/tree/alive", "1").statusCode()).isEqualTo(201);
    for (AutoCloseable each : opened) {
      each.close();
    }
    Result ended = server.stop();
    assertThat(ended.ok()).startsWith("ready");
    assertThat(ended.err()).doesNotContain("OutOfMemory", "Exception");
  }

  @Test
  void stalledReadersOfLargeTextAreRefusedOnceTheyFillTheirShare() throws Exception {
    store.put(A, largeText());
    List<String> statuses = new ArrayList<>();
    for (int i = 0; i < 20; i++) {
      statuses.add(status(send("GET /v1/tree/a", "")));
    }

    assertThat(statuses).startsWith(OK).endsWith(BUSY);
  }

  @Test
  void soAreStalledReadersOfRepliesThatAreBuiltWhole() throws Exception {
    store.put(A, Value.of("x".repeat(12 << 20)));
    List<String> statuses = new ArrayList<>();
    for (int i = 0; i < 5; i++) {
      statuses.add(
          status(send("POST /v1/txn", "{\"operations\":[{\"op\":\"get\",\"key\":[\"a\"]}]}")));
    }

    assertThat(statuses).startsWith(OK).endsWith(BUSY);
  }

  @Test
  void watchersThatAreSentALargeEventTakeTurns() throws Exception {
    List<Socket> stalled = new ArrayList<>();
    for (int i = 0; i < 20; i++) {
      stalled.add(send("GET /v1/watch/a", ""));
      assertThat(status(stalled.get(i))).isEqualTo(OK);
    }
    Watch watch = keep(store.watch(A));
    // Small enough to stay in the history, which a watcher that has waited reads it from.
    Value large = Value.of("x".repeat(12 << 20));
    store.put(A, large);
    assertThat(server.send("GET", "/v1/tree/a?keys", "").statusCode()).isEqualTo(409);
    for (Socket socket : stalled) {
      socket.close();
    }

    Value seen = watch.poll(Running.PATIENCE).orElseThrow().changes().get(0).value().orElseThrow();
    assertThat(seen.equals(large)).isTrue();
  }

  @Test
  @Tag("long")
  void stalledReadersOfLongRepliesLeaveWorkersForOthers() throws Exception {
    store.put(A, Value.list(Collections.nCopies(100, Value.of("x".repeat(200_000)))));
    List<String> statuses = new ArrayList<>();
    for (int i = 0; i < 300; i++) {
      statuses.add(status(send("GET /v1/tree/a", "")));
    }

    assertThat(statuses).startsWith(OK).endsWith(BUSY);
    assertThat(server.send("GET", "/metrics", "").statusCode()).isEqualTo(200);
  }

  @Test
  @Tag("long")
  void writersOfTheLargestRequestsTakeTurns() throws Exception {
    String half =
        largeText().toJson().substring(0, Limits.SCALAR_BYTES - 1000).replace('\\', ' ') + '"';
    String body = "[" + half + "," + half + "]";

    assertThat(atOnce(12, () -> status(send("PUT /v1/tree/a", body)))).containsOnly(OK);
  }

  @Test
  @Tag("long")
  void aHeavyRequestWaitsOutAStalledReader() throws Exception {
    server.stop().ok();
    server = LoamServer.start(box, "--timeout=2s");
    Store patient = keep(Loam.connect(server.uri(), server.token()));
    Value large = largeText();
    patient.put(A, large);
    Socket reader = send("GET /v1/tree/a", "");
    assertThat(status(reader)).isEqualTo(OK);

    CompletableFuture<?> write = patient.putAsync(Key.of("b"), large);
    // The reader is too slow to finish and too quick to be dropped, until the write has been
    // refused.
    Receiver.eventually(
        () -> {
          reader.getInputStream().skipNBytes(8 << 10);
          return server
                  .send("GET", "/metrics", "")
                  .body()
                  .matches("(?s).*wire\",outcome=\"failed\"} [1-9].*")
              || write.isDone();
        });
    reader.close();

    write.get();
    assertThat(patient.fetch(Key.of("b")).equals(large)).isTrue();
  }

  @Test
  @Tag("long")
  void watchersOfHeavyRequestsTakeTurnsWithThem() throws Exception {
    String body = "[" + "0,".repeat(600_000) + "0]";
    for (int i = 0; i < 6; i++) {
      Socket watcher = send("GET /v1/watch/a", "");
      assertThat(status(watcher)).isEqualTo(OK);
      drain(watcher);
    }

    assertThat(atOnce(6, () -> status(send("PUT /v1/tree/a", body)))).containsOnly(OK);
  }

  @Test
  @Tag("long")
  void aCrowdOfSmallRequestsOfTinyValuesIsServedOrRefused() throws Exception {
    String body = "[" + "0,".repeat(30_000) + "0]";

    assertThat(atOnce(500, () -> status(send("PUT /v1/tree/a", body))))
        .contains(OK)
        .isSubsetOf(OK, BUSY);
  }

  @Test
  @Tag("long")
  void aCrowdOfHalfSentRequestsIsRefused() throws Exception {
    byte[] half = new byte[100_000];
    Socket last = null;
    for (int i = 0; i < 3_000; i++) {
      last = connect();
      last.getOutputStream().write(head("PUT /v1/tree/a", 2 * half.length));
      last.getOutputStream().write(half);
    }

    assertThat(status(last)).isEqualTo(BUSY);
  }

  @Test
  @Tag("long")
  void aRequestThatIsHeldBackForTooLongIsRefused() throws Exception {
    server.stop().ok();
    server = LoamServer.start(box, "--timeout=3s");
    Socket slow = connect();
    slow.getOutputStream().write(head("PUT /v1/tree/a", Limits.COMMIT_BYTES));
    // More than the budget and the sockets' buffers, so the server has let it overdraw.
    slow.getOutputStream().write(" ".repeat(24 << 20).getBytes(US_ASCII));
    Socket held = send("PUT /v1/tree/b", Value.of("x".repeat(200_000)).toJson());

    Receiver.eventually(
        () -> {
          slow.getOutputStream().write(' ');
          return held.getInputStream().available() > 0;
        });
    assertThat(status(held)).isEqualTo(BUSY);
  }

  @Test
  @Tag("long")
  void connectionsPastTheLimitAreToldSo() throws Exception {
    List<Socket> idle = new ArrayList<>();
    for (int i = 0; i < 13_200; i++) {
      idle.add(connect());
    }

    assertThat(connect().getInputStream().readAllBytes())
        .asString()
        .contains("503", "connections that its heap allows");
    for (Socket socket : idle) {
      socket.close();
    }
    Receiver.eventually(() -> status(send("GET /healthz", "")).equals(OK));
  }

  @Test
  @Tag("long")
  void openTransactionsAreEndedRatherThanTheServer() {
    Value part = Value.of(new byte[4 << 20]);
    Session first = keep(backendOf(store).begin(Session.Mode.SHARED));
    List<String> failures = new ArrayList<>();
    for (int i = 0; i < 100; i++) {
      try {
        keep(backendOf(store).begin(Session.Mode.SHARED)).execute(new Writes.Put(A, part, null));
        first.execute(new Reads.Exists(A));
      } catch (LoamException e) {
        failures.add(e.getMessage());
      }
    }

    assertThat(failures).isNotEmpty().allMatch(message -> message.contains("heap allows"));
    store.update(tx -> tx.put(A, part));
  }

  @Test
  @Tag("long")
  void subscribersToALargeMessageTakeTurns() {
    Receiver receiver = keep(new Receiver());
    for (int i = 0; i < 12; i++) {
      store.subscribe(A, receiver.url() + "/" + i);
    }
    store.publish(A, Value.of("x".repeat(8 << 20)));

    Receiver.eventually(() -> receiver.notices().size() >= 12);
    // Sending one takes four times its size, which is all of the eighth of the heap that they
    // share.
    assertThat(receiver.mostCallsAtOnce()).isEqualTo(1);
    assertThat(receiver.notices()).extracting(Receiver.Notice::target).doesNotHaveDuplicates();
  }

  /** Returns the largest scalar, with so many escapes that it is sent in small pieces. */
  private static Value largeText() {
    return Value.of(("x".repeat(1023) + "\n").repeat(Limits.SCALAR_BYTES / 1024));
  }

  private Socket connect() throws IOException {
    Socket socket = keep(new Socket());
    socket.setReceiveBufferSize(16 << 10);
    socket.setSoTimeout((int) Running.PATIENCE.toMillis());
    socket.connect(new InetSocketAddress(InetAddress.getLoopbackAddress(), server.uri().getPort()));
    return socket;
  }

  private byte[] head(String methodAndPath, int bodyBytes) {
    return "%s HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer %s\r\nContent-Length: %d\r\n\r\n"
        .formatted(methodAndPath, server.token(), bodyBytes)
        .getBytes(US_ASCII);
  }

  private Socket send(String methodAndPath, String body) throws IOException {
    Socket socket = connect();
    socket.getOutputStream().write(head(methodAndPath, body.length()));
    for (int at = 0; at < body.length(); at += 1 << 16) {
      String piece = body.substring(at, Math.min(body.length(), at + (1 << 16)));
      socket.getOutputStream().write(piece.getBytes(US_ASCII));
    }
    return socket;
  }

  /** Reads the start of the status line, and leaves all the rest unread. */
  private static String status(Socket socket) throws IOException {
    String status = new String(socket.getInputStream().readNBytes(12), US_ASCII).substring(9);
    return status.startsWith("2") ? OK : status;
  }

  /** Reads and discards, on a thread of its own, until the socket is closed. */
  private static void drain(Socket socket) {
    new Thread(
            new FutureTask<>(
                () -> socket.getInputStream().transferTo(OutputStream.nullOutputStream())))
        .start();
  }

  private static List<String> atOnce(int callers, Callable<String> call) throws Exception {
    ExecutorService pool = Executors.newCachedThreadPool();
    List<String> results = new ArrayList<>();
    for (Future<String> result : pool.invokeAll(Collections.nCopies(callers, call))) {
      results.add(result.get());
    }
    pool.shutdown();
    return results;
  }

  private <T extends AutoCloseable> T keep(T resource) {
    opened.push(resource);
    return resource;
  }
}
