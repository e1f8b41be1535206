package dev.loam.bench;

import static dev.loam.bench.ResultTable.Target.atLeast;
import static java.util.Objects.requireNonNull;

import dev.loam.bench.ResultTable.Target;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;

/** The Java library beside SQLite, RocksDB and another build. */
final class EmbeddedSuite {
  private static final String BARE_SYNCS = "bare syncs";

  private record Peer(String name, Target target) {}

  private final Bench bench;
  private final ResultTable table;

  /** The stores that have been opened and filled so far, by name. */
  private final Map<String, Contender> contenders = new HashMap<>();

  private EmbeddedSuite(Bench bench, ResultTable table) {
    this.bench = bench;
    this.table = table;
  }

  static void run(Bench bench, ResultTable table) throws Exception {
    EmbeddedSuite suite = new EmbeddedSuite(bench, table);
    try {
      bench.runIfWanted(Row.EMBEDDED_READS, suite::reads);
      bench.runIfWanted(Row.LONE_COMMITS, suite::loneCommits);
      bench.runIfWanted(Row.THREAD_COMMITS, suite::threadCommits);
      bench.runIfWanted(Row.BATCHES, suite::batches);
    } finally {
      for (Contender contender : suite.contenders.values()) {
        contender.close();
      }
    }
  }

  private void reads() throws Exception {
    compare(
        Workload.READS,
        1,
        new Peer("SQLite", atLeast(15).withFloor(10)),
        new Peer("RocksDB", Target.NONE));
  }

  private void loneCommits() throws Exception {
    compare(
        Workload.COMMITS, 1, new Peer("SQLite", Target.NONE), new Peer(BARE_SYNCS, atLeast(0.95)));
  }

  private void threadCommits() throws Exception {
    compare(Workload.COMMITS, 50, new Peer("SQLite", atLeast(10)), new Peer("RocksDB", atLeast(1)));
  }

  private void batches() throws Exception {
    compare(Workload.BATCHES, 1, new Peer("RocksDB", atLeast(2).withFloor(1.5)));
  }

  /** Adds a row for each peer, and one for the baseline. */
  private void compare(Workload workload, int threads, Peer... peers) throws Exception {
    List<Bench.Trial> trials = new ArrayList<>(List.of(trial("Loam", workload, threads)));
    for (Peer peer : peers) {
      trials.add(trial(peer.name, workload, threads));
    }
    if (bench.baseline != null) {
      trials.add(trial("baseline", workload, threads));
    }
    double[] rates = bench.compare(trials.toArray(Bench.Trial[]::new));
    String title = workload.title(threads);
    for (int i = 0; i < peers.length; i++) {
      table.add(title, "/s", rates[0], peers[i].name, rates[i + 1], peers[i].target);
    }
    if (bench.baseline != null) {
      table.addBaseline(title, rates[0], rates[rates.length - 1]);
    }
  }

  private Bench.Trial trial(String name, Workload workload, int threads) throws Exception {
    if (name.equals(BARE_SYNCS)) {
      return () -> bareSyncs(bench);
    }
    Contender contender = filled(name);
    return () -> workload.rate(bench, contender, threads);
  }

  private Contender filled(String name) throws Exception {
    Contender contender = contenders.get(name);
    if (contender == null) {
      Path path = bench.path(name);
      contender =
          switch (name) {
            case "Loam" -> Contender.OfLoam.at(path.toString());
            case "SQLite" -> new Contender.OfSqlite(path);
            case "RocksDB" -> new Contender.OfRocksDb(path);
            default -> Baseline.open(requireNonNull(bench.baseline), path.toString());
          };
      contenders.put(name, contender);
      for (int from = 0; from < bench.keys; from += 50_000) {
        contender.put(IntStream.range(from, Math.min(bench.keys, from + 50_000)).toArray());
      }
    }
    return contender;
  }

  /**
   * Returns how often per second the disk can sync one block of a file that is already allocated.
   */
  static double bareSyncs(Bench bench) throws Exception {
    int blocks = 4096;
    try (FileChannel file =
        FileChannel.open(
            Files.write(bench.path("bare"), new byte[blocks * 4096]), StandardOpenOption.WRITE)) {
      file.force(true);
      ByteBuffer block = ByteBuffer.allocateDirect(200);
      AtomicLong count = new AtomicLong();
      return bench.rate(
          1,
          random -> {
            file.write(block.clear(), count.getAndIncrement() % blocks * 4096);
            file.force(false);
          });
    }
  }
}
