package dev.loam.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.loam.LoamException;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One suite's settings, scratch directory and processes, and the ways to time things. */
final class Bench implements AutoCloseable {
  static final Path HOME = Path.of(System.getProperty("loam.home", "."));
  static final String LOAM = HOME.resolve("bin/loam").toString();
  static final String JAVA = Path.of(System.getProperty("java.home"), "bin", "java").toString();

  /** One run that gives one figure. */
  interface Trial {
    double run() throws Exception;
  }

  /** One operation. It is given a random generator of its thread's own. */
  interface Step {
    void run(SplittableRandom random) throws Exception;
  }

  /** Work that adds rows to a table. */
  interface Measurement {
    void run() throws Exception;
  }

  final int rounds;
  final double seconds;
  final double writeSeconds;
  final int keys;
  final int stickyMegabytes;

  /** The built checkout of another version, if one is to be measured too. */
  final @Nullable Path baseline;

  private final Set<Row> rows;
  private final Path scratch = Files.createTempDirectory(HOME.resolve("bench/target"), "run");
  private final List<Process> processes = new ArrayList<>();

  Bench(BenchMain options) throws IOException {
    rounds = options.rounds;
    seconds = options.seconds;
    writeSeconds = options.writeSeconds;
    keys = options.keys;
    stickyMegabytes = options.stickyMegabytes;
    baseline = options.baseline == null ? null : options.baseline.toAbsolutePath();
    rows = options.rows.isEmpty() ? EnumSet.allOf(Row.class) : EnumSet.copyOf(options.rows);
  }

  boolean wants(Row row) {
    return rows.contains(row);
  }

  boolean wantsAnyBetween(Row first, Row last) {
    return !Collections.disjoint(rows, EnumSet.range(first, last));
  }

  void runIfWanted(Row row, Measurement measurement) throws Exception {
    if (wants(row)) {
      measurement.run();
    }
  }

  Path path(String name) {
    return scratch.resolve(name);
  }

  String method(String suite) throws IOException {
    String processor =
        Files.readAllLines(Path.of("/proc/cpuinfo")).stream()
            .filter(line -> line.startsWith("model name"))
            .map(line -> line.replaceAll(".*: ", ""))
            .findFirst()
            .orElse("");
    return String.format(
        Locale.ROOT,
        "`bench/run %s --rounds %d --seconds %s --write-seconds %s --keys %d` on %d cores (%s), %s, Java %s.",
        suite,
        rounds,
        ResultTable.figure(seconds),
        ResultTable.figure(writeSeconds),
        keys,
        Runtime.getRuntime().availableProcessors(),
        processor,
        Files.getFileStore(scratch).type(),
        System.getProperty("java.version"));
  }

  /** Runs the trials in turn, round after round, and returns the median of each. */
  double[] compare(Trial... trials) throws Exception {
    return compare(rounds, trials);
  }

  static double[] compare(int rounds, Trial... trials) throws Exception {
    double[][] figures = new double[trials.length][rounds];
    for (int round = 0; round < rounds; round++) {
      for (int i = 0; i < trials.length; i++) {
        figures[i][round] = trials[i].run();
      }
    }
    return Arrays.stream(figures).mapToDouble(each -> percentile(each, 50)).toArray();
  }

  static double percentile(double[] figures, int percent) {
    double[] sorted = figures.clone();
    Arrays.sort(sorted);
    return sorted[sorted.length * percent / 100];
  }

  /** Returns the steps per second of some threads over the usual length of a run. */
  double rate(int threads, Step step) throws Exception {
    return rate(threads, seconds, step);
  }

  static double rate(int threads, double seconds, Step step) throws Exception {
    ExecutorService pool = Executors.newFixedThreadPool(threads);
    AtomicBoolean isOver = new AtomicBoolean();
    long start = System.nanoTime();
    List<Future<Long>> counts = new ArrayList<>();
    for (int i = 0; i < threads; i++) {
      counts.add(
          pool.submit(
              () -> {
                SplittableRandom random = new SplittableRandom();
                long count = 0;
                do {
                  step.run(random);
                  count++;
                } while (!isOver.get());
                return count;
              }));
    }
    pool.shutdown();
    pool.awaitTermination((long) (seconds * 1000), TimeUnit.MILLISECONDS);
    isOver.set(true);
    long total = 0;
    for (Future<Long> count : counts) {
      total += count.get();
    }
    return total / secondsSince(start);
  }

  static double secondsSince(long startNanos) {
    return (System.nanoTime() - startNanos) / 1e9;
  }

  /** Runs a command to its end, which must be a success, and returns what it printed. */
  static String output(String... command) throws IOException, InterruptedException {
    Process process =
        new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
    process.getOutputStream().close();
    String printed = new String(process.getInputStream().readAllBytes(), UTF_8);
    if (process.waitFor() != 0) {
      throw new IOException(String.join(" ", command) + " failed");
    }
    return printed;
  }

  /** Returns the trial that times a whole process, in milliseconds. */
  static Trial process(String... command) {
    return () -> {
      long start = System.nanoTime();
      output(command);
      return secondsSince(start) * 1000;
    };
  }

  /** Starts a process that is killed at the end of the suite. Its output goes to a file. */
  Process start(List<String> command) throws IOException {
    Process process =
        new ProcessBuilder(command)
            .redirectErrorStream(true)
            .redirectOutput(path("output-" + processes.size()).toFile())
            .start();
    processes.add(process);
    return process;
  }

  static int freePort() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }

  /** Tries something until it no longer fails, for at most two minutes. */
  static void await(Callable<?> attempt) throws Exception {
    for (long start = System.nanoTime(); ; LockSupport.parkNanos(2_000_000)) {
      try {
        attempt.call();
        return;
      } catch (IOException | LoamException notYet) {
        if (secondsSince(start) > 120) {
          throw notYet;
        }
      }
    }
  }

  /** Returns a figure of a process, such as VmRSS, in megabytes. */
  static double megabytes(Process process, String field) throws IOException {
    String line =
        Files.readAllLines(Path.of("/proc/" + process.pid() + "/status")).stream()
            .filter(each -> each.startsWith(field + ":"))
            .findFirst()
            .orElseThrow();
    return Long.parseLong(line.replaceAll("\\D", "")) * 1024 / 1e6;
  }

  static long bytesIn(Path directory) throws IOException {
    return bytesIn(directory, name -> true);
  }

  static long bytesIn(Path directory, Predicate<String> counts) throws IOException {
    try (Stream<Path> files = Files.list(directory)) {
      return files
          .map(Path::toFile)
          .filter(file -> counts.test(file.getName()))
          .mapToLong(File::length)
          .sum();
    }
  }

  /** Ends the processes that this suite has started so far. */
  void killProcesses() {
    for (Process process : processes) {
      process.destroyForcibly().onExit().join();
    }
  }

  @Override
  public void close() throws IOException {
    killProcesses();
    try (Stream<Path> files = Files.walk(scratch)) {
      for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(file);
      }
    }
  }
}
