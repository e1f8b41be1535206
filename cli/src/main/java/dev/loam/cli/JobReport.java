package dev.loam.cli;

import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.PastRun;
import dev.loam.StepStatus;
import dev.loam.Value;
import dev.loam.When;
import dev.loam.cli.environment.StoreLocation;
import dev.loam.cli.environment.Streams;
import dev.loam.cli.words.ShellOperator;
import dev.loam.internal.backend.Backend;
import dev.loam.internal.commands.query.Option;
import dev.loam.internal.commands.query.QueryLine;
import dev.loam.internal.commands.steps.JobReports;
import dev.loam.internal.commands.tree.Reads;
import dev.loam.internal.steps.StepQueries;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Carries out {@code --runs} and {@code --status}. */
record JobReport(QueryLine line, Streams streams) {
  void print(StoreLocation location) throws IOException {
    Key key = line.key();
    try (Backend backend = location.openBriefly()) {
      if (line.has(Option.STRICT) && !backend.execute(new Reads.Exists(key))) {
        throw new LoamException(LoamException.Kind.MISSING, key + " is missing");
      } else if (line.operator() == ShellOperator.RUNS) {
        printRuns(StepQueries.runs(backend, key));
      } else {
        printStatus(backend, key);
      }
    }
  }

  private void printRuns(List<PastRun> runs) throws IOException {
    List<Value> values = new ArrayList<>();
    for (PastRun run : runs) {
      values.add(run.toValue());
    }
    for (Value item : line.has(Option.JSON) ? List.of(Value.list(values)) : values) {
      Statement.printItem(line, item, streams.out());
    }
  }

  private void printStatus(Backend backend, Key key) throws IOException {
    long nowMillis = backend.execute(new JobReports.Now());
    String since = line.arguments().value("--since", "a time, such as 12h or 2027-01-04");
    JobReports.Status wanted =
        JobReports.Status.of(
            key,
            line.arguments().has("--failed"),
            since == null ? null : When.parse(since),
            nowMillis,
            Integer.MAX_VALUE);
    List<StepStatus> rows = StepQueries.status(backend, wanted);
    if (!line.has(Option.JSON)) {
      new StatusTable(rows, nowMillis).print(streams.out());
      return;
    }
    List<Value> values = new ArrayList<>();
    for (StepStatus row : rows) {
      values.add(row.toValue());
    }
    Statement.printItem(line, Value.list(values), streams.out());
  }
}
