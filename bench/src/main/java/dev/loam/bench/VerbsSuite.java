package dev.loam.bench;

import static dev.loam.bench.ResultTable.Target.atLeast;
import static dev.loam.bench.ResultTable.Target.atMost;

import dev.loam.Key;
import dev.loam.Lifetime;
import dev.loam.Loam;
import dev.loam.Store;
import dev.loam.Value;
import java.nio.file.Path;

/** The script verbs, beside a plain read, xargs and Ruby's PStore. */
final class VerbsSuite {
  /** PStore syncs only with ultra_safe, and even then not its directory. */
  private static final String PSTORE =
      """
      require 'pstore'
      store = PStore.new(ARGV[0] + rand.to_s)
      store.ultra_safe = true
      start = Time.now
      ARGV[1].to_i.times { |i| store.transaction { store[i.to_s] ||= i } }
      puts ARGV[1].to_i / (Time.now - start)
      """;

  private VerbsSuite() {}

  static void run(Bench bench, ResultTable table) throws Exception {
    bench.runIfWanted(Row.STEPS, () -> steps(bench, table));
    bench.runIfWanted(Row.CLAIMS, () -> QueueRows.claims(bench, table));
    bench.runIfWanted(Row.LOAMC_CACHE, () -> QueueRows.cacheHit(bench, table));
  }

  private static void steps(Bench bench, ResultTable table) throws Exception {
    Path path = Dataset.filled(bench.path("loam"), 10, Lifetime.sticky());
    String store = path.toString();
    double[] times =
        Bench.compare(
            ShellSuite.RUNS * bench.rounds,
            ShellSuite.read(path),
            Bench.process(Bench.LOAM, "--store", store, "step", "--once", "--", "true"),
            Bench.process(
                Bench.LOAM, "--store", store, "output", "--cache", "1h", "--", "echo", "hi"));
    table.add("A skipped `--once`", "ms", times[1], "a read", times[0], atMost(1.1));
    table.add("A `--cache` hit", "ms", times[2], "a read", times[0], atMost(1.1));

    int items = bench.keys / 100;
    double[] drains =
        bench.compare(
            Bench.process(
                "sh",
                "-c",
                "seq $2 | \"$0\" --store \"$1\" --stdin queue + && \"$0\" --store \"$1\" queue --claim --drain --jobs 4 -- true",
                Bench.LOAM,
                store,
                "" + items),
            Bench.process("sh", "-c", "seq $0 | xargs -P4 -n1 true", "" + items));
    table.add(
        "`--claim --drain --jobs 4` on 10,000 items",
        "/s",
        items * 1000 / drains[0],
        "`xargs -P4`",
        items * 1000 / drains[1],
        atLeast(0.5));

    int records = bench.keys / 200;
    try (Store loam = Loam.open(path)) {
      double[] rates =
          bench.compare(
              () -> once(loam, records),
              () ->
                  Double.parseDouble(
                      Bench.output(
                          "ruby", "-e", PSTORE, bench.path("pstore").toString(), "" + records)));
      table.add(
          "Java's `once` over 5,000 records", "/s", rates[0], "PStore", rates[1], atLeast(10));
      table.add(
          "The same over 500,000",
          "/s",
          once(loam, 100 * records),
          "5,000",
          rates[0],
          ResultTable.Target.NONE);
    }
  }

  private static double once(Store store, int records) {
    long start = System.nanoTime();
    for (int i = 0; i < records; i++) {
      Value id = Value.of(i);
      store.once(Key.of("imported" + start, "" + i), () -> id);
    }
    return records / Bench.secondsSince(start);
  }
}
