package dev.loam.bench;

import static dev.loam.bench.ResultTable.Target.atMost;

import dev.loam.Key;
import dev.loam.Lifetime;
import dev.loam.Loam;
import dev.loam.PastRun;
import dev.loam.Store;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;

/** The hand-over of a lock, the status of many steps, and a loop that has nothing to do. */
final class JobsSuite {
  private static final Key LOCK = Key.of("lock");
  private static final int HANDOVERS = 40;

  /** Each holder notes when it starts and ends, and lasts until the others wait. */
  private static final String SHELL_HOLDERS =
      """
      for i in 1 2 3 4 5 6 7 8; do
        "$0" --store "$1" commands --lock -- bash -c 'echo $EPOCHREALTIME; sleep 0.7; echo $EPOCHREALTIME' &
      done
      wait
      """;

  private JobsSuite() {}

  static void run(Bench bench, ResultTable table) throws Exception {
    handOver(bench, table);
    status(bench, table);
    idleLoop(bench, table);
  }

  private static void handOver(Bench bench, ResultTable table) throws Exception {
    Path path = bench.path("locks");
    try (Store store = Loam.open(path)) {
      addHandOver(table, "between threads", handOverMillis(store, store), store);
      double commandMillis = betweenCommands(path);
      addHandOver(table, "between processes, from release to grant", asRecorded(store), store);
      addHandOver(table, "between commands, with the start of the next", commandMillis, store);
    }
    Service server = Service.loam(bench, path);
    URI uri = URI.create("http://127.0.0.1:" + server.port);
    try (Store one = Loam.connect(uri, null);
        Store other = Loam.connect(uri, null)) {
      Bench.await(() -> one.contains(LOCK));
      addHandOver(table, "between a server's clients", handOverMillis(one, other), one);
    }
    bench.killProcesses();
  }

  private static void addHandOver(ResultTable table, String where, double millis, Store store)
      throws Exception {
    double freeMillis = 1000 / Bench.rate(1, 0.5, random -> store.lock(LOCK, () -> {}));
    table.addAmount("A lock passes " + where, "ms", millis, "a free lock", freeMillis, atMost(10));
  }

  /** The waiter has long been asleep when the lock is released. */
  private static double handOverMillis(Store holder, Store waiter) throws Exception {
    double[] millis = new double[HANDOVERS];
    ExecutorService thread = Executors.newSingleThreadExecutor();
    for (int i = 0; i < HANDOVERS; i++) {
      AtomicLong releasedNanos = new AtomicLong();
      Future<Double> waited =
          holder.withLock(
              LOCK,
              run -> {
                Future<Double> next =
                    thread.submit(
                        () ->
                            waiter.withLock(LOCK, turn -> Bench.secondsSince(releasedNanos.get())));
                Thread.sleep(100);
                releasedNanos.set(System.nanoTime());
                return next;
              });
      millis[i] = waited.get() * 1000;
    }
    thread.shutdown();
    return Bench.percentile(millis, 50);
  }

  private static double betweenCommands(Path store) throws Exception {
    double[] seconds =
        Bench.output("sh", "-c", SHELL_HOLDERS, Bench.LOAM, store.toString())
            .lines()
            .mapToDouble(line -> Double.parseDouble(line.replace(',', '.')))
            .toArray();
    double[] millis = new double[seconds.length / 2 - 1];
    Arrays.setAll(millis, i -> (seconds[2 * i + 2] - seconds[2 * i + 1]) * 1000);
    return Bench.percentile(millis, 50);
  }

  /** Returns the usual gap between the shell's runs, by the store's record of them. */
  private static double asRecorded(Store store) {
    List<PastRun> runs = store.runs(Key.of("commands"));
    double[] millis = new double[runs.size() - 1];
    Arrays.setAll(
        millis,
        i ->
            (double)
                Duration.between(runs.get(i + 1).started(), runs.get(i).started())
                    .minus(runs.get(i + 1).took())
                    .toMillis());
    return Bench.percentile(millis, 50);
  }

  private static void status(Bench bench, ResultTable table) throws Exception {
    int steps = bench.keys / 100;
    Path path = Dataset.filled(bench.path("steps"), 10, Lifetime.sticky());
    try (Store store = Loam.open(path)) {
      for (int i = 0; i < steps; i++) {
        store.every(Key.of("jobs", "job" + i), Duration.ofHours(1), () -> {});
      }
    }
    String store = path.toString();
    Bench.output(Bench.LOAM, "--store", store, "--compact");
    double[] times =
        Bench.compare(
            5 * bench.rounds,
            ShellSuite.read(path),
            Bench.process(Bench.LOAM, "--store", store, "jobs", "--status"),
            Bench.process(Bench.LOAM, "--store", store, "jobs"));
    String work = String.format(Locale.ROOT, "`--status` of %,d steps", steps);
    table.add(work, "ms", times[1], "a read of one key", times[0], atMost(5));
    table.add(work, "ms", times[1], "a read of their records", times[2], atMost(5));
  }

  private static void idleLoop(Bench bench, ResultTable table) throws Exception {
    String store = bench.path("loop").toString();
    Process loop =
        bench.start(
            List.of(Bench.LOAM, "--store", store, "job", "--every", "1d", "--loop", "--", "true"));
    Process worker =
        bench.start(
            List.of(Bench.LOAM, "--store", store, "queue", "--claim", "--loop", "--", "true"));
    Process watch = bench.start(List.of(Bench.LOAM, "--store", store, "other", "--watch"));
    Bench.output(Bench.LOAM, "--store", store, "job", "state", "--await", "done");
    // What follows a write, such as a flush, is not idling.
    Thread.sleep(3_000);
    long startNanos = System.nanoTime();
    double loopBefore = processorSeconds(loop);
    double workerBefore = processorSeconds(worker);
    double watchBefore = processorSeconds(watch);
    Thread.sleep((long) (4_000 * bench.seconds));
    double percent = 100 / Bench.secondsSince(startNanos);
    double watching = (processorSeconds(watch) - watchBefore) * percent;
    addIdle(table, "`--every --loop`", (processorSeconds(loop) - loopBefore) * percent, watching);
    addIdle(
        table, "`--claim --loop`", (processorSeconds(worker) - workerBefore) * percent, watching);
  }

  private static void addIdle(ResultTable table, String loop, double percent, double watching) {
    table.addAmount(
        "An idle " + loop, "% of a core", percent, "an idle `--watch`", watching, atMost(0.5));
  }

  /** The scheduler counts in nanoseconds, where a process's own total has ticks of 10 ms. */
  private static double processorSeconds(Process process) throws IOException {
    long nanos = 0;
    try (var threads = Files.newDirectoryStream(Path.of("/proc/" + process.pid() + "/task"))) {
      for (Path thread : threads) {
        nanos += Long.parseLong(Files.readString(thread.resolve("schedstat")).split(" ", 2)[0]);
      }
    }
    return nanos / 1e9;
  }
}
