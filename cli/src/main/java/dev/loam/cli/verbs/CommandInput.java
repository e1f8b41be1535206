package dev.loam.cli.verbs;

import dev.loam.LoamException;
import dev.loam.internal.config.Configuration;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** A command's standard input. This class passes on the caller's own. */
class CommandInput implements Closeable {
  /** Returns the input of a cached command whose key does not hold the caller's input. */
  static CommandInput unkeyed(boolean isTerminal) {
    return isTerminal || isNullDevice() ? new CommandInput() : new WithheldInput();
  }

  private static boolean isNullDevice() {
    try {
      return Files.isSameFile(Path.of("/dev/fd/0"), Path.of("/dev/null"));
    } catch (IOException unknown) {
      return false;
    }
  }

  /** Returns text that is equal only for inputs on which a command may share its output. */
  String identity() {
    return "";
  }

  /** Returns where the input comes from, for a command that is about to start. */
  ProcessBuilder.Redirect source() {
    return ProcessBuilder.Redirect.INHERIT;
  }

  /** Is told that the command has started. */
  void feed(Process command) {}

  /** Returns why the command's output does not belong to this input, or null while it does. */
  @Nullable String problem() {
    return null;
  }

  @Override
  public void close() throws IOException {}

  static Path temporaryDirectory() {
    return new Configuration(System.getenv()).temporaryDirectory();
  }

  static LoamException cannotPrepare(IOException cause) {
    return new LoamException(
        LoamException.Kind.UNAVAILABLE,
        "cannot prepare the command's input in "
            + temporaryDirectory()
            + ": "
            + cause
            + "; set TMPDIR to a writable directory",
        cause);
  }
}
