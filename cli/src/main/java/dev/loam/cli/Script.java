package dev.loam.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.loam.LoamException;
import dev.loam.cli.environment.StoreLocation;
import dev.loam.cli.environment.Streams;
import dev.loam.cli.words.Manual;
import dev.loam.cli.words.ShellOperator;
import dev.loam.internal.backend.Backend;
import dev.loam.internal.backend.PendingReply;
import dev.loam.internal.backend.Session;
import dev.loam.internal.commands.query.ExitStatus;
import dev.loam.internal.commands.query.Lines;
import dev.loam.internal.commands.query.Option;
import dev.loam.internal.commands.query.QueryLine;
import dev.loam.internal.commands.query.ShellWords;
import dev.loam.internal.commands.tree.Composites;
import dev.loam.internal.machine.Command;
import dev.loam.internal.value.Limits;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** Queries from standard input, one a line: each on its own, or all as one commit. */
final class Script {
  /** Writes that are under way at once, and so can share a sync. */
  private static final int MOST_PENDING = 4_096;

  private static final int MOST_PENDING_BYTES = 8 << 20;

  private final List<String> sharedOptions;
  private final StoreLocation location;
  private final Streams streams;
  private final Lines lines;
  private final boolean isShell;
  private final Queue<Pending> pending = new ArrayDeque<>();
  private long pendingBytes;
  private int status = ExitStatus.DONE;

  /** Whether no further line is to run, because the store has failed or the user has left. */
  private boolean isStopped;

  private record Pending(
      long lineNumber,
      int bytes,
      Statement statement,
      PendingReply<Object> outcome,
      @Nullable AnswerLine answer) {}

  Script(QueryLine line, StoreLocation location, Streams streams) {
    this.sharedOptions = sharedOptions(line);
    this.location = location;
    this.streams = streams;
    this.lines = new Lines(streams.in(), line);
    this.isShell = line.operator() == ShellOperator.SHELL;
  }

  /** Returns the options of the command line that apply to each line that it reads. */
  static List<String> sharedOptions(QueryLine line) {
    List<String> words = new ArrayList<>();
    for (Option option : Option.values()) {
      if (line.has(option) && !option.locatesStore()) {
        words.add(option.spelling());
      }
    }
    return words;
  }

  /** Parses the words of a line that is run within another call of loam. */
  static QueryLine inner(List<String> sharedOptions, List<String> words) {
    return ShellOperator.parse(joined(sharedOptions, words)).withinStore().withoutInput();
  }

  private static List<String> joined(List<String> sharedOptions, List<String> words) {
    List<String> all = new ArrayList<>(sharedOptions);
    all.addAll(words);
    return all;
  }

  /** Runs every line, whatever becomes of the others, and returns the first failure's status. */
  int runEach() throws IOException, InterruptedException {
    try (Backend backend = location.open()) {
      Statements statements = new Statements(backend, location, streams);
      while (!isStopped) {
        if (lines.mayWait()) {
          // Whoever writes the lines may be waiting for these answers.
          concludeAll(statements);
          statements.finish();
        }
        byte[] text = nextLine(statements);
        if (text == null) {
          break;
        }
        runLine(text, backend, statements);
      }
      concludeAll(statements);
      statements.finish();
    }
    return status;
  }

  private byte @Nullable [] nextLine(Statements statements)
      throws IOException, InterruptedException {
    try {
      return isStopped ? null : lines.next();
    } catch (LoamException tooLong) {
      concludeAll(statements);
      fail(lines.number(), tooLong);
      return null;
    }
  }

  private void runLine(byte[] text, Backend backend, Statements statements)
      throws IOException, InterruptedException {
    List<String> words = null;
    try {
      words = ShellWords.split(text);
      if (isShell && ShellHabits.mayBeHabit(words)) {
        concludeAll(statements);
        words = ShellHabits.meaning(words, backend);
      }
      if (words == null) {
        isStopped = true;
      } else if (!words.isEmpty()) {
        runQuery(words, text.length, backend, statements);
      }
    } catch (LoamException refusal) {
      concludeAll(statements);
      // Where the quotes do not pair up, the blanks still show which operator was meant.
      end(answerLine(words != null ? words : List.of(new String(text, UTF_8).split("\\s+", -1))));
      fail(lines.number(), refusal);
    }
  }

  private void runQuery(List<String> words, int bytes, Backend backend, Statements statements)
      throws IOException, InterruptedException {
    QueryLine line = inner(sharedOptions, words);
    if (isShell && Manual.answers(line)) {
      concludeAll(statements);
      streams.out().write(Manual.answer(line));
      return;
    }
    Statement statement = Statement.of(line);
    AnswerLine answer = answerLine(words);
    if (statement.command().writes()) {
      PendingReply<Object> outcome = new PendingReply<>();
      backend.submit(statement.command(), outcome);
      pending.add(new Pending(lines.number(), bytes, statement, outcome, answer));
      pendingBytes += bytes;
      while (pending.size() > MOST_PENDING || pendingBytes > MOST_PENDING_BYTES) {
        concludeOldest(statements);
      }
    } else {
      concludeAll(statements);
      statements.run(statement, answer);
      end(answer);
    }
  }

  private @Nullable AnswerLine answerLine(List<String> words) {
    return AnswerLine.owedTo(joined(sharedOptions, words), streams.out());
  }

  private static void end(@Nullable AnswerLine answer) throws IOException {
    if (answer != null) {
      answer.close();
    }
  }

  private void concludeAll(Statements statements) throws IOException, InterruptedException {
    while (!pending.isEmpty()) {
      concludeOldest(statements);
    }
  }

  private void concludeOldest(Statements statements) throws IOException, InterruptedException {
    Pending write = pending.remove();
    pendingBytes -= write.bytes();
    try (AnswerLine answer = write.answer()) {
      statements.conclude(write.statement(), write.outcome().await(), answer);
    } catch (LoamException refusal) {
      fail(write.lineNumber(), refusal);
    }
  }

  private void fail(long lineNumber, LoamException failure) throws IOException {
    streams.out().flush();
    int own = streams.report("line " + lineNumber + ": ", failure);
    boolean isFatal = isFatal(failure);
    status = status == ExitStatus.DONE || (isFatal && !isStopped) ? own : status;
    isStopped |= isFatal;
  }

  /** Runs all lines as one commit, once all of them have been read and understood. */
  void runAsOne() throws IOException {
    List<Statement> all = new ArrayList<>();
    List<Command<?>> commands = new ArrayList<>();
    List<Long> lineNumbers = new ArrayList<>();
    List<@Nullable AnswerLine> answers = new ArrayList<>();
    try {
      long bytes = 0;
      for (byte[] text = lines.next(); text != null; text = lines.next()) {
        bytes += text.length;
        Limits.checkCommit(bytes);
        List<String> words = ShellWords.split(text);
        if (!words.isEmpty()) {
          Statement statement = Statement.of(inner(sharedOptions, words));
          admitToTransaction(statement, all.size());
          all.add(statement);
          commands.add(statement.command());
          lineNumbers.add(lines.number());
          answers.add(answerLine(words));
        }
      }
    } catch (LoamException refusal) {
      throw atLine(lines.number(), refusal);
    }
    try (Backend backend = location.openBriefly()) {
      Statements statements = new Statements(backend, location, streams);
      List<@Nullable Object> results;
      try {
        results = backend.execute(new Composites.Batch(commands));
      } catch (LoamException failure) {
        int step = isFatal(failure) ? -1 : stepThatFails(backend, commands, failure);
        throw step < 0 ? failure : atLine(lineNumbers.get(step), failure);
      }
      for (int i = 0; i < all.size(); i++) {
        statements.conclude(all.get(i), results.get(i), answers.get(i));
        end(answers.get(i));
      }
      statements.finish();
    }
  }

  /** A commit does not say which step it refused, so they are tried again on a private copy. */
  private static int stepThatFails(Backend backend, List<Command<?>> steps, LoamException refusal) {
    int step = -1;
    try (Session trial = backend.begin(Session.Mode.SHARED)) {
      for (step = 0; step < steps.size(); step++) {
        trial.execute(steps.get(step));
      }
      return -1;
    } catch (LoamException again) {
      return Objects.equals(again.getMessage(), refusal.getMessage()) ? step : -1;
    }
  }

  private static LoamException atLine(long number, LoamException refusal) {
    return new LoamException(
        refusal.kind(), "line " + number + ": " + refusal.getMessage(), refusal);
  }

  /** Returns whether the store has failed, rather than refused a query. */
  private static boolean isFatal(LoamException failure) {
    return switch (failure.kind()) {
      case DAMAGED, UNAVAILABLE, OUTCOME_UNKNOWN, TIMED_OUT -> true;
      default -> false;
    };
  }

  private static void admitToTransaction(Statement statement, int countBefore) {
    if (statement.isJudgedAfterCommit()) {
      throw LoamException.invalid(
          statement.line().syntax().spelling() + " cannot undo a transaction; run it on its own");
    } else if (countBefore >= Limits.TRANSACTION_QUERIES) {
      throw Limits.exceeded("the transaction", "175,000 queries; split it, or use --batch");
    }
  }
}
