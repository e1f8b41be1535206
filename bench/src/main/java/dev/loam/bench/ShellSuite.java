package dev.loam.bench;

import static dev.loam.bench.ResultTable.Target.atMost;

import dev.loam.Lifetime;
import dev.loam.Loam;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;

/** Whole runs of {@code loam}, beside a JVM that prints one line. */
final class ShellSuite {
  /** Runs of a process for each round. It is enough for writes to include a trim of the log. */
  static final int RUNS = 30;

  private ShellSuite() {}

  static Bench.Trial read(Path store) {
    return read(Bench.LOAM, store);
  }

  private static Bench.Trial read(String loam, Path store) {
    return Bench.process(loam, "--store", store.toString(), "-s", "bench", "g007", "k0000007");
  }

  private static Bench.Trial write(Path store) {
    return write(Bench.LOAM, store);
  }

  private static Bench.Trial write(String loam, Path store) {
    return Bench.process(
        loam, "--store", store.toString(), "bench", "g007", "k0000007", "=", Dataset.text(7));
  }

  static void run(Bench bench, ResultTable table) throws Exception {
    Path small = Dataset.filled(bench.path("small"), 10, Lifetime.sticky());
    Path large = Dataset.filled(bench.path("large"), bench.keys, Lifetime.sticky());
    bench.runIfWanted(Row.START, () -> start(bench, table, small, large));
    bench.runIfWanted(Row.SMALL_IMPORT, () -> importing(bench, table, small));
    if (bench.wants(Row.BUSY_SERVER)) {
      Service server = Service.loam(bench, large).ready();
      timeBeside(bench, table, "server", server.url(), small, large, ResultTable.Target.NONE);
      server.kill();
    }
    bench.runIfWanted(Row.BUSY_WRITER, () -> busyWriter(bench, table, small, large));
  }

  private static void start(Bench bench, ResultTable table, Path small, Path large)
      throws Exception {
    Path expiring =
        Dataset.filled(bench.path("expiring"), bench.keys, Lifetime.ttl(Duration.ofDays(1)));
    String classes = Bench.HOME.resolve("bench/target/classes").toString();
    double[] times =
        Bench.compare(
            RUNS * bench.rounds,
            oneLine(classes, "-XX:+UseSerialGC"),
            oneLine(classes, "-XX:+UseG1GC"),
            read(small),
            write(small),
            read(large),
            write(large),
            read(expiring));
    double jvm = Math.min(times[0], times[1]);
    table.add(
        "`loam a b`",
        "ms",
        times[2],
        "a JVM that prints one line",
        jvm,
        atMost(1.25).withFloor(1.6));
    table.add(
        "`loam a b = c`",
        "ms",
        times[3],
        "a JVM that prints one line",
        jvm,
        atMost(1.25).withFloor(1.6));
    table.add("Read on 1M keys", "ms", times[4], "10 keys", times[2], atMost(1.2));
    table.add("Write on 1M keys", "ms", times[5], "10 keys", times[3], atMost(1.2));
    table.add("Read on 1M expiring keys", "ms", times[6], "10 keys", times[2], atMost(1.2));

    try (Contender loam = new Contender.OfLoam(Loam.open(large))) {
      loam.put(new Random(1).ints(bench.keys / 10, 0, bench.keys).toArray());
    }
    times =
        Bench.compare(RUNS * bench.rounds, read(small), write(small), read(large), write(large));
    table.add(
        "Read after 100,000 scattered updates", "ms", times[2], "10 keys", times[0], atMost(1.2));
    table.add(
        "Write after 100,000 scattered updates", "ms", times[3], "10 keys", times[1], atMost(1.2));
    if (bench.baseline != null) {
      besideBaseline(bench, table, bench.baseline, small);
    }
  }

  private static void importing(Bench bench, ResultTable table, Path small) throws Exception {
    String file =
        Files.writeString(bench.path("import.json"), SurveyData.IMPORTED.toJson()).toString();
    AtomicInteger stores = new AtomicInteger();
    Bench.Trial fresh = () -> importInto(bench.path("new-" + stores.incrementAndGet()), file).run();
    double[] times =
        Bench.compare(
            RUNS / 3 * bench.rounds, read(small), fresh, importInto(bench.path("again"), file));
    for (int i = 1; i <= 2; i++) {
      table.add(
          "`--import` of 10,000 members, " + (i == 1 ? "new" : "each replacing one"),
          "ms",
          times[i],
          "a plain read",
          times[0],
          atMost(3).withFloor(3.75));
    }
  }

  private static Bench.Trial importInto(Path store, String file) {
    return Bench.process(Bench.LOAM, "--store", store.toString(), "imported", "--import", file);
  }

  private static void besideBaseline(Bench bench, ResultTable table, Path checkout, Path small)
      throws Exception {
    String loam = checkout.resolve("bin/loam").toString();
    Path store = bench.path("baseline");
    double[] times =
        Bench.compare(
            RUNS * bench.rounds, write(small), write(loam, store), read(small), read(loam, store));
    table.add("`loam a b`", "ms", times[2], "the baseline", times[3], atMost(1));
    table.add("`loam a b = c`", "ms", times[0], "the baseline", times[1], atMost(1));
  }

  private static void busyWriter(Bench bench, ResultTable table, Path small, Path large)
      throws Exception {
    double idle = Bench.compare(RUNS, read(small))[0];
    timeBeside(bench, table, "writer", large.toString(), small, large, atMost(1.5).withFloor(3));
    table.add(
        "First read after killing that writer",
        "ms",
        read(large).run(),
        "10 keys",
        idle,
        ResultTable.Target.NONE);
    table.add(
        "Later reads",
        "ms",
        Bench.compare(RUNS, read(large))[0],
        "10 keys",
        idle,
        ResultTable.Target.NONE);
  }

  /** Times queries while another process writes to a store's directory or server, and kills it. */
  private static void timeBeside(
      Bench bench,
      ResultTable table,
      String neighbour,
      String place,
      Path small,
      Path large,
      ResultTable.Target forReads)
      throws Exception {
    String classPath = System.getProperty("java.class.path");
    Process writer =
        bench.start(
            List.of(
                Bench.JAVA, "-cp", classPath, BusyWriter.class.getName(), place, "" + bench.keys));
    Thread.sleep(3000);
    double[] busy = Bench.compare(RUNS, read(small), read(large), write(large));
    writer.destroyForcibly().waitFor();
    String beside = " beside a busy " + neighbour;
    table.add("Read" + beside, "ms", busy[1], "10 other keys", busy[0], forReads);
    table.add(
        "Write" + beside, "ms", busy[2], "read of 10 other keys", busy[0], ResultTable.Target.NONE);
  }

  private static Bench.Trial oneLine(String classes, String collector) {
    return Bench.process(
        Bench.JAVA,
        "-XX:TieredStopAtLevel=1",
        collector,
        "-XX:InitialRAMPercentage=0.2",
        "-XX:-UsePerfData",
        "-XX:+UnlockDiagnosticVMOptions",
        "-XX:ArchiveRelocationMode=0",
        "-cp",
        classes,
        OneLine.class.getName());
  }
}
