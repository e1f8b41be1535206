package dev.loam.bench;

import static dev.loam.bench.ResultTable.Target.atMost;

import dev.loam.Key;
import dev.loam.Loam;
import dev.loam.Store;
import dev.loam.Value;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;

/** Costs that must not grow with the size of the store. */
final class ScaleSuite {
  private ScaleSuite() {}

  static void run(Bench bench, ResultTable table) throws Exception {
    bench.runIfWanted(Row.LARGE_EDITS, () -> edits(bench, table));
    RemovalRows.run(bench, table);
    DiskRows.run(bench, table);
    bench.runIfWanted(Row.SMALL_HEAP, () -> smallHeap(bench, table));
    bench.runIfWanted(Row.TABLE_IMPORT, () -> TableRows.imports(bench, table));
    bench.runIfWanted(Row.MOVES_AND_ITEMS, () -> TableRows.movesAndItems(bench, table));
  }

  private static void edits(Bench bench, ResultTable table) throws Exception {
    try (Store large = wide(bench.path("large"), bench.keys);
        Store small = wide(bench.path("small"), 10)) {
      double[] member =
          bench.compare(
              () ->
                  1e6
                      / bench.rate(
                          1,
                          random ->
                              large.put(
                                  Key.of("object", Dataset.leaf(random.nextInt(bench.keys))),
                                  Value.of(1))),
              () ->
                  1e6
                      / bench.rate(
                          1,
                          random ->
                              small.put(
                                  Key.of("object", Dataset.leaf(random.nextInt(10))),
                                  Value.of(1))));
      table.add(
          "One change in an object of 1M members",
          "µs",
          member[0],
          "10 members",
          member[1],
          atMost(2));
      double[] list =
          bench.compare(
              () -> 5e5 / bench.rate(1, random -> appendAndPop(large)),
              () -> 5e5 / bench.rate(1, random -> appendAndPop(small)));
      table.add(
          "Append or pop on a list of 1M items", "µs", list[0], "10 items", list[1], atMost(2));
    }
  }

  private static void appendAndPop(Store store) {
    store.append(Key.of("list"), Value.of(1));
    store.pop(Key.of("list"));
  }

  private static Store wide(Path directory, int size) {
    try (Store store = Loam.open(directory)) {
      Dataset.writeAll(
          size, i -> store.putAsync(Key.of("object", Dataset.leaf(i)), Value.of(Dataset.text(i))));
      Dataset.writeAll(size, i -> store.appendAsync(Key.of("list"), Value.of(i)));
    }
    return Loam.open(directory);
  }

  /** Imports, reads and exports the usual keys and ten times as many, in a heap of 256 MB. */
  private static void smallHeap(Bench bench, ResultTable table) throws Exception {
    double[][] seconds = new double[2][];
    for (int i = 0; i < 2; i++) {
      int count = i == 0 ? bench.keys : 10 * bench.keys;
      Path json = json(bench.path(count + ".json"), count);
      String loam = "LOAM_JAVA_OPTS=-Xmx256m \"$0\" --store \"$1.store\" ";
      seconds[i] =
          Bench.compare(
              1,
              Bench.process("sh", "-c", loam + "--import \"$1\"", Bench.LOAM, json.toString()),
              Bench.process(
                  "sh", "-c", loam + "-s bench g007 k0000007", Bench.LOAM, json.toString()),
              Bench.process(
                  "sh",
                  "-c",
                  loam + "--export | tr -d ' \\n' | cmp - \"$1\"",
                  Bench.LOAM,
                  json.toString()));
    }
    table.add(
        "Import 10M keys in a 256 MB heap",
        "s",
        seconds[1][0] / 1000,
        "1M keys",
        seconds[0][0] / 1000,
        ResultTable.Target.NONE);
    table.add(
        "Read one of them, whole process",
        "ms",
        seconds[1][1],
        "1M keys",
        seconds[0][1],
        ResultTable.Target.NONE);
    table.add(
        "Export them, and compare with the input",
        "s",
        seconds[1][2] / 1000,
        "1M keys",
        seconds[0][2] / 1000,
        ResultTable.Target.NONE);
  }

  private static Path json(Path file, int count) throws IOException {
    try (Writer out = Files.newBufferedWriter(file)) {
      out.write("{\"bench\":{");
      for (int group = 0; group < 1000; group++) {
        out.write((group == 0 ? "\"" : ",\"") + Dataset.group(group) + "\":{");
        for (int number = group; number < count; number += 1000) {
          out.write(
              (number == group ? "\"" : ",\"")
                  + Dataset.leaf(number)
                  + "\":\""
                  + Dataset.text(number)
                  + "\"");
        }
        out.write("}");
      }
      out.write("}}");
    }
    return file;
  }
}
