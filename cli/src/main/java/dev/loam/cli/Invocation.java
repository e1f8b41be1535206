package dev.loam.cli;

import dev.loam.LoamException;
import dev.loam.cli.environment.Progress;
import dev.loam.cli.environment.StoreLocation;
import dev.loam.cli.environment.Streams;
import dev.loam.cli.transfer.Transfers;
import dev.loam.cli.verbs.Exec;
import dev.loam.cli.verbs.OnChange;
import dev.loam.cli.verbs.Verbs;
import dev.loam.cli.words.Completion;
import dev.loam.cli.words.Manual;
import dev.loam.cli.words.ShellOperator;
import dev.loam.internal.backend.Backend;
import dev.loam.internal.commands.history.Reverts;
import dev.loam.internal.commands.query.ExitStatus;
import dev.loam.internal.commands.query.Query;
import dev.loam.internal.commands.query.QueryLine;
import dev.loam.internal.commands.query.Syntax;
import dev.loam.internal.config.Configuration;
import dev.loam.internal.embedded.Embedded;
import dev.loam.internal.remote.LocalServerQuery;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** One call of {@code loam}: hands the words to what carries their operator out. */
public record Invocation(Streams streams, Map<String, String> environment) {
  /** Returns the exit status. What is still buffered when this throws is never printed. */
  public int run(List<String> words) throws IOException, InterruptedException {
    QueryLine line = ShellOperator.parse(words);
    int status = ExitStatus.DONE;
    if (Statement.fits(line)) {
      StoreLocation location = new StoreLocation(line, environment);
      try {
        runStatement(Statement.of(line, line.values(streams.in())), location);
      } catch (LoamException failure) {
        if (!line.isAnsweredBy(failure)) {
          throw failure;
        }
        status = ExitStatus.MISSING;
      }
    } else if (Manual.answers(line)) {
      streams.out().write(Manual.answer(line));
    } else if (line.operator() == ShellOperator.COMPLETE) {
      Completion.print(line.arguments().operands(), environment, streams);
    } else {
      status = runOnStore(line, new StoreLocation(line, environment));
    }
    streams.out().flush();
    return status;
  }

  private int runOnStore(QueryLine line, StoreLocation location)
      throws IOException, InterruptedException {
    if (line.operator() == ShellOperator.ON_CHANGE) {
      OnChange onChange = new OnChange(line);
      try (Backend backend = location.open()) {
        return onChange.run(backend);
      }
    } else if (line.syntax().is(Syntax.Category.RUN)) {
      return runVerb(line, location);
    } else if (line.exports()) {
      new Transfers(line, location, streams).export(new Configuration(environment));
      return ExitStatus.DONE;
    }
    switch ((ShellOperator) line.operator()) {
      case BATCH -> {
        return new Script(line, location, streams).runEach();
      }
      case EXEC -> {
        Map<String, String> variables =
            new Transfers(line, location, streams).variables(new Configuration(environment));
        return Exec.run(line.key(), line.arguments().operands(), variables);
      }
      case SHELL -> {
        return InteractiveShell.run(line, location, streams, environment);
      }
      case TXN -> new Script(line, location, streams).runAsOne();
      case WATCH, LISTEN -> new WatchPrinter(line, streams).follow(location);
      case RUNS, STATUS -> new JobReport(line, streams).print(location);
      case FAILURES, RETRY_FAILED -> new FailureReport(line, streams).run(location);
      case AWAIT -> {
        KeyAwait wait = new KeyAwait(line);
        try (Backend backend = location.openBriefly()) {
          wait.await(backend);
        }
      }
      case IMPORT ->
          new Transfers(line, location, streams)
              .importFile(new Configuration(environment).temporaryDirectory());
      case EDITOR -> {
        try (Backend backend = location.openBriefly()) {
          new EditorSession(backend, line, environment).edit();
        }
      }
      case SALVAGE -> salvage(newDirectory(line), location.existing());
      case BACKUP -> backUp(newDirectory(line), location.existing());
      default -> maintain(line, location.existing());
    }
    return ExitStatus.DONE;
  }

  private void runStatement(Statement statement, StoreLocation location) throws IOException {
    LocalServerQuery shortcut = location.shortcut();
    if (shortcut != null && statement.command() instanceof Query query) {
      shortcut.print(query, streams.out());
      return;
    }
    try (Backend backend = location.openBriefly()) {
      Statements statements = new Statements(backend, location, streams);
      statements.run(statement);
      statements.finish();
    }
  }

  private int runVerb(QueryLine line, StoreLocation location)
      throws IOException, InterruptedException {
    try (Backend backend =
        line.arguments().has("--loop") ? location.open() : location.openBriefly()) {
      return Verbs.run(backend, line, streams);
    }
  }

  private void maintain(QueryLine line, StoreLocation location) throws IOException {
    String summary = "";
    try (Backend backend = location.openBriefly();
        Progress progress = Progress.on(streams)) {
      switch ((ShellOperator) line.operator()) {
        case CHECK -> {
          progress.begin("checking");
          summary = backend.check();
        }
        case FORGET -> {
          progress.begin("erasing");
          backend.forget(new Reverts.Forget(line.key()));
        }
        case COMPACT -> {
          progress.begin("compacting");
          backend.compact();
        }
        default -> throw new IllegalStateException("nothing carries out " + line.operator());
      }
    }
    if (!summary.isEmpty()) {
      streams.println(summary.stripTrailing());
    }
  }

  private void backUp(Path target, StoreLocation location) throws IOException {
    try (Backend backend = location.openBriefly();
        Progress progress = Progress.on(streams)) {
      progress.begin("backing up");
      Embedded.backup(backend, target);
    }
  }

  /** The store is not opened, since it is one that refuses to be. */
  private void salvage(Path target, StoreLocation location) throws IOException {
    List<String> report;
    try (Progress progress = Progress.on(streams)) {
      progress.begin("salvaging");
      report = Embedded.salvage(location.directory(), target);
    }
    for (String finding : report) {
      streams.println(finding);
    }
  }

  private static Path newDirectory(QueryLine line) {
    return Path.of(
        Configuration.checkedPath(line.syntax().spelling(), line.arguments().operands().get(0)));
  }
}
