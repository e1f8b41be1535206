package dev.loam.bench;

import static dev.loam.bench.Table.Target.atLeast;
import static dev.loam.bench.Table.Target.atMost;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** One server beside Redis, one etcd node and a server that stores nothing. */
final class ServerSuite {
  /** Filling etcd with a million keys takes minutes. Fewer keys are in its favour. */
  static final int ETCD_KEYS = 100_000;

  private final Bench bench;
  private final Table table;
  private final int apocrypha = Bench.freePort();
  private final Service loam;
  private final Service redis;
  private final Service echo;

  private ServerSuite(Bench bench, Table table) throws Exception {
    this.bench = bench;
    this.table = table;
    loam =
        Service.loam(
                bench,
                bench.path("loam"),
                "--apocrypha=127.0.0.1:" + apocrypha,
                "--apocrypha-whole-tree")
            .ready();
    redis = Service.redis(bench).ready();
    echo = Service.echo(bench).ready();
  }

  static void run(Bench bench, Table table) throws Exception {
    ServerSuite suite = new ServerSuite(bench, table);
    Service.load("apocrypha", suite.apocrypha, "fill", 50, 16, 600, bench.keys);
    Service.load("resp", suite.redis.port, "fill", 50, 16, 600, bench.keys);
    suite.writes();
    suite.reads();
    suite.memoryAndRestart();
    suite.http();
    suite.clients();
  }

  /** Returns Loam's rate, Redis's, the echo server's, and then the p99 of the first two. */
  private double[] compare(String work, int connections, int inFlight, double seconds)
      throws Exception {
    ArrayDeque<Double> p99s = new ArrayDeque<>();
    Function<Service.Load, Double> rate =
        load -> {
          p99s.add(load.p99Millis());
          return load.rate();
        };
    return bench.compare(
        () -> rate.apply(settled("apocrypha", apocrypha, work, connections, inFlight, seconds)),
        () -> rate.apply(settled("resp", redis.port, work, connections, inFlight, seconds)),
        () -> settled("apocrypha", echo.port, work, connections, inFlight, 2).rate(),
        p99s::remove,
        p99s::remove);
  }

  /** Waits first, so that what the last server left to do does not count against this one. */
  private Service.Load settled(
      String protocol, int port, String work, int connections, int inFlight, double seconds)
      throws Exception {
    Thread.sleep(1500);
    return Service.load(protocol, port, work, connections, inFlight, seconds, bench.keys);
  }

  private void writes() throws Exception {
    double[] piped = compare("set", 50, 16, bench.writeSeconds);
    table.add(
        "Writes, 50 connections, 16 in flight", "/s", piped[0], "Redis", piped[1], atLeast(2));
    table.add("Their p99", "ms", piped[3], "Redis", piped[4], atMost(0.5));
    double[] single = compare("set", 50, 1, bench.writeSeconds);
    table.add(
        "Writes, 50 connections, 1 in flight", "/s", single[0], "Redis", single[1], atLeast(2));
    table.add("or", "/s", single[0], "the echo server", single[2], atLeast(0.8));
    table.add("Their p99", "ms", single[3], "Redis", single[4], atMost(0.5));
    double[] alone = compare("set", 1, 1, bench.seconds);
    double limit = 1 / (1 / alone[2] + 1 / EmbeddedSuite.bareSyncs(bench));
    table.add(
        "Writes, 1 connection", "/s", alone[0], "one sync and one round trip", limit, atLeast(0.9));
    table.add("Writes, 1 connection", "/s", alone[0], "Redis", alone[1], Table.Target.NONE);
  }

  private void reads() throws Exception {
    double[] piped = compare("get", 50, 16, bench.seconds);
    table.add(
        "Reads, 50 connections, 16 in flight", "/s", piped[0], "Redis", piped[1], atLeast(1.5));
    table.add("or", "/s", piped[0], "the echo server", piped[2], atLeast(0.9));
    double[] single = compare("get", 50, 1, bench.seconds);
    table.add(
        "Reads, 50 connections, 1 in flight", "/s", single[0], "Redis", single[1], atLeast(1));
  }

  private void memoryAndRestart() throws Exception {
    double theirs = Bench.megabytes(redis.process(), "VmRSS");
    table.add(
        "Resident memory after those runs",
        "MB",
        Bench.megabytes(loam.process(), "VmRSS"),
        "Redis",
        theirs,
        atMost(1.25));
    table.add(
        "The same without mapped files, which the kernel can drop",
        "MB",
        Bench.megabytes(loam.process(), "RssAnon"),
        "Redis",
        Bench.megabytes(redis.process(), "RssAnon"),
        Table.Target.NONE);
    double[] restarts = bench.compare(() -> killAndRestart(loam), () -> killAndRestart(redis));
    table.add("Restart to first read", "ms", restarts[0], "Redis", restarts[1], atMost(0.33));
  }

  private static double killAndRestart(Service service) throws Exception {
    service.kill();
    return service.restart();
  }

  private void http() throws Exception {
    Service etcd = Service.etcd(bench, 0, Bench.freePort()).ready();
    int etcdKeys = Math.min(ETCD_KEYS, bench.keys);
    Service.load("etcd", etcd.port, "fill", 256, 1, 600, etcdKeys);
    for (String work : List.of("set", "get")) {
      double[] rates =
          bench.compare(
              () -> settled("http", loam.port, work, 50, 1, bench.seconds).rate(),
              () -> Service.load("etcd", etcd.port, work, 50, 1, bench.seconds, etcdKeys).rate());
      table.add(
          "HTTP " + (work.equals("set") ? "writes" : "reads") + ", 50 connections",
          "/s",
          rates[0],
          "etcd",
          rates[1],
          atLeast(5));
    }
    etcd.kill();
  }

  private void clients() throws Exception {
    double[] times =
        Bench.compare(
            ShellSuite.RUNS * 10,
            Bench.process(
                Bench.HOME.resolve("clients/c/loamc").toString(),
                "--store",
                bench.path("loam").toString(),
                "-s",
                "bench",
                "g007",
                "k0000007"),
            Bench.process("redis-cli", "-p", "" + redis.port, "get", "bench:g007:k0000007"));
    table.add("`loamc`, whole process", "ms", times[0], "redis-cli", times[1], atMost(1));

    double without = settled("apocrypha", apocrypha, "get", 50, 1, bench.seconds).rate();
    List<ProtocolClient> idle = new ArrayList<>();
    while (idle.size() < 10_000) {
      idle.add(new ProtocolClient(apocrypha));
    }
    double with = settled("apocrypha", apocrypha, "get", 50, 1, bench.seconds).rate();
    for (ProtocolClient wire : idle) {
      try (wire) {
        Dataset.check(wire.apocrypha(Dataset.key(7).names()).strip(), 7);
      }
    }
    table.add(
        "Reads beside 10,000 idle connections, which all still work",
        "/s",
        with,
        "without them",
        without,
        Table.Target.NONE);
  }
}
