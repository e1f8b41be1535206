package dev.loam.bench;

import dev.loam.bench.ResultTable.Target;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/**
 * One call at a time through each client library, beside Redis's for the same language. It needs
 * Debian's {@code python3-redis}, Node and npm.
 */
final class LibrariesSuite {
  private static final String NODE_REDIS = "redis@5.12.5";
  private static final int KEYS = 1000;
  private static final String TEXT = "x".repeat(100);
  private static final Target LEVEL = Target.atMost(1).withFloor(1.5);

  private final Bench bench;
  private final ResultTable table;
  private final Service loam;
  private final Service redis;

  private LibrariesSuite(Bench bench, ResultTable table) throws Exception {
    this.bench = bench;
    this.table = table;
    loam = Service.loam(bench, bench.path("loam")).ready();
    redis = Service.redis(bench).ready();
    for (int i = 0; i < KEYS; i++) {
      String name = String.format(Locale.ROOT, "k%04d", i);
      loam.ask(wire -> wire.http("PUT", "/v1/tree/kv/" + name, '"' + TEXT + '"'));
      redis.ask(wire -> wire.redis("SET kv:" + name + " " + TEXT));
    }
  }

  static void run(Bench bench, ResultTable table) throws Exception {
    LibrariesSuite suite = new LibrariesSuite(bench, table);
    bench.runIfWanted(Row.PYTHON, () -> suite.python("Python", "redis-py", "blocking"));
    bench.runIfWanted(Row.ASYNCIO, () -> suite.python("asyncio", "redis.asyncio", "asyncio"));
    bench.runIfWanted(Row.NODE, suite::node);
  }

  private void python(String client, String peer, String style) throws Exception {
    String path = "PYTHONPATH=" + Bench.HOME.resolve("clients/python/src");
    String script = Bench.HOME.resolve("bench/src/main/python/clients.py").toString();
    compare(client, peer, List.of("env", path, "/usr/bin/python3", "-B", script, style));
  }

  private void node() throws Exception {
    String script = Bench.HOME.resolve("bench/src/main/js/clients.mjs").toString();
    compare("Node", "node-redis", List.of("env", "NODE_PATH=" + nodeRedis(), "node", script));
  }

  private static Path nodeRedis() throws IOException, InterruptedException {
    Path home = Bench.HOME.resolve("bench/target").resolve(NODE_REDIS);
    if (!Files.exists(home.resolve("node_modules/redis"))) {
      Bench.output("npm", "install", "--silent", "--prefix", home.toString(), NODE_REDIS);
    }
    return home.resolve("node_modules");
  }

  private void compare(String client, String peer, List<String> program) throws Exception {
    for (String work : List.of("get", "set")) {
      double[] micros =
          bench.compare(trial(program, "loam", loam, work), trial(program, "redis", redis, work));
      String call = work.equals("get") ? "A get" : "A durable set";
      table.add(call + " from " + client, "µs", micros[0], peer, micros[1], LEVEL);
    }
  }

  private Bench.Trial trial(List<String> program, String store, Service service, String work) {
    List<String> command = new ArrayList<>(program);
    command.addAll(List.of(store, work, "" + service.port, "" + bench.seconds));
    return () -> Double.parseDouble(Bench.output(command.toArray(String[]::new)));
  }
}
