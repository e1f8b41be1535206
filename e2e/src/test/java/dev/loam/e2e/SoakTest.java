package dev.loam.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.loam.Durations;
import dev.loam.Key;
import dev.loam.Lifetime;
import dev.loam.Loam;
import dev.loam.MinuteJob;
import dev.loam.MovingRecords;
import dev.loam.Store;
import dev.loam.Value;
import dev.loam.Watch;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.ToLongFunction;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * Every door at a steady pace, with clients that come, go and are killed. Live data stays the same
 * size while new keys keep arriving, so whatever grows has leaked. {@code -Dsoak=2h} sets the
 * length.
 */
@Tag("long")
class SoakTest {
  private static final Duration LENGTH = Durations.parse(System.getProperty("soak", "30m"));
  private static final Duration ROUND = Duration.ofMillis(100);
  private static final int ROUNDS_FOR_A_PROCESS = 50;
  private static final int ROUNDS_FOR_A_SAMPLE = 50;
  private static final String TEXT = "x".repeat(4000);
  private static final Key COUNT = Key.of("count");
  private static final MovingRecords REMOTE_LEDGER = new MovingRecords(Key.of("remote ledger"));
  private static final MovingRecords EMBEDDED_LEDGER = new MovingRecords(Key.of("embedded ledger"));

  /** Overwriting this much in each round fills the history's budget in about a minute. */
  private static final int BALLAST_BYTES = 128 << 10;

  /** Each line is one visit. SERVER is the server's URL, and N is new each time. */
  private static final List<String> VISITS =
      List.of(
          "loam --ttl 20s visits $N = embedded",
          "loam --server $SERVER --ttl 20s visits $N = remote",
          "loam --server $SERVER --ttl 20s locks $N --lock -- true",
          "loam jobs + $N && loam --server $SERVER jobs --claim -- true",
          "loam --server $SERVER locks remote --lock -- sh -c 'kill -9 $PPID'; test $? = 137",
          "loam locks local --lock -- sh -c 'kill -9 $PPID'; test $? = 137",
          "loam --server $SERVER count --watch | head -1 | grep -q count",
          "loam --ttl 20s cache $N --cache 10s -- echo cached",
          "loam --server $SERVER 'remote ledger' left --find --sort turn | grep -q serial",
          "loam note = $N && loam note = slip && loam note --undo && test $(loam note) = $N",
          "loam --server $SERVER --export >/dev/null",
          "loam --backup copy$N && loam --store copy$N --check && rm -r copy$N");

  @RegisterExtension final Sandbox box = new Sandbox();
  private final AtomicLong delivered = new AtomicLong();
  private final List<Footprint> samples = new ArrayList<>();
  private Doors doors;
  private long warmHeapKib;

  @Test
  void memoryDescriptorsAndDiskLevelOff() throws Exception {
    box.environment().put("LOAM_JAVA_OPTS", "-Xmx256m");
    doors = Doors.start(box, "--erase-within=1m", "--webhook-allow=127.0.0.1");
    LoamServer server = doors.server();
    box.environment().put("LOAM_TOKEN", server.token());
    box.environment().put("SERVER", server.uri().toString());
    box.loam("count", "--set", "0").ok();
    HttpServer receiver = startReceiver();
    try (Store remote = Loam.connect(server.uri(), server.token());
        Store embedded = Loam.open(box.store())) {
      remote.subscribe("news", "http://127.0.0.1:" + receiver.getAddress().getPort());
      REMOTE_LEDGER.create(remote);
      EMBEDDED_LEDGER.create(embedded);
      long rounds = run(remote, embedded);

      REMOTE_LEDGER.verify(embedded);
      EMBEDDED_LEDGER.verify(remote);
      MinuteJob.verify(remote, LENGTH);
      assertThat(remote.fetch(COUNT).asLong()).isEqualTo(3 * rounds);
      Awaitility.await().atMost(Running.PATIENCE).until(() -> delivered.get() >= rounds);
      assertThat(liveHeapKib()).as("live heap in KiB").isLessThan(warmHeapKib + (2 << 10));
    } finally {
      receiver.stop(0);
    }
    assertThat(server.stop().ok()).startsWith("ready");
    assertThat(server.running().err()).doesNotContain("ERROR", "Exception");
    box.loam("--check").ok();
    assertLevel("memory in KiB", Footprint::memoryKib, 8 << 10);
    assertLevel("descriptors", Footprint::descriptors, 8);
    assertLevel("threads", Footprint::threads, 4);
    assertLevel("mapped files", Footprint::mappedFiles, 16);
    assertLevel("disk in KiB", Footprint::diskKib, 8 << 10);
  }

  private long run(Store remote, Store embedded) throws Exception {
    long end = System.nanoTime() + LENGTH.toNanos();
    Running visitor = box.startBash("true");
    long round = 0;
    for (int visits = 0; System.nanoTime() < end; round++) {
      long next = System.nanoTime() + ROUND.toNanos();
      useJava(remote, round);
      useJava(embedded, round);
      useHistory(round % 2 == 0 ? remote : embedded, round);
      useHttp(round);
      useBorrowedProtocols(round);
      hangUpHalfWay();
      if (round % ROUNDS_FOR_A_PROCESS == 0 && !visitor.process().isAlive()) {
        visitor.await().ok();
        visitor = box.startBash("N=" + round + "\n" + VISITS.get(visits++ % VISITS.size()));
      }
      if (warmHeapKib == 0 && end - System.nanoTime() < LENGTH.toNanos() * 2 / 3) {
        warmHeapKib = liveHeapKib();
      }
      if (round % ROUNDS_FOR_A_SAMPLE == 0) {
        useNewConnection();
        samples.add(Footprint.of(doors.server().running().process(), box.store()));
        System.out.println("round " + round + ": " + samples.get(samples.size() - 1));
      }
      TimeUnit.NANOSECONDS.sleep(next - System.nanoTime());
    }
    visitor.close();
    return round;
  }

  /** Resident memory also grows as code is compiled. What a collection leaves shows leaks alone. */
  private long liveHeapKib() {
    box.bash("loam --server $SERVER --compact").ok();
    long pid = doors.server().running().process().pid();
    String census = "\"$JAVA_HOME/bin/jcmd\" %d GC.class_histogram | awk '/^Total/ {print $3}'";
    long kib = Long.parseLong(box.bash(census.formatted(pid)).ok().strip()) >> 10;
    System.out.println("live heap in KiB: " + kib);
    return kib;
  }

  private static void useJava(Store store, long round) throws InterruptedException {
    try (Watch watch = store.watch(COUNT)) {
      store.update(tx -> tx.put(COUNT, Value.of(tx.fetch(COUNT).asLong() + 1)));
      assertThat(watch.poll(Running.PATIENCE)).isPresent();
    }
    store.put(Key.of("java", "n" + round), Value.of(TEXT), Lifetime.idle(Duration.ofSeconds(20)));
    store.append(Key.of("queue"), Value.of(round));
    store.lock(
        Key.of("locks", "queue"), () -> assertThat(store.shift(Key.of("queue"))).isPresent());
  }

  /** The ledgers need their recent history, while the ballast's is pushed out all the time. */
  private static void useHistory(Store store, long round) {
    byte[] ballast = new byte[BALLAST_BYTES];
    new Random(round).nextBytes(ballast);
    store.put(Key.of("ballast"), Value.of(ballast));
    (round % 2 == 0 ? REMOTE_LEDGER : EMBEDDED_LEDGER).work(store, round % 3 == 0);
    MinuteJob.offer(store);
  }

  private void useHttp(long round) {
    String path = "/v1/tree/http/" + round % 200;
    doors.ok("http", "PUT", path, "\"" + round + TEXT + "\"");
    assertThat(doors.ok("http", "GET", path, "")).contains(round + TEXT);
    doors.ok("http", "POST", "/v1/query", "[\"count\", \"--incr\"]");
    doors.ok("http", "POST", "/v1/query", "[\"http\", \"--keys\"]");
    String publish = "{\"operations\":[{\"op\":\"publish\",\"key\":[\"news\"],\"value\":1}]}";
    doors.ok("http", "POST", "/v1/txn", publish);
    assertThat(doors.send("http", "GET", "/v1/tree/none/" + round, "").statusCode()).isEqualTo(404);
  }

  private void useBorrowedProtocols(long round) throws IOException {
    String entry = "{\"key\":\"k%d\",\"value\":\"%s\",\"ttl\":0.3}".formatted(round, TEXT);
    doors.ok("speedy", "POST", "/kv/", entry);
    doors.ok("humus", "POST", "/a/" + round + "?lifetime=20s&also=/b", "\"" + round + "\"");
    assertThat(doors.ok("humus", "GET", "/a", "")).contains("\"" + round + "\"");
    String key = "\"k" + round % 200 + "\"";
    assertThat(doors.scalaris("write", key + ",{\"type\":\"as_is\",\"value\":1}")).contains("ok");
    assertThat(doors.apocrypha("k" + round % 200, "=", TEXT)).isEmpty();
    assertThat(doors.apocrypha("k" + round % 200)).isEqualTo(TEXT + "\n");
  }

  /** Leaves an event stream, a request whose body never ends, and half a frame. */
  private void hangUpHalfWay() throws IOException {
    LoamServer server = doors.server();
    String head = " HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer " + server.token();
    try (Socket watcher = Doors.connect(server.uri().getPort());
        Socket writer = Doors.connect(server.uri().getPort());
        Socket asker = Doors.connect(server.port("apocrypha"))) {
      watcher.getOutputStream().write(("GET /v1/watch/quiet" + head + "\r\n\r\n").getBytes(UTF_8));
      String put = "PUT /v1/tree/half" + head + "\r\nContent-Length: 1000000\r\n\r\n\"" + TEXT;
      writer.getOutputStream().write(put.getBytes(UTF_8));
      asker.getOutputStream().write(new byte[] {0, 16, 0, 0, 'a'});
      assertThat(watcher.getInputStream().readNBytes(12)).asString(UTF_8).endsWith("200");
    }
  }

  private void useNewConnection() {
    try (Store store = Loam.connect(doors.server().uri(), doors.server().token())) {
      store.transaction(tx -> tx.put(Key.of("turn"), tx.fetch(COUNT)));
    }
    doors.ok("http", "GET", "/metrics", "");
  }

  private HttpServer startReceiver() throws IOException {
    HttpServer receiver =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    receiver.createContext(
        "/",
        exchange -> {
          exchange.getRequestBody().readAllBytes();
          delivered.incrementAndGet();
          exchange.sendResponseHeaders(204, -1);
          exchange.close();
        });
    receiver.start();
    return receiver;
  }

  /**
   * The first third warms up. The last third may pass the second by a tenth and a bit. Each is
   * taken without its highest tenth of samples, as the JIT compiler takes up to 40 MB for a few
   * seconds.
   */
  private void assertLevel(String what, ToLongFunction<Footprint> measure, long slack) {
    long[] highs = new long[3];
    for (int third = 0; third < 3; third++) {
      List<Footprint> part =
          samples.subList(third * samples.size() / 3, (third + 1) * samples.size() / 3);
      highs[third] = part.stream().mapToLong(measure).sorted().toArray()[part.size() * 9 / 10];
    }
    System.out.printf("%s by thirds: %d, %d, %d%n", what, highs[0], highs[1], highs[2]);
    assertThat(highs[2]).as(what).isLessThanOrEqualTo(highs[1] + highs[1] / 10 + slack);
  }
}
