package dev.loam.bench;

import static dev.loam.bench.ResultTable.Target.atLeast;
import static dev.loam.bench.ResultTable.Target.atMost;

import dev.loam.Key;
import dev.loam.Loam;
import dev.loam.Store;
import dev.loam.Value;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/** What importing a table costs, and whether a move or a list's item depends on the size. */
final class TableRows {
  private static final int ITEMS_IN_A_COMMIT = 10_000;
  private static final int MOVES = 500;

  private TableRows() {}

  /** Imports twice as many records as there are keys, with their ids in order and shuffled. */
  static void imports(Bench bench, ResultTable table) throws Exception {
    int count = 2 * bench.keys;
    List<Integer> ids = new ArrayList<>(IntStream.range(0, count).boxed().toList());
    for (String order : List.of("sorted", "shuffled")) {
      Path csv = write(bench.path(order + ".csv"), ids);
      String loam = "rm -rf \"$1.store\"; \"$0\" --store \"$1.store\" t --import \"$1\" --key id";
      String sqlite =
          "rm -f \"$0.db\"; sqlite3 \"$0.db\" 'create table t(id text primary key, section, size, version)'"
              + " \".import --csv --skip 1 '$0' t\"";
      double[] millis =
          bench.compare(
              Bench.process("sh", "-c", loam, Bench.LOAM, csv.toString()),
              Bench.process("sh", "-c", sqlite, csv.toString()));
      String stored = Bench.output(Bench.LOAM, "--store", csv + ".store", "t", "--find", "--count");
      if (Integer.parseInt(stored.strip()) != count) {
        throw new IllegalStateException("the import has stored " + stored + " of " + count);
      }
      table.add(
          "Import " + ResultTable.figure(count) + " records by key, " + order,
          "/s",
          1000.0 * count / millis[0],
          "sqlite3",
          1000.0 * count / millis[1],
          atLeast(1));
      Collections.shuffle(ids, new Random(1));
    }
  }

  private static Path write(Path csv, List<Integer> ids) throws IOException {
    Random random = new Random(1);
    try (Writer out = Files.newBufferedWriter(csv)) {
      out.write("id,section,size,version\n");
      for (int id : ids) {
        out.write("pkg" + (10_000_000 + id) + ",s" + random.nextInt(50) + ",");
        out.write(random.nextInt(1_000_000) + "," + id % 9 + "." + id % 31 + "\n");
      }
    }
    return csv;
  }

  static void movesAndItems(Bench bench, ResultTable table) throws Exception {
    try (Store store = Loam.open(bench.path("lists"))) {
      Key small = fill(store, Key.of("small"), 1_000);
      Key large = fill(store, Key.of("large"), bench.keys);
      double[] moves =
          bench.compare(() -> moveMicros(store, large), () -> moveMicros(store, small));
      String size = ResultTable.figure(bench.keys);
      table.add("Move " + size + " items", "µs", moves[0], "1,000 items", moves[1], atMost(1.5));

      Key holed = fill(store, Key.of("holed"), bench.keys);
      int kept = bench.keys - bench.keys / 10;
      Random random = new Random(1);
      for (int left = bench.keys / 10; left > 0; left -= 1_000) {
        int count = Math.min(left, 1_000);
        store.transaction(
            tx -> {
              for (int i = 0; i < count; i++) {
                tx.delete(holed.child(Integer.toString(random.nextInt(kept))));
              }
            });
      }
      double[] reads =
          bench.compare(() -> readMicros(store, holed, kept), () -> readMicros(store, large, kept));
      table.add(
          "Read an item of " + size + ", a tenth removed",
          "µs",
          reads[0],
          "none removed",
          reads[1],
          ResultTable.Target.NONE);
    }
  }

  private static Key fill(Store store, Key list, int count) {
    for (int from = 0; from < count; from += ITEMS_IN_A_COMMIT) {
      IntStream items = IntStream.range(from, Math.min(count, from + ITEMS_IN_A_COMMIT));
      store.append(list, items.mapToObj(Value::of).toArray(Value[]::new));
    }
    return list;
  }

  private static double moveMicros(Store store, Key key) {
    Key away = Key.of("away", "deeper");
    long start = System.nanoTime();
    for (int i = 0; i < MOVES; i += 2) {
      store.move(key, away);
      store.move(away, key);
    }
    return 1e6 * Bench.secondsSince(start) / MOVES;
  }

  private static double readMicros(Store store, Key list, int size) {
    Random random = new Random(1);
    int reads = 100_000;
    long start = System.nanoTime();
    for (int i = 0; i < reads; i++) {
      store.fetch(list.child(Integer.toString(random.nextInt(size))));
    }
    return 1e6 * Bench.secondsSince(start) / reads;
  }
}
