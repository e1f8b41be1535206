package dev.loam.bench;

import static dev.loam.bench.ResultTable.Target.atMost;

import dev.loam.Key;
import dev.loam.Lifetime;
import dev.loam.Loam;
import dev.loam.Policy;
import dev.loam.Store;
import dev.loam.Value;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;

/** Evictions, sweeps and walks past deleted names, which must cost only what they remove. */
final class RemovalRows {
  private static final Key OBJECT = Key.of("object");
  private static final Duration HOUR = Duration.ofHours(1);

  /** Makes an object of so many members, and returns the milliseconds of the work on it. */
  private interface Work {
    double millis(Store store, SettableClock clock, int members);
  }

  private RemovalRows() {}

  static void run(Bench bench, ResultTable table) throws Exception {
    if (bench.wants(Row.FIRST_KEY)) {
      firstKey(bench, table);
    }
    if (bench.wants(Row.EVICTIONS)) {
      tenfold(bench, table, "Evicting half of %s members", bench.keys / 25, RemovalRows::evictHalf);
    }
    if (bench.wants(Row.SWEEP)) {
      tenfold(
          bench,
          table,
          "One put at a capacity of %s `idle` members, each read once",
          bench.keys / 20,
          RemovalRows::putAfterReads);
    }
  }

  private static void firstKey(Bench bench, ResultTable table) throws Exception {
    try (Store store = Loam.open(bench.path("first-key"))) {
      fill(store, bench.keys);
      double before = firstKeyMicros(bench, store, 0);
      int deleted = bench.keys / 10 * 3;
      Dataset.writeAll(deleted, i -> store.deleteAsync(member(i)));
      table.add(
          "The first key after deleting the first "
              + (ResultTable.figure(deleted) + " of " + ResultTable.figure(bench.keys)),
          "µs",
          firstKeyMicros(bench, store, deleted),
          "before",
          before,
          ResultTable.Target.NONE);
    }
  }

  private static double firstKeyMicros(Bench bench, Store store, int first) throws Exception {
    List<String> expected = List.of(Dataset.leaf(first));
    Bench.Step step = random -> require(store.keys(OBJECT, null, 1).equals(expected));
    return 1e6 / bench.compare(() -> bench.rate(1, step))[0];
  }

  private static void tenfold(Bench bench, ResultTable table, String title, int members, Work work)
      throws Exception {
    // The compiler would otherwise make the first, smaller run the dearer one.
    for (int i = 0; i < 5; i++) {
      time(bench, members / 10, work);
    }
    double[] millis =
        bench.compare(() -> time(bench, members, work), () -> time(bench, members / 10, work));
    table.add(
        title.formatted(ResultTable.figure(members)),
        "ms",
        millis[0],
        "a tenth as many",
        millis[1],
        atMost(10).withFloor(12));
  }

  private static double time(Bench bench, int members, Work work) throws Exception {
    SettableClock clock = new SettableClock();
    try (Store store =
        Loam.open(Files.createTempDirectory(bench.path(""), "tenfold"), clock.settings())) {
      return work.millis(store, clock, members);
    }
  }

  private static double evictHalf(Store store, SettableClock clock, int members) {
    Policy policy = Policy.of(Lifetime.ttl(HOUR));
    store.policy(OBJECT, policy);
    fill(store, members);
    long start = System.nanoTime();
    store.policy(OBJECT, policy.withCapacity(members / 2));
    double millis = Bench.secondsSince(start) * 1000;
    require(store.keys(OBJECT).size() == members / 2);
    return millis;
  }

  /** The reads move every deadline, so the put has to find the nearest one again. */
  private static double putAfterReads(Store store, SettableClock clock, int members) {
    store.policy(OBJECT, Policy.of(Lifetime.idle(HOUR)).withCapacity(members));
    fill(store, members);
    clock.advance(Duration.ofMinutes(10));
    for (int i = 0; i < members; i++) {
      Dataset.check(store.fetch(member(i)).asString(), i);
    }
    long start = System.nanoTime();
    store.put(member(members), Value.of(Dataset.text(members)));
    double millis = Bench.secondsSince(start) * 1000;
    require(store.keys(OBJECT).size() == members);
    return millis;
  }

  private static void fill(Store store, int members) {
    Dataset.writeAll(members, i -> store.putAsync(member(i), Value.of(Dataset.text(i))));
  }

  private static Key member(int number) {
    return Key.of("object", Dataset.leaf(number));
  }

  private static void require(boolean isRight) {
    if (!isRight) {
      throw new IllegalStateException("the object has the wrong members");
    }
  }
}
