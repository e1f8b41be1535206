package dev.loam.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.loam.LoamException;
import dev.loam.cli.environment.StoreLocation;
import dev.loam.cli.environment.Streams;
import dev.loam.cli.words.Completion;
import dev.loam.cli.words.Manual;
import dev.loam.cli.words.ShellOperator;
import dev.loam.internal.backend.Backend;
import dev.loam.internal.commands.query.ExitStatus;
import dev.loam.internal.commands.query.QueryLine;
import dev.loam.internal.commands.query.ShellWords;
import dev.loam.internal.config.Configuration;
import dev.loam.internal.storage.disk.Failures;
import dev.loam.internal.storage.disk.Permissions;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jline.reader.Candidate;
import org.jline.reader.EndOfFileException;
import org.jline.reader.LineReader;
import org.jline.reader.LineReaderBuilder;
import org.jline.reader.ParsedLine;
import org.jline.reader.UserInterruptException;
import org.jline.reader.impl.DefaultParser;
import org.jline.terminal.Terminal;
import org.jline.terminal.TerminalBuilder;

/** {@code --shell}: queries at a prompt, with history and completion of keys. */
record InteractiveShell(
    Backend backend,
    Statements statements,
    List<String> sharedOptions,
    Streams streams,
    Map<String, String> environment) {

  /** Without a terminal there is nothing to prompt, so the lines run as a batch. */
  static int run(
      QueryLine line, StoreLocation location, Streams streams, Map<String, String> environment)
      throws IOException, InterruptedException {
    if (!streams.isTerminal(0) || !streams.isTerminal(1)) {
      return new Script(line, location, streams).runEach();
    }
    // Asking the terminal about grapheme clusters would swallow whatever is typed meanwhile.
    TerminalBuilder builder = TerminalBuilder.builder().encoding(UTF_8).graphemeCluster(false);
    try (Backend backend = location.open();
        Terminal terminal = builder.dumb(true).build()) {
      Statements statements = new Statements(backend, location, streams);
      new InteractiveShell(backend, statements, Script.sharedOptions(line), streams, environment)
          .converse(terminal);
    }
    return ExitStatus.DONE;
  }

  private void converse(Terminal terminal) throws IOException, InterruptedException {
    LineReader reader =
        LineReaderBuilder.builder()
            .terminal(terminal)
            .parser(new DefaultParser())
            .completer((unused, parsed, candidates) -> complete(parsed, candidates))
            // An exclamation mark and a backslash belong to the query.
            .option(LineReader.Option.DISABLE_EVENT_EXPANSION, true)
            .option(LineReader.Option.INSERT_TAB, false)
            .build();
    try {
      reader.setVariable(LineReader.HISTORY_FILE, historyFile());
    } catch (IOException e) {
      streams.warn("the history will not be kept: " + Failures.reason(e));
    } catch (LoamException homeless) {
      streams.warn("the history will not be kept, since there is no home directory; set HOME");
    }
    streams.println("Type queries as after `loam`. Tab completes, help explains, exit leaves.");
    while (true) {
      streams.out().flush();
      try {
        for (String text : reader.readLine("loam> ").split("\n", -1)) {
          List<String> words = ShellHabits.meaning(ShellWords.split(text.getBytes(UTF_8)), backend);
          if (words == null) {
            return;
          }
          answer(words);
        }
      } catch (UserInterruptException lineAbandoned) {
        // Ctrl-C drops the line, as it does in a shell.
      } catch (EndOfFileException left) {
        return;
      } catch (LoamException refusal) {
        streams.out().flush();
        streams.report("", refusal);
      }
    }
  }

  private void answer(List<String> words) throws IOException, InterruptedException {
    if (words.isEmpty()) {
      return;
    }
    QueryLine line = Script.inner(sharedOptions, words);
    if (Manual.answers(line)) {
      streams.out().write(Manual.answer(line));
    } else if (line.operator() == ShellOperator.EDITOR) {
      new EditorSession(backend, line, environment).edit();
    } else {
      statements.run(Statement.of(line));
    }
    statements.finish();
  }

  private void complete(ParsedLine parsed, List<Candidate> candidates) {
    try {
      QueryLine before = ShellOperator.parse(parsed.words().subList(0, parsed.wordIndex()));
      String prefix = parsed.word().substring(0, parsed.wordCursor());
      for (String word : Completion.candidates(backend, before, prefix)) {
        candidates.add(new Candidate(word));
      }
    } catch (LoamException unfinished) {
      // A line that is wrong so far has no completions. Entering it says what is wrong.
      candidates.clear();
    }
  }

  /** The history holds values, so its directory is the user's alone. */
  private Path historyFile() throws IOException {
    Path directory =
        Path.of(new Configuration(environment).directory("XDG_STATE_HOME", ".local/state"));
    Permissions.createPrivateDirectory(directory);
    return directory.resolve("history");
  }
}
