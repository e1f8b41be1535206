package dev.loam.bench;

import dev.loam.Loam;
import dev.loam.Store;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * Every operation through every interface that offers it, on stores of three sizes, one call at a
 * time. It looks for slow corners, so the shapes are awkward on purpose.
 */
final class Survey {
  /** Times all that one interface offers. */
  private interface Door {
    void time(SurveyTimer timer) throws Exception;
  }

  private record Column(String heading, Map<SurveyRow, Double> micros) {}

  private final Bench bench;
  private final List<Column> columns = new ArrayList<>();

  private Survey(Bench bench) {
    this.bench = bench;
  }

  static String run(Bench bench) throws Exception {
    Survey survey = new Survey(bench);
    survey.timeEmbedded(1000);
    Path store = survey.timeEmbedded(bench.keys);
    survey.timeEmbedded(10 * bench.keys);
    SurveyCommands shell = new SurveyCommands(bench, Bench.LOAM, store);
    // Each call is a new process, which nothing warms.
    survey.measure("Shell", shell::timeAll);
    survey.timeServer(store);
    survey.timeCluster(bench.keys / 10);
    return survey.toMarkdown();
  }

  private Path timeEmbedded(int keys) throws Exception {
    Path directory = bench.path("store-" + keys);
    try (Store store = Loam.open(directory)) {
      SurveyData.fill(store, keys);
    }
    try (Store store = Loam.open(directory)) {
      // Filling leaves the compiler and the store's upkeep with seconds of work.
      SurveyJava.time(store, keys, SurveyTimer.warming(bench.seconds / 10));
      warmAndMeasure(
          "Java, " + ResultTable.figure(keys) + " keys",
          timer -> SurveyJava.time(store, keys, timer));
    }
    return directory;
  }

  private void timeServer(Path store) throws Exception {
    int apocrypha = Bench.freePort();
    int speedy = Bench.freePort();
    int humus = Bench.freePort();
    int scalaris = Bench.freePort();
    Service server =
        Service.loam(
                bench,
                store,
                "--apocrypha=" + apocrypha,
                "--apocrypha-whole-tree",
                "--speedy=" + speedy,
                "--humus=" + humus,
                "--scalaris=" + scalaris)
            .ready();
    int keys = bench.keys;
    try (Store remote = connect(server)) {
      keepBusy(remote, bench.seconds);
      warmAndMeasure("Remote Java", timer -> SurveyJava.time(remote, keys, timer));
    }
    warmAndMeasure("HTTP", timer -> SurveyProtocols.timeHttp(server.port, keys, timer));
    warmAndMeasure("Apocrypha", timer -> SurveyProtocols.timeApocrypha(apocrypha, keys, timer));
    warmAndMeasure("Speedy", timer -> SurveyProtocols.timeSpeedy(speedy, keys, timer));
    warmAndMeasure("Humus", timer -> SurveyProtocols.timeHumus(humus, timer));
    warmAndMeasure("Scalaris", timer -> SurveyProtocols.timeScalaris(scalaris, timer));
    warmAndMeasure("Python", timer -> SurveyCommands.timePython(server.port, keys, timer));
    warmAndMeasure("Node", timer -> SurveyCommands.timeNode(server.port, keys, timer));
    String loamc = Bench.HOME.resolve("clients/c/loamc").toString();
    warmAndMeasure("loamc", new SurveyCommands(bench, loamc, store)::timeQueries);
    server.kill();
  }

  private void timeCluster(int keys) throws Exception {
    try (Store store = connect(ClusterSuite.loam(bench, keys).leader())) {
      SurveyData.fill(store, keys);
      keepBusy(store, 4 * bench.seconds);
      warmAndMeasure(
          "Cluster, " + ResultTable.figure(keys) + " keys",
          timer -> SurveyJava.time(store, keys, timer));
    }
  }

  private static Store connect(Service server) {
    return Loam.connect(URI.create("http://127.0.0.1:" + server.port), null);
  }

  /** Has a new server compile the paths that all operations share. */
  private static void keepBusy(Store store, double seconds) throws Exception {
    Bench.rate(
        2, seconds, random -> store.query("warm", random.nextBoolean() ? "--incr" : "--get"));
  }

  private void warmAndMeasure(String heading, Door door) throws Exception {
    door.time(SurveyTimer.warming(bench.seconds / 30));
    measure(heading, door);
  }

  private void measure(String heading, Door door) throws Exception {
    SurveyTimer timer = SurveyTimer.measuring(bench.seconds / 30);
    door.time(timer);
    columns.add(new Column(heading, timer.micros()));
    System.err.println(heading + ": " + timer.micros().size() + " operations timed");
  }

  private String toMarkdown() {
    StringBuilder text =
        new StringBuilder(
            columns.stream()
                .map(Column::heading)
                .collect(Collectors.joining(" | ", "| µs for each call | ", " |\n")));
    text.append("| --- ".repeat(columns.size() + 1)).append("|\n");
    for (SurveyRow row : SurveyRow.values()) {
      text.append("| ").append(row.heading);
      for (Column column : columns) {
        Double micros = column.micros().get(row);
        text.append(" | ").append(micros == null ? "" : ResultTable.figure(micros));
      }
      text.append(" |\n");
    }
    return text.toString();
  }
}
