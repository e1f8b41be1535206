package dev.loam.cli;

import dev.loam.Value;
import dev.loam.cli.environment.StoreLocation;
import dev.loam.cli.environment.Streams;
import dev.loam.cli.words.ShellOperator;
import dev.loam.internal.backend.Backend;
import dev.loam.internal.commands.query.Option;
import dev.loam.internal.commands.query.QueryLine;
import dev.loam.internal.steps.QueueFailures;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Prints a queue's failures, or puts them back and prints their number. */
record FailureReport(QueryLine line, Streams streams) {
  void run(StoreLocation location) throws IOException {
    try (Backend backend = location.openBriefly()) {
      QueueFailures failures = new QueueFailures(backend, line.key());
      if (line.operator() == ShellOperator.RETRY_FAILED) {
        print(Value.of(failures.retry()));
      } else if (line.has(Option.JSON)) {
        List<Value> all = new ArrayList<>();
        failures.forEach(all::add);
        print(Value.list(all));
      } else {
        failures.forEach(this::print);
      }
    }
  }

  private void print(Value item) throws IOException {
    Statement.printItem(line, item, streams.out());
  }
}
