package dev.loam.cli;

import static java.util.Objects.requireNonNull;

import dev.loam.internal.commands.query.Operator;
import dev.loam.internal.commands.query.QueryLine;
import java.io.IOException;
import java.io.InputStream;

/** What the command says about itself. */
final class Manual {
  private Manual() {}

  /** Returns whether the line asks for the help or the version. */
  static boolean answers(QueryLine line) {
    return line.operator() == Operator.HELP || line.operator() == Operator.VERSION;
  }

  static byte[] answer(QueryLine line) throws IOException {
    String name = line.operator() == Operator.HELP ? "help.txt" : "version.txt";
    try (InputStream in = requireNonNull(Manual.class.getResourceAsStream(name), name)) {
      return in.readAllBytes();
    }
  }
}
