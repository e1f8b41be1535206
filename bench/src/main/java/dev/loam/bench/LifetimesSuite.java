package dev.loam.bench;

import static dev.loam.bench.ResultTable.Target.atLeast;
import static dev.loam.bench.ResultTable.Target.atMost;

import dev.loam.Key;
import dev.loam.Lifetime;
import dev.loam.Loam;
import dev.loam.Store;
import dev.loam.Value;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicInteger;

/** What lifetimes cost, beside sticky data. */
final class LifetimesSuite {
  private static final Lifetime DAY = Lifetime.ttl(Duration.ofDays(1));

  private LifetimesSuite() {}

  static void run(Bench bench, ResultTable table) throws Exception {
    if (bench.wantsAnyBetween(Row.IDLE_READS, Row.HUMUS)) {
      Path sticky = Dataset.filled(bench.path("sticky"), bench.keys, Lifetime.sticky());
      Path idle = Dataset.filled(bench.path("idle"), bench.keys, Lifetime.idle(Duration.ofDays(1)));
      bench.runIfWanted(Row.IDLE_READS, () -> idleReads(bench, table, sticky, idle));
      bench.runIfWanted(Row.TTL_WRITES, () -> ttlWrites(bench, table, sticky));
      if (bench.wantsAnyBetween(Row.IDLE_HTTP, Row.HUMUS)) {
        int humus = Bench.freePort();
        Service server = Service.loam(bench, sticky, "--humus=127.0.0.1:" + humus).ready();
        bench.runIfWanted(Row.IDLE_HTTP, () -> idleHttp(bench, table, server, idle));
        bench.runIfWanted(Row.MASS_EXPIRY, () -> massExpiry(bench, table, server));
        bench.runIfWanted(Row.HUMUS, () -> humus(bench, table, humus));
      }
    }
    bench.runIfWanted(Row.ERASURE, () -> ErasureRows.run(bench, table));
  }

  private static void idleHttp(Bench bench, ResultTable table, Service stickyServer, Path idle)
      throws Exception {
    Service idleServer = Service.loam(bench, idle).ready();
    double[] reads =
        bench.compare(
            () -> httpReads(bench, idleServer).rate(), () -> httpReads(bench, stickyServer).rate());
    table.add("HTTP reads of `idle` keys", "/s", reads[0], "sticky", reads[1], atLeast(0.8));
    idleServer.kill();
  }

  private static Service.Load httpReads(Bench bench, Service server) throws Exception {
    Thread.sleep(1500);
    return Service.load("http", server.port, "get", 50, 1, bench.seconds, bench.keys);
  }

  private static void idleReads(Bench bench, ResultTable table, Path stickyPath, Path idlePath)
      throws Exception {
    try (Store sticky = Loam.open(stickyPath);
        Store idle = Loam.open(idlePath)) {
      for (int keys : new int[] {1000, bench.keys}) {
        double[] reads =
            bench.compare(() -> reads(bench, idle, keys), () -> reads(bench, sticky, keys));
        table.add(
            "Java reads among " + ResultTable.figure(keys) + " `idle` keys",
            "/s",
            reads[0],
            "sticky",
            reads[1],
            atLeast(0.8).withFloor(0.5));
      }
    }
  }

  private static void ttlWrites(Bench bench, ResultTable table, Path stickyPath) throws Exception {
    try (Store sticky = Loam.open(stickyPath);
        Store ttl = Loam.open(Dataset.filled(bench.path("ttl"), bench.keys, DAY))) {
      double[] writes =
          bench.compare(
              () -> writes(bench, ttl, DAY), () -> writes(bench, sticky, Lifetime.sticky()));
      table.add(
          "Java writes with a ttl, 50 threads", "/s", writes[0], "plain", writes[1], atLeast(0.8));
    }
  }

  private static double reads(Bench bench, Store store, int keys) throws Exception {
    Thread.sleep(1500);
    return bench.rate(
        1,
        random -> {
          int number = random.nextInt(keys);
          Dataset.check(store.fetch(Dataset.key(number)).asString(), number);
        });
  }

  private static double writes(Bench bench, Store store, Lifetime lifetime) throws Exception {
    return bench.rate(
        50,
        random -> {
          int number = random.nextInt(bench.keys);
          store.put(Dataset.key(number), Value.of(Dataset.text(number)), lifetime);
        });
  }

  private static void massExpiry(Bench bench, ResultTable table, Service server) throws Exception {
    Instant end = Instant.now().plusSeconds(25);
    try (Store store = Loam.connect(URI.create(server.url()), null)) {
      Dataset.writeAll(
          bench.keys,
          i ->
              store.putAsync(
                  Key.of("brief").resolve(Dataset.key(i)),
                  Value.of(Dataset.text(i)),
                  Lifetime.ttl(Duration.between(Instant.now(), end))));
    }
    String[] works = {"get", "set"};
    Callable<double[]> p99s =
        () -> new double[] {p99(bench, server, works[0]), p99(bench, server, works[1])};
    Thread.sleep(Math.max(0, Duration.between(Instant.now(), end).toMillis() - 5000));
    double[] normal = p99s.call();
    Thread.sleep(Math.max(0, Duration.between(Instant.now(), end).toMillis()));
    double[] during = p99s.call();
    table.add("p99 of reads while 1M keys expire", "ms", during[0], "before", normal[0], atMost(3));
    table.add(
        "p99 of writes while 1M keys expire", "ms", during[1], "before", normal[1], atMost(3));
  }

  private static double p99(Bench bench, Service server, String work) throws Exception {
    return Service.load("http", server.port, work, 50, 1, 1, bench.keys).p99Millis();
  }

  private static void humus(Bench bench, ResultTable table, int port) throws Exception {
    try (ProtocolClient wire = new ProtocolClient(port)) {
      for (int i = 0; i < 10; i++) {
        wire.http("POST", "/few/" + i + "?lifetime=1h", "{\"n\":1}");
      }
      Bench.Trial get = () -> 1e6 / bench.rate(1, random -> wire.http("GET", "/few", ""));
      double before = bench.compare(get)[0];
      AtomicInteger posted = new AtomicInteger();
      while (posted.get() < bench.keys / 10) {
        try (ProtocolClients wires = new ProtocolClients(port)) {
          Bench.rate(
              50,
              1,
              random ->
                  wires
                      .mine()
                      .http(
                          "POST",
                          "/many/" + posted.incrementAndGet() + "?lifetime=1h",
                          "{\"n\":1}"));
        }
      }
      table.add(
          "Humus's GET of 10 entities among 100,000",
          "µs",
          bench.compare(get)[0],
          "among 10",
          before,
          ResultTable.Target.NONE);
    }
  }
}
