package dev.loam.cli;

import dev.loam.cli.words.ShellOperator;
import dev.loam.internal.commands.query.OperatorWord;
import dev.loam.internal.commands.query.Option;
import dev.loam.internal.commands.query.Syntax;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The one line that answers a query of a script under {@code --json}, so that whoever reads the
 * answers can pair them with the queries. It is empty if the query prints nothing, and the results
 * for several targets stand on it with a space between them.
 */
final class AnswerLine extends OutputStream {
  private final OutputStream out;
  private final byte terminator;
  private boolean hasEndedResult;

  private AnswerLine(OutputStream out, byte terminator) {
    this.out = out;
    this.terminator = terminator;
  }

  /**
   * Returns the line that a query is owed, or null if it does not ask for JSON or never prints. The
   * words need not parse, since a query that is refused is owed its line too.
   */
  static @Nullable AnswerLine owedTo(List<String> words, OutputStream out) {
    boolean isJson = false;
    byte terminator = '\n';
    int at = 0;
    for (Option option; at < words.size() && (option = Option.spelled(words.get(at))) != null; ) {
      isJson |= option == Option.JSON;
      terminator = option == Option.NUL ? 0 : terminator;
      at += option.takesValue() && words.get(at).equals(option.spelling()) ? 2 : 1;
    }
    OperatorWord operator = null;
    while (isJson && operator == null && at < words.size()) {
      operator = ShellOperator.VOCABULARY.spelled(words.get(at++));
    }
    boolean prints = operator == null || prints(operator.syntax(), words.size() - at);
    return isJson && prints ? new AnswerLine(out, terminator) : null;
  }

  private static boolean prints(Syntax syntax, int wordCount) {
    return syntax.has(Syntax.Trait.PRINTS) || syntax.onlyReads(wordCount);
  }

  @Override
  public void write(int b) throws IOException {
    write(new byte[] {(byte) b}, 0, 1);
  }

  /** Compact JSON holds neither a newline nor a NUL, so each one here ends a result. */
  @Override
  public void write(byte[] bytes, int from, int length) throws IOException {
    for (int at = from, end = from + length; at < end; at++) {
      if (hasEndedResult) {
        out.write(' ');
      }
      int start = at;
      while (at < end && bytes[at] != terminator) {
        at++;
      }
      out.write(bytes, start, at - start);
      hasEndedResult = at < end;
    }
  }

  /** Ends the line, and leaves the stream beneath it open. */
  @Override
  public void close() throws IOException {
    out.write(terminator);
  }
}
