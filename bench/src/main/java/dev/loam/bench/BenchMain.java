package dev.loam.bench;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Runs suites and prints their tables. */
@CommandLine.Command(name = "bench/run", mixinStandardHelpOptions = true, showDefaultValues = true)
public final class BenchMain implements Callable<Integer> {
  /** The suites, in the order in which they run. */
  enum Suite {
    EMBEDDED,
    SCALE,
    SHELL,
    FIND,
    HISTORY,
    SERVER,
    LIFETIMES,
    TOPICS,
    VERBS,
    JOBS,
    LIBRARIES,
    CLUSTER,
    SURVEY
  }

  @Parameters(description = "Any of ${COMPLETION-CANDIDATES}; all if none is named.")
  List<Suite> suites = new ArrayList<>();

  @Option(names = "--rounds", description = "Runs of each side, alternating; the median counts.")
  int rounds = 3;

  @Option(names = "--seconds", description = "Length of a run.")
  double seconds = 5;

  @Option(names = "--write-seconds", description = "Length of a run of writes against a server.")
  double writeSeconds = 60;

  @Option(names = "--keys", description = "Keys in the store, at most 10,000,000.")
  int keys = 1_000_000;

  @Option(
      names = "--row",
      split = ",",
      paramLabel = "ROW",
      description = "Run only these, in place of whole suites: ${COMPLETION-CANDIDATES}.")
  List<Row> rows = new ArrayList<>();

  @Option(names = "--sticky-mb", description = "Sticky data beside which erasure is measured.")
  int stickyMegabytes = 50;

  @Option(
      names = "--baseline",
      paramLabel = "CHECKOUT",
      description = "Another version, built with mvn package, to measure beside this one.")
  @Nullable Path baseline;

  @Option(names = "--update", description = "Rewrite the tables in docs/performance.md.")
  boolean updatesManual;

  public static void main(String[] args) {
    System.exit(
        new CommandLine(new BenchMain()).setCaseInsensitiveEnumValuesAllowed(true).execute(args));
  }

  @Override
  public Integer call() throws Exception {
    if (!rows.isEmpty() && (updatesManual || !suites.isEmpty())) {
      System.err.println("--row goes with neither --update nor a suite");
      return CommandLine.ExitCode.USAGE;
    }
    rows.stream().map(row -> row.suite).distinct().forEach(suites::add);
    for (Suite suite : suites.isEmpty() ? List.of(Suite.values()) : suites) {
      try (Bench bench = new Bench(this)) {
        String name = suite.name().toLowerCase(Locale.ROOT);
        String method =
            "\n" + bench.method(rows.isEmpty() ? name : "--row " + rowsOf(suite)) + "\n";
        ResultTable table = new ResultTable();
        String survey = run(suite, bench, table);
        String printed = survey == null ? table.toMarkdown(true) : survey;
        System.out.println("## " + name + "\n\n" + printed + method);
        if (updatesManual) {
          update(name, (survey == null ? table.toMarkdown(false) : survey) + method);
        }
      }
    }
    return 0;
  }

  private String rowsOf(Suite suite) {
    return rows.stream().filter(row -> row.suite == suite).map(Row::toString).collect(joining(","));
  }

  /** Adds a suite's rows to the table, or for the survey returns a table of its own. */
  private static @Nullable String run(Suite suite, Bench bench, ResultTable table)
      throws Exception {
    switch (suite) {
      case EMBEDDED -> EmbeddedSuite.run(bench, table);
      case SCALE -> ScaleSuite.run(bench, table);
      case SHELL -> ShellSuite.run(bench, table);
      case FIND -> FindSuite.run(bench, table);
      case HISTORY -> HistorySuite.run(bench, table);
      case SERVER -> ServerSuite.run(bench, table);
      case LIFETIMES -> LifetimesSuite.run(bench, table);
      case TOPICS -> TopicsSuite.run(bench, table);
      case VERBS -> VerbsSuite.run(bench, table);
      case JOBS -> JobsSuite.run(bench, table);
      case LIBRARIES -> LibrariesSuite.run(bench, table);
      case CLUSTER -> ClusterSuite.run(bench, table);
      case SURVEY -> {
        return Survey.run(bench);
      }
    }
    return null;
  }

  private static void update(String name, String text) throws IOException {
    Path manual = Bench.HOME.resolve("docs/performance.md");
    String page = Files.readString(manual);
    String start = "<!-- " + name + " -->\n";
    int from = page.indexOf(start) + start.length();
    Files.writeString(
        manual,
        page.substring(0, from) + text + page.substring(page.indexOf("<!-- end -->", from)));
  }
}
