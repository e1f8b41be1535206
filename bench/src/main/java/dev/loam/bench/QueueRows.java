package dev.loam.bench;

import static dev.loam.bench.ResultTable.Target.atLeast;
import static dev.loam.bench.ResultTable.Target.atMost;

import dev.loam.Key;
import dev.loam.Loam;
import dev.loam.StepOptions;
import dev.loam.Store;
import dev.loam.Value;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

/** What a claim costs in a queue that is full or crowded, and a cache hit through loamc. */
final class QueueRows {
  private static final int CLAIMS = 2_000;
  private static final int HOLDERS = 1_000;
  private static final int ITEMS_IN_A_COMMIT = 10_000;

  private QueueRows() {}

  static void claims(Bench bench, ResultTable table) throws Exception {
    Key delayed = Key.of("delayed");
    Key crowded = Key.of("crowded");
    CountDownLatch isOver = new CountDownLatch(1);
    ExecutorService holders = Executors.newCachedThreadPool();
    try (Store plainStore = Loam.open(bench.path("plain-queue"));
        Store delayedStore = Loam.open(bench.path("delayed-queue"));
        Store crowdedStore = Loam.open(bench.path("crowded-queue"))) {
      // With an ordinary item in front of them, the first claim has to get past the delayed ones.
      delayedStore.append(delayed, items(1));
      for (int left = bench.keys; left > 0; left -= ITEMS_IN_A_COMMIT) {
        delayedStore.appendDelayed(
            delayed, Duration.ofDays(1), items(Math.min(left, ITEMS_IN_A_COMMIT)));
      }
      hold(crowdedStore, crowded, holders, isOver);
      Bench.Trial plain = () -> claimRate(plainStore, Key.of("plain"));
      plain.run();
      double[] rates =
          bench.compare(
              plain,
              () -> claimRate(delayedStore, delayed),
              () -> claimRate(crowdedStore, crowded));
      String beside = "Claims beside " + ResultTable.figure(bench.keys) + " delayed items";
      table.add(beside, "/s", rates[1], "beside none", rates[0], atLeast(0.8));
      table.add(
          "Claims beside 1,000 holders", "/s", rates[2], "beside none", rates[0], atLeast(0.8));
      isOver.countDown();
      holders.shutdown();
      holders.awaitTermination(1, TimeUnit.MINUTES);
    } finally {
      holders.shutdownNow();
    }
  }

  /** Their leases are long, so that the claims are measured and not the holders' renewals. */
  private static void hold(Store store, Key queue, ExecutorService holders, CountDownLatch isOver)
      throws InterruptedException {
    StepOptions options = StepOptions.DEFAULTS.withLease(Duration.ofHours(1));
    CountDownLatch holding = new CountDownLatch(HOLDERS);
    store.append(queue, items(HOLDERS));
    for (int i = 0; i < HOLDERS; i++) {
      var unused =
          holders.submit(
              () ->
                  store.claim(
                      queue,
                      options,
                      (item, run) -> {
                        holding.countDown();
                        isOver.await();
                      }));
    }
    if (!holding.await(2, TimeUnit.MINUTES)) {
      throw new IllegalStateException(holding.getCount() + " holders got no item");
    }
  }

  private static double claimRate(Store store, Key queue) {
    store.append(queue, items(CLAIMS));
    long start = System.nanoTime();
    for (int i = 0; i < CLAIMS; i++) {
      if (!store.claim(queue, item -> {})) {
        throw new IllegalStateException("a claim on " + queue + " found no item");
      }
    }
    return CLAIMS / Bench.secondsSince(start);
  }

  private static Value[] items(int count) {
    return IntStream.range(0, count).mapToObj(Value::of).toArray(Value[]::new);
  }

  static void cacheHit(Bench bench, ResultTable table) throws Exception {
    Path store = bench.path("prompt");
    String database = bench.path("prompt.db").toString();
    Service server = Service.loam(bench, store).ready();
    String[] hit = {
      Bench.HOME.resolve("clients/c/loamc").toString(),
      "--store",
      store.toString(),
      "prompt",
      "--cache",
      "1h",
      "--",
      "date",
      "+%N"
    };
    String[] miss = hit.clone();
    miss[0] = Bench.LOAM;
    String first = Bench.output(miss);
    if (!Bench.output(hit).equals(first)) {
      throw new IOException("loamc has not found what loam stored");
    }
    Bench.output(
        "sqlite3",
        database,
        "CREATE TABLE cache (key TEXT PRIMARY KEY, value); INSERT INTO cache VALUES ('prompt', 1)");
    double[] times =
        Bench.compare(
            ShellSuite.RUNS * 10 * bench.rounds,
            Bench.process(hit),
            Bench.process("sqlite3", database, "SELECT value FROM cache WHERE key = 'prompt'"));
    table.add(
        "A `--cache` hit through `loamc`",
        "ms",
        times[0],
        "`sqlite3` reading one row",
        times[1],
        atMost(1));
    server.kill();
  }
}
