package dev.loam.bench;

import static dev.loam.bench.ResultTable.Target.atMost;

import dev.loam.Key;
import dev.loam.Lifetime;
import dev.loam.Loam;
import dev.loam.Store;
import dev.loam.Value;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.function.ObjIntConsumer;

/** What a little expiring data makes a large, sticky store write. */
final class ErasureRows {
  private static final Duration PERIOD = Duration.ofMinutes(5);
  private static final int PERIODS = 12;

  /** Each key outlives the next call, so the store is never without one. */
  private static final Lifetime SHORT = Lifetime.ttl(Duration.ofMinutes(7));

  private final Bench bench;
  private final ResultTable table;
  private final Path directory;
  private final SettableClock clock = new SettableClock();

  private ErasureRows(Bench bench, ResultTable table) {
    this.bench = bench;
    this.table = table;
    this.directory = bench.path("erasure");
  }

  static void run(Bench bench, ResultTable table) throws Exception {
    ErasureRows rows = new ErasureRows(bench, table);
    rows.fill();
    rows.hour("a step", (store, call) -> store.lock(Key.of("job"), () -> {}));
    rows.hour(
        "a short-lived key",
        (store, call) -> store.put(Key.of("sessions", "s" + call), Value.of(call), SHORT));
  }

  private void fill() {
    try (Store store = Loam.open(directory, clock.settings())) {
      Dataset.writeAll(
          (int) (bench.stickyMegabytes * 1e6 / Dataset.RECORD_BYTES),
          i ->
              store.putAsync(
                  Key.of("bench", Dataset.group(i), "k" + i), Value.of(Dataset.text(i))));
    }
  }

  /**
   * Each call opens and closes the store, as from cron. The first is merged with the sticky data.
   */
  private void hour(String what, ObjIntConsumer<Store> work) throws IOException {
    try (Store store = Loam.open(directory, clock.settings())) {
      work.accept(store, 0);
      store.compact();
    }
    long before = bytesWritten();
    for (int call = 1; call <= PERIODS; call++) {
      clock.advance(PERIOD);
      try (Store store = Loam.open(directory, clock.settings())) {
        work.accept(store, call);
      }
    }
    table.addAmount(
        "Written in an hour of " + what + " every 5 minutes",
        "MB",
        (double) (bytesWritten() - before) / 1e6,
        "sticky data",
        bench.stickyMegabytes,
        atMost(5).withFloor(25));
  }

  /** Returns the bytes that this process has handed to the kernel to write. */
  private static long bytesWritten() throws IOException {
    return Files.readAllLines(Path.of("/proc/self/io")).stream()
        .filter(line -> line.startsWith("wchar:"))
        .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")))
        .sum();
  }
}
