package dev.loam.bench;

import static dev.loam.bench.ResultTable.Target.atMost;

import dev.loam.Key;
import dev.loam.Lifetime;
import dev.loam.Loam;
import dev.loam.Policy;
import dev.loam.Store;
import dev.loam.Value;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Random;
import java.util.function.IntFunction;

/** The disk space that a store takes, beside the data in it. */
final class DiskRows {
  private DiskRows() {}

  static void run(Bench bench, ResultTable table) throws Exception {
    if (bench.wants(Row.RECORDS)) {
      records(bench, table);
    }
    if (bench.wants(Row.PEAK_DISK)) {
      overwrites(bench, table);
    }
  }

  private static void records(Bench bench, ResultTable table) throws Exception {
    int count = bench.keys / 5;
    double[] rates =
        bench.compare(
            () -> rate(bench.path("rate-of-records"), count, DiskRows::record),
            () -> rate(bench.path("rate-of-texts"), count, i -> Value.of(Dataset.text(i))));
    String records = ResultTable.figure(count) + " records of four short fields";
    table.add(
        "Writing " + records, "/s", rates[0], "plain values", rates[1], ResultTable.Target.NONE);

    Path directory = bench.path("records");
    rate(directory, count, DiskRows::record);
    try (Store store = Loam.open(directory)) {
      store.compact();
    }
    long jsonBytes = 0;
    for (int i = 0; i < count; i++) {
      jsonBytes += ("\"" + Dataset.leaf(i) + "\":" + record(i).toJson() + ",").length();
    }
    table.add(
        "Disk for them, after compaction",
        "MB",
        (double) Bench.bytesIn(directory) / 1e6,
        "their JSON",
        (double) jsonBytes / 1e6,
        atMost(1).withFloor(1.3));
  }

  /** Returns an object that takes 140 bytes of JSON with its name. */
  private static Value record(int number) {
    String text = Dataset.text(number);
    return Value.object(
        Map.of(
            "name", Value.of(text.substring(7, 31)),
            "email", Value.of(text.substring(31, 55) + "@example.com"),
            "city", Value.of(text.substring(55, 79)),
            "score", Value.of(1000 + number % 9000)));
  }

  private static double rate(Path directory, int count, IntFunction<Value> value) {
    try (Store store = Loam.open(directory)) {
      long start = System.nanoTime();
      Dataset.writeAll(
          count, i -> store.putAsync(Key.of("users", Dataset.leaf(i)), value.apply(i)));
      return count / Bench.secondsSince(start);
    }
  }

  private static void overwrites(Bench bench, ResultTable table) throws IOException {
    Path directory = Dataset.filled(bench.path("overwritten"), bench.keys, Lifetime.sticky());
    Random random = new Random(1);
    long peak = 0;
    long peakWithoutLog = 0;
    try (Store store = Loam.open(directory)) {
      // The history has a budget of its own, which the suite for it measures.
      store.policy(Key.root(), Policy.NONE.withHistory(Duration.ZERO));
      store.compact();
      for (int part = 0; part < 1000; part++) {
        Dataset.writeAll(
            bench.keys / 100,
            i -> {
              int number = random.nextInt(bench.keys);
              return store.putAsync(Dataset.key(number), Value.of(Dataset.text(number)));
            });
        peak = Math.max(peak, Bench.bytesIn(directory));
        peakWithoutLog =
            Math.max(peakWithoutLog, Bench.bytesIn(directory, name -> !name.startsWith("log-")));
      }
    }
    String overwrites = ResultTable.figure(10.0 * bench.keys) + " overwrites, with no history";
    addSize(bench, table, "Disk after " + overwrites, Bench.bytesIn(directory), atMost(3));
    addSize(bench, table, "Disk at its peak, during a merge", peak, ResultTable.Target.NONE);
    addSize(bench, table, "The same without the log", peakWithoutLog, atMost(2).withFloor(3));
  }

  private static void addSize(
      Bench bench, ResultTable table, String work, long bytes, ResultTable.Target target) {
    double live = (double) bench.keys * Dataset.RECORD_BYTES / 1e6;
    table.add(work, "MB", (double) bytes / 1e6, "live data", live, target);
  }
}
