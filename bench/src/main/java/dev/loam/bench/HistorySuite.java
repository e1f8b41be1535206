package dev.loam.bench;

import static dev.loam.bench.ResultTable.Target.atLeast;
import static dev.loam.bench.ResultTable.Target.atMost;

import dev.loam.Key;
import dev.loam.Lifetime;
import dev.loam.Loam;
import dev.loam.Store;
import dev.loam.Value;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** What it costs to look at the past, and the disk that the past takes. */
final class HistorySuite {
  private static final int HOURS = 7 * 24 - 1;

  /** The key that is looked at changes once in so many hours. */
  private static final int HOURS_BETWEEN_CHANGES = 8;

  private static final int WATCHED = 7;
  private static final Key QUIET = Key.of("settings", "port");
  private static final int QUIET_CHANGES = 100;
  private static final int OVERWRITES_PER_KEY = 6;
  private static final int DISK_SAMPLES = 600;

  private HistorySuite() {}

  static void run(Bench bench, ResultTable table) throws Exception {
    reading(bench, table);
    overwriting(bench, table);
  }

  private static void overwrite(Store store, int keys, int count, Random random) {
    Dataset.writeAll(
        count,
        i -> {
          int number = WATCHED + 1 + random.nextInt(keys - WATCHED - 1);
          return store.putAsync(Dataset.key(number), Value.of(Dataset.text(number)));
        });
  }

  /** In the week there are half as many changes as keys, which the budget has room for. */
  private static void reading(Bench bench, ResultTable table) throws Exception {
    Path directory = bench.path("week");
    SettableClock clock = new SettableClock();
    clock.advance(Duration.ofHours(-HOURS));
    Random random = new Random(1);
    try (Store store = Loam.open(directory, clock.settings())) {
      Dataset.fill(store, bench.keys, Lifetime.sticky());
      for (int hour = 0; hour < HOURS; hour++) {
        if (hour % HOURS_BETWEEN_CHANGES == 0) {
          store.put(Dataset.key(WATCHED), Value.of("hour " + hour));
        }
        overwrite(store, bench.keys, bench.keys / 2 / HOURS, random);
        clock.advance(Duration.ofHours(1));
      }
    }
    String[] plain = loam(directory, List.of());
    String[] history = loam(directory, List.of(), "--history", "--limit", "10");
    String[] past = loam(directory, List.of("--at", (HOURS - 20) + "h"));
    if (Bench.output(history).lines().count() != 10 || !Bench.output(past).equals("hour 16\n")) {
      throw new IllegalStateException("the history is not what was written");
    }
    double[] millis =
        Bench.compare(
            ShellSuite.RUNS * bench.rounds,
            Bench.process(plain),
            Bench.process(history),
            Bench.process(past));
    List<String> works = List.of("`--history --limit 10` of one key", "`--at` six days ago");
    for (int i = 0; i < works.size(); i++) {
      table.add(
          works.get(i) + ", whole process",
          "ms",
          millis[i + 1],
          "a plain read",
          millis[0],
          atMost(1.5).withFloor(3));
    }
  }

  private static String[] loam(Path directory, List<String> options, String... operator) {
    List<String> command = new ArrayList<>(List.of(Bench.LOAM, "--store", directory.toString()));
    command.addAll(options);
    command.addAll(Dataset.key(WATCHED).names());
    command.addAll(List.of(operator));
    return command.toArray(String[]::new);
  }

  private static void overwriting(Bench bench, ResultTable table) throws IOException {
    Path directory = bench.path("overwritten");
    Random random = new Random(1);
    long peak = 0;
    int quietChanges;
    try (Store store = Loam.open(directory)) {
      for (int i = 0; i < QUIET_CHANGES; i++) {
        store.put(QUIET, Value.of(i));
      }
      Dataset.fill(store, bench.keys, Lifetime.sticky());
      for (int sample = 0; sample < DISK_SAMPLES; sample++) {
        overwrite(store, bench.keys, OVERWRITES_PER_KEY * bench.keys / DISK_SAMPLES, random);
        peak = Math.max(peak, Bench.bytesIn(directory));
      }
      quietChanges = store.history(QUIET, QUIET_CHANGES).size();
    }
    double boundBytes = 4.0 * bench.keys * Dataset.RECORD_BYTES + (128 << 20);
    table.add(
        "Disk at its peak in "
            + ResultTable.figure(OVERWRITES_PER_KEY * bench.keys)
            + " overwrites",
        "MB",
        (double) peak / 1e6,
        "4x the live data and 128 MiB",
        boundBytes / 1e6,
        atMost(1).withFloor(1));
    table.add(
        "A quiet key's earlier changes that are still kept",
        "changes",
        quietChanges,
        "those that were made",
        QUIET_CHANGES,
        atLeast(1).withFloor(1));
  }
}
