package dev.loam.e2e;

import static dev.loam.internal.client.BackedStore.backendOf;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.loam.Key;
import dev.loam.Loam;
import dev.loam.LoamException;
import dev.loam.Stat;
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
        .contains("503", "as its heap allows");
    for (Socket socket : idle) {
      socket.close();
    }
    Receiver.eventually(() -> status(send("GET /healthz", "")).equals(OK));
  }

  @Test
  @Tag("long")
  void openTransactionsAreEndedRatherThanTheServer() {
    Value part = Value.of(new byte[4 << 20]);
    List<Session> sessions = new ArrayList<>();
    for (int i = 0; i < 100; i++) {
      sessions.add(keep(backendOf(store).begin(Session.Mode.SHARED)));
      sessions.get(i).execute(new Writes.Put(A, part, null));
    }
    List<String> failures = new ArrayList<>();
    for (Session session : sessions) {
      try {
        session.execute(new Reads.Exists(A));
      } catch (LoamException e) {
        failures.add(e.getMessage());
      }
    }
    assertThat(failures).hasSizeLessThan(sessions.size());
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
    // Sending one counts as four times its size, so three fit in half of the heap.
    assertThat(receiver.mostCallsAtOnce()).isLessThanOrEqualTo(3);
    assertThat(receiver.notices()).extracting(Receiver.Notice::target).doesNotHaveDuplicates();
  }

  @Test
  @Tag("ci")
  void slowReadersBesideHeavyWritesAreEndedRatherThanTheServer() throws Exception {
    store.put(A, Value.list(Collections.nCopies(100, Value.of("x".repeat(100_000)))));
    List<Socket> readers = new ArrayList<>();
    for (int i = 0; i < 18; i++) {
      readers.add(send("GET /v1/tree/a", ""));
      assertThat(status(readers.get(i))).isEqualTo(OK);
      writeMegabytes(i, 12);
    }
    int whole = 0;
    for (Socket reader : readers) {
      reader.shutdownOutput();
      byte[] reply = reader.getInputStream().readAllBytes();
      whole += new String(reply, US_ASCII).endsWith("]\r\n0\r\n\r\n") ? 1 : 0;
    }
    assertThat(whole).isBetween(1, 17);
  }

  @Test
  @Tag("long")
  void soAreIdleTransactionsAndAnEndedExportSaysWhy() throws Exception {
    store.put(A, Value.list(Collections.nCopies(100, Value.of("x".repeat(100_000)))));
    List<Session> sessions = new ArrayList<>();
    List<CompletableFuture<String>> exports = new ArrayList<>();
    CompletableFuture<Boolean> mayRead = new CompletableFuture<>();
    for (int i = 0; i < 18; i++) {
      sessions.add(keep(backendOf(store).begin(Session.Mode.SHARED)));
      exports.add(stalledExport(mayRead));
      writeMegabytes(i, 12);
    }
    mayRead.complete(true);
    assertThat(exports.stream().map(CompletableFuture::join))
        .contains(OK)
        .anyMatch(outcome -> outcome.contains("the reply was ended"));
    assertThatThrownBy(() -> sessions.forEach(session -> session.execute(new Reads.Exists(A))))
        .hasMessageContaining("the transaction was ended");
  }

  @Test
  @Tag("ci")
  void manyPopsOfHugeItemsAtOnceAreServedOrToldToTryAgain() throws Exception {
    int count = 24;
    Value item = Value.of("x".repeat(12 << 20));
    for (int i = 0; i < count; i++) {
      store.append(A, item);
    }
    List<String> statuses = atOnce(count, () -> status(send("POST /v1/tree/a?pop", "")));
    assertThat(statuses).contains(OK, BUSY).isSubsetOf(OK, BUSY);
    assertThat(store.stat(A).orElseThrow().size()).isEqualTo(Collections.frequency(statuses, BUSY));
  }

  @Test
  @Tag("long")
  void remoteClientsThatPopHugeItemsAtOnceLoseNone() throws Exception {
    int count = 24;
    Value item = Value.of("x".repeat(12 << 20));
    for (int i = 0; i < count; i++) {
      store.append(A, item);
    }
    List<String> outcomes =
        atOnce(
            count,
            () -> {
              try (Store client = Loam.connect(server.uri(), server.token())) {
                return client.pop(A).orElseThrow().equals(item) ? OK : "another value";
              } catch (LoamException e) {
                return e.kind() == LoamException.Kind.UNAVAILABLE ? BUSY : e.getMessage();
              }
            });
    assertThat(outcomes).contains(OK).isSubsetOf(OK, BUSY);
    assertThat(store.stat(A).map(Stat::size).orElse(0L))
        .isEqualTo(Collections.frequency(outcomes, BUSY));
  }

  @Test
  @Tag("long")
  void aCrowdOfLargeRequestsIsServedAndLeavesNothingInTheBudget() throws Exception {
    String body = Value.of("x".repeat(1 << 20)).toJson();
    assertThat(atOnce(100, () -> status(send("PUT /v1/tree/a", body)))).containsOnly(OK);
    for (int i = 0; i < 20; i++) {
      send("PUT /v1/tree/a", body).close();
      send("GET /v1/tree/a", "").close();
    }
    while (opened.peek() instanceof Socket) {
      opened.pop().close();
    }
    Receiver.eventually(
        () -> {
          String metrics = server.send("GET", "/metrics", "").body();
          String used =
              metrics.replaceFirst("(?s).*\nloam_memory_budget_used_bytes (\\S+).*", "$1");
          return Double.parseDouble(used) < 100_000;
        });
  }

  private void writeMegabytes(int round, int count) {
    Value part = Value.of("y".repeat(250_000));
    for (int i = 0; i < 4 * count; i++) {
      store.put(Key.of("written", round + "-" + i), part);
    }
  }

  /** Starts an export whose reader stalls at the first bytes, and returns once those have come. */
  private CompletableFuture<String> stalledExport(CompletableFuture<Boolean> mayRead) {
    CompletableFuture<Boolean> hasBegun = new CompletableFuture<>();
    OutputStream stalling =
        new OutputStream() {
          @Override
          public void write(int b) {
            throw new UnsupportedOperationException();
          }

          @Override
          public void write(byte[] bytes, int from, int length) {
            hasBegun.complete(true);
            mayRead.join();
          }
        };
    CompletableFuture<String> outcome =
        CompletableFuture.supplyAsync(
            () -> {
              try {
                backendOf(store).print(new Reads.Export(A, 0), stalling);
                return OK;
              } catch (IOException | LoamException e) {
                return e.getMessage();
              }
            },
            task -> new Thread(task).start());
    CompletableFuture.anyOf(hasBegun, outcome).join();
    return outcome;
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
