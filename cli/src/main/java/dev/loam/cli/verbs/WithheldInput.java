package dev.loam.cli.verbs;

import static java.util.Objects.requireNonNull;

import dev.loam.internal.steps.CacheKey;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.jspecify.annotations.Nullable;

/**
 * Stands in for a pipe or a file that a cached command must not read, and notices if it tries.
 *
 * <p>The stand-in is a named pipe that holds one space and never ends. A command that reads takes
 * the space and then waits, so it cannot go on as if its input were empty. An input that fails
 * would not do: {@code cat | wc -l} ignores the failure, and its 0 would be stored.
 */
final class WithheldInput extends CommandInput {
  private @Nullable NamedPipe pipe;
  private @Nullable FileInputStream unread;

  /** What a command printed for an empty input is not what it would print for this one. */
  @Override
  String identity() {
    return CacheKey.WITHHELD_INPUT;
  }

  /** The pipe is made only once the lease is held, so that a waiter that is killed leaves none. */
  @Override
  ProcessBuilder.Redirect source() {
    try {
      pipe = new NamedPipe();
      unread = new FileInputStream(pipe.ends().getFD());
      pipe.ends().write(' ');
      return ProcessBuilder.Redirect.from(pipe.file());
    } catch (IOException e) {
      throw cannotPrepare(e);
    }
  }

  @Override
  void feed(Process command) {
    requireNonNull(pipe).unlink();
  }

  @Override
  @Nullable String problem() {
    try {
      return unread == null || unread.available() > 0
          ? null
          : "the command reads standard input, which is not part of the cache's key; add --stdin to"
              + " make it so, or </dev/null if the command needs none";
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() throws IOException {
    if (pipe != null) {
      pipe.close();
    }
  }
}
