package dev.loam.bench;

import static dev.loam.bench.ResultTable.Target.atLeast;
import static dev.loam.bench.ResultTable.Target.atMost;

import dev.loam.bench.ResultTable.Target;
import dev.loam.bench.Service.Keys;
import dev.loam.bench.Service.Load;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntToDoubleFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One server beside the best of its rivals (Redis and Valkey), one etcd node, a server that stores
 * nothing, and another build.
 */
final class ServerSuite {
  /** Filling etcd with a million keys takes minutes. Fewer keys are in its favour. */
  static final int ETCD_KEYS = 100_000;

  private final Bench bench;
  private final ResultTable table;
  private final Keys keys;
  private final Server loam;
  private final Server redis;
  private final Map<String, Server> rivals = new LinkedHashMap<>();
  private final Server echo;
  private final @Nullable Server baseline;

  /** A server, and the port and protocol on which it is loaded. */
  private record Server(Service service, String protocol, int port) {
    static Server loam(Bench bench, Path checkout) throws Exception {
      int port = Bench.freePort();
      Service service =
          Service.loam(
              bench,
              checkout,
              bench.path("loam-" + port),
              "--apocrypha=127.0.0.1:" + port,
              "--apocrypha-whole-tree");
      return new Server(service.ready(), "apocrypha", port);
    }

    static Server of(Service service, String protocol) throws Exception {
      return new Server(service.ready(), protocol, service.port);
    }

    Server filled(Keys keys) throws Exception {
      load("fill", 50, 16, 600, keys);
      return this;
    }

    Server overHttp() {
      return new Server(service, "http", service.port);
    }

    /** It waits after writes, so that what they leave to do does not count against the next run. */
    Load load(String work, int connections, int inFlight, double seconds, Keys keys)
        throws Exception {
      Load load = Service.load(protocol, port, work, connections, inFlight, seconds, keys);
      Thread.sleep(work.equals("get") ? 0 : 1500);
      return load;
    }

    double privateMegabytes() throws Exception {
      return Bench.megabytes(service.process(), "RssAnon");
    }
  }

  /** A figure, and the rival that has it. */
  private record Best(String rival, double figure) {}

  /** The medians of one comparison. The baseline's rate means nothing if there is none. */
  private record Figures(
      double loam, Best rate, double echo, double baseline, double loamP99, Best p99) {}

  private ServerSuite(Bench bench, ResultTable table, Keys keys) throws Exception {
    this.bench = bench;
    this.table = table;
    this.keys = keys;
    loam = Server.loam(bench, Bench.HOME).filled(keys);
    redis = Server.of(Service.redis(bench), "resp").filled(keys);
    rivals.put("Redis", redis);
    rivals.put(
        "Redis with 2 I/O threads",
        Server.of(Service.redis(bench, "redis-server", 2), "resp").filled(keys));
    rivals.put("Valkey", Server.of(Service.redis(bench, "valkey-server", 1), "resp").filled(keys));
    echo = Server.of(Service.echo(bench), "apocrypha");
    baseline = bench.baseline == null ? null : Server.loam(bench, bench.baseline).filled(keys);
  }

  static void run(Bench bench, ResultTable table) throws Exception {
    if (bench.wantsAnyBetween(Row.PIPED_WRITES, Row.RESTART)) {
      ServerSuite suite = new ServerSuite(bench, table, Keys.grouped(bench.keys));
      bench.runIfWanted(Row.PIPED_WRITES, suite::pipedWrites);
      bench.runIfWanted(Row.SINGLE_WRITES, suite::singleWrites);
      bench.runIfWanted(Row.ONE_CONNECTION, suite::oneConnection);
      bench.runIfWanted(Row.PIPED_READS, suite::pipedReads);
      bench.runIfWanted(Row.SINGLE_READS, suite::singleReads);
      bench.runIfWanted(Row.MEMORY, suite::memory);
      bench.runIfWanted(Row.MIXED, () -> suite.shape("mix", "Half reads, half writes", suite.keys));
      bench.runIfWanted(Row.SKEWED, () -> suite.shapes("of skewed keys", Keys.skewed(bench.keys)));
      bench.runIfWanted(Row.REMOTE_JAVA, suite::remoteJava);
      bench.runIfWanted(Row.HTTP, suite::http);
      bench.runIfWanted(Row.CLIENTS, suite::clients);
      bench.runIfWanted(
          Row.LARGE_VALUES,
          () -> LargeValueRows.run(bench, table, suite.loam.service, suite.loam.port));
      // This comes last, because it leaves Loam cold and the baseline warm.
      bench.runIfWanted(Row.RESTART, suite::restart);
      bench.killProcesses();
    }
    if (bench.wants(Row.FLAT)) {
      Keys flat = Keys.flat(bench.keys);
      new ServerSuite(bench, table, flat).shapes("in one flat object", flat);
      bench.killProcesses();
    }
    bench.runIfWanted(Row.MEMORY_GROWTH, () -> memoryGrowth(bench, table));
  }

  private Figures compare(String work, int connections, int inFlight, double seconds, Keys picked)
      throws Exception {
    List<Bench.Trial> trials = new ArrayList<>();
    trials.add(() -> echo.load(work, connections, inFlight, Math.min(1, seconds), picked).rate());
    trials.add(
        () ->
            baseline == null
                ? 0
                : baseline.load(work, connections, inFlight, seconds, picked).rate());
    for (Server server : loamAndRivals()) {
      double[] p99 = new double[1];
      trials.add(
          () -> {
            Load load = server.load(work, connections, inFlight, seconds, picked);
            p99[0] = load.p99Millis();
            return load.rate();
          });
      trials.add(() -> p99[0]);
    }
    double[] medians = bench.compare(trials.toArray(Bench.Trial[]::new));
    return new Figures(
        medians[2],
        highest(rival -> medians[4 + 2 * rival]),
        medians[0],
        medians[1],
        medians[3],
        lowest(rival -> medians[5 + 2 * rival]));
  }

  private List<Server> loamAndRivals() {
    return Stream.concat(Stream.of(loam), rivals.values().stream()).toList();
  }

  private Best highest(IntToDoubleFunction figureOf) {
    return Collections.max(byRival(figureOf), Comparator.comparingDouble(Best::figure));
  }

  private Best lowest(IntToDoubleFunction figureOf) {
    return Collections.min(byRival(figureOf), Comparator.comparingDouble(Best::figure));
  }

  private List<Best> byRival(IntToDoubleFunction figureOf) {
    List<Best> figures = new ArrayList<>();
    for (String rival : rivals.keySet()) {
      figures.add(new Best(rival, figureOf.applyAsDouble(figures.size())));
    }
    return figures;
  }

  private void add(String work, String unit, double ours, Best best, Target target) {
    table.add(work, unit, ours, best.rival, best.figure, target);
  }

  /** Measures Loam and each rival, and adds Loam's figure beside the lowest of theirs. */
  private void addLowest(String work, String unit, Gauge gauge, Target target) throws Exception {
    double[] figures =
        bench.compare(
            loamAndRivals().stream()
                .map(server -> (Bench.Trial) () -> gauge.of(server))
                .toArray(Bench.Trial[]::new));
    add(work, unit, figures[0], lowest(rival -> figures[1 + rival]), target);
  }

  private interface Gauge {
    double of(Server server) throws Exception;
  }

  /** Adds the rate beside the best rival's and beside the baseline's. */
  private void addRate(String work, Figures figures, Target target) {
    add(work, "/s", figures.loam, figures.rate, target);
    if (baseline != null) {
      table.addBaseline(work, figures.loam, figures.baseline);
    }
  }

  private void pipedWrites() throws Exception {
    Figures piped = compare("set", 50, 16, bench.writeSeconds, keys);
    addRate("Writes, 50 connections, 16 in flight", piped, atLeast(2).withFloor(1.3));
    add("Their p99", "ms", piped.loamP99, piped.p99, atMost(0.5).withFloor(1.25));
  }

  private void singleWrites() throws Exception {
    Figures single = compare("set", 50, 1, bench.writeSeconds, keys);
    String work = "Writes, 50 connections, 1 in flight";
    addRate(work, single, atLeast(2));
    table.add(work, "/s", single.loam, "the echo server", single.echo, Target.NONE);
    add("Their p99", "ms", single.loamP99, single.p99, atMost(0.5));
  }

  private void oneConnection() throws Exception {
    Figures alone = compare("set", 1, 1, bench.seconds, keys);
    double limit = 1 / (1 / alone.echo + 1 / EmbeddedSuite.bareSyncs(bench));
    String work = "Writes, 1 connection";
    table.add(work, "/s", alone.loam, "one sync and one round trip", limit, atLeast(0.9));
    addRate(work, alone, Target.NONE);
  }

  private void pipedReads() throws Exception {
    Figures piped = compare("get", 50, 16, bench.seconds, keys);
    String work = "Reads, 50 connections, 16 in flight";
    addRate(work, piped, atLeast(2).withFloor(1.2));
    table.add(work, "/s", piped.loam, "the echo server", piped.echo, Target.NONE);
  }

  private void singleReads() throws Exception {
    Figures single = compare("get", 50, 1, bench.seconds, keys);
    String work = "Reads, 50 connections, 1 in flight";
    addRate(work, single, Target.NONE);
    table.add(work, "/s", single.loam, "the echo server", single.echo, atLeast(1));
  }

  private void shapes(String how, Keys picked) throws Exception {
    shape("set", "Writes " + how, picked);
    shape("get", "Reads " + how, picked);
  }

  private void shape(String work, String title, Keys picked) throws Exception {
    Figures piped = compare(work, 50, 16, bench.seconds, picked);
    addRate(title + ", 50 connections, 16 in flight", piped, Target.NONE);
  }

  private void memory() throws Exception {
    if (!bench.wants(Row.PIPED_WRITES)) {
      for (Server server : loamAndRivals()) {
        strain(bench, server, keys);
      }
    }
    addLowest(
        "Private memory after those runs",
        "MB",
        Server::privateMegabytes,
        atMost(0.5).withFloor(0.75));
    addLowest(
        "The same with mapped files, which the kernel can drop",
        "MB",
        server -> Bench.megabytes(server.service.process(), "VmRSS"),
        atMost(1.25));
  }

  private static void strain(Bench bench, Server server, Keys keys) throws Exception {
    server.load("set", 50, 16, bench.writeSeconds, keys);
    server.load("get", 50, 16, bench.seconds, keys);
  }

  private static void memoryGrowth(Bench bench, ResultTable table) throws Exception {
    int[] counts = {Math.min(10 * bench.keys, Dataset.MOST_KEYS), bench.keys};
    double[] megabytes = new double[counts.length];
    for (int i = 0; i < counts.length; i++) {
      Keys keys = Keys.grouped(counts[i]);
      Server server = Server.loam(bench, Bench.HOME).filled(keys);
      strain(bench, server, keys);
      megabytes[i] = server.privateMegabytes();
      server.service.kill();
    }
    table.add(
        "Private memory with " + ResultTable.figure(counts[0]) + " keys",
        "MB",
        megabytes[0],
        ResultTable.figure(counts[1]) + " keys",
        megabytes[1],
        atMost(1));
  }

  private void remoteJava() throws Exception {
    try (Contender client = Contender.OfLoam.at(loam.service.url());
        Contender old =
            baseline == null || bench.baseline == null
                ? null
                : Baseline.open(bench.baseline, baseline.service.url())) {
      for (Workload workload : List.of(Workload.READS, Workload.COMMITS, Workload.BATCHES)) {
        boolean isPiped = workload == Workload.BATCHES;
        int threads = isPiped ? 1 : 50;
        String work = workload == Workload.READS ? "get" : "set";
        double[] rates =
            bench.compare(
                () -> workload.rate(bench, client, threads),
                () -> loam.load(work, 50, isPiped ? 16 : 1, bench.seconds, keys).rate(),
                () -> old == null ? 0 : workload.rate(bench, old, threads));
        String title = "Remote Java: " + workload.title(threads);
        table.add(title, "/s", rates[0], "the Apocrypha listener", rates[1], Target.NONE);
        if (old != null) {
          table.addBaseline(title, rates[0], rates[2]);
        }
      }
    }
  }

  private void restart() throws Exception {
    addLowest(
        "Restart to first read", "ms", server -> killAndRestart(server.service), atMost(0.33));
  }

  private static double killAndRestart(Service service) throws Exception {
    service.kill();
    return service.restart();
  }

  private void http() throws Exception {
    Server etcd = Server.of(Service.etcd(bench, 0, Bench.freePort()), "etcd");
    Keys etcdKeys = Keys.grouped(Math.min(ETCD_KEYS, bench.keys));
    Service.load("etcd", etcd.port, "fill", 256, 1, 600, etcdKeys);
    for (String work : List.of("set", "get")) {
      double[] rates =
          bench.compare(
              () -> loam.overHttp().load(work, 50, 1, bench.seconds, keys).rate(),
              () -> etcd.load(work, 50, 1, bench.seconds, etcdKeys).rate(),
              () ->
                  baseline == null
                      ? 0
                      : baseline.overHttp().load(work, 50, 1, bench.seconds, keys).rate());
      String title = "HTTP " + (work.equals("set") ? "writes" : "reads") + ", 50 connections";
      table.add(title, "/s", rates[0], "etcd", rates[1], atLeast(5));
      if (baseline != null) {
        table.addBaseline(title, rates[0], rates[2]);
      }
    }
    etcd.service.kill();
  }

  private void clients() throws Exception {
    double[] times =
        Bench.compare(
            ShellSuite.RUNS * 10,
            Bench.process(
                Bench.HOME.resolve("clients/c/loamc").toString(),
                "--store",
                bench.path("loam-" + loam.port).toString(),
                "-s",
                "bench",
                "g007",
                "k0000007"),
            Bench.process("redis-cli", "-p", "" + redis.port, "get", "bench:g007:k0000007"));
    table.add("`loamc`, whole process", "ms", times[0], "redis-cli", times[1], atMost(1));

    double without = loam.load("get", 50, 1, bench.seconds, keys).rate();
    List<ProtocolClient> idle = new ArrayList<>();
    while (idle.size() < 10_000) {
      idle.add(new ProtocolClient(loam.port));
    }
    double with = loam.load("get", 50, 1, bench.seconds, keys).rate();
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
        Target.NONE);
  }
}
