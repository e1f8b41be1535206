package dev.loam.cli.verbs;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * Stands in for a pipe or a file that a cached command must not read, and notices if it tries.
 *
 * <p>The stand-in is a named pipe that holds one space and never ends. A command that reads takes
 * the space and then waits, so it cannot go on as if its input were empty. An input that fails
 * would not do: {@code cat | wc -l} ignores the failure, and its 0 would be stored.
 */
final class WithheldInput extends CommandInput {
  private @Nullable Path name;
  private @Nullable FileInputStream unread;

  /** What a command printed for an empty input is not what it would print for this one. */
  @Override
  String identity() {
    return "withheld";
  }

  /** The pipe is made only once the lease is held, so that a waiter that is killed leaves none. */
  @Override
  ProcessBuilder.Redirect source() {
    try {
      name = Files.createTempDirectory(temporaryDirectory(), "loam-").resolve("input");
      Process mkfifo =
          new ProcessBuilder("/bin/sh", "-c", "command -p mkfifo -- \"$0\"", name.toString())
              .redirectError(ProcessBuilder.Redirect.INHERIT)
              .start();
      if (mkfifo.onExit().join().exitValue() != 0) {
        throw new IOException("mkfifo has failed");
      }
      // Opening both ends at once waits for nobody.
      RandomAccessFile pipe = new RandomAccessFile(name.toFile(), "rw");
      unread = new FileInputStream(pipe.getFD());
      pipe.write(' ');
      return ProcessBuilder.Redirect.from(name.toFile());
    } catch (IOException e) {
      throw cannotPrepare(e);
    }
  }

  @Override
  void feed(Process command) {
    unlink();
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
    unlink();
    if (unread != null) {
      unread.close();
    }
  }

  private void unlink() {
    if (name != null) {
      name.toFile().delete();
      name.toFile().getParentFile().delete();
      name = null;
    }
  }
}
