package dev.loam.cli.verbs;

import dev.loam.internal.commands.steps.OutputTail;
import dev.loam.internal.process.Daemons;
import java.io.Closeable;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Passes on a command's standard error, and adds it to the tail that is kept. It goes through a
 * named pipe, because the JDK would close its own while the command's children still write.
 */
final class ErrorRelay implements Runnable, Closeable {
  private final OutputTail tail;
  private final NamedPipe pipe;
  private final InputStream in;
  private final Thread pump = Daemons.create(this, "loam-errors");

  /** Redirects a command that is about to start. Close this as soon as it has. */
  ErrorRelay(ProcessBuilder command, OutputTail tail) throws IOException {
    this.tail = tail;
    try {
      this.pipe = new NamedPipe();
    } catch (IOException e) {
      throw new IOException("--keep-output needs a writable TMPDIR: " + e);
    }
    this.in = new FileInputStream(pipe.file());
    command.redirectError(pipe.file());
    pump.start();
  }

  /** Returns whether our two streams lead to one place, so that one pipe can keep their order. */
  static boolean isWithOutput() {
    try {
      return Files.isSameFile(Path.of("/dev/fd/1"), Path.of("/dev/fd/2"));
    } catch (IOException unknown) {
      return false;
    }
  }

  /** Waits until every writer has closed the pipe, and returns whether they have. */
  boolean awaitEnd(long millis) throws InterruptedException {
    pump.join(millis);
    return !pump.isAlive();
  }

  @Override
  public void run() {
    try (in) {
      byte[] buffer = new byte[8 << 10];
      for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) {
        System.err.write(buffer, 0, count);
        tail.add(buffer, count);
      }
    } catch (IOException e) {
      System.err.println("loam: cannot pass on the command's standard error: " + e.getMessage());
    }
  }

  /** Leaves the writing end to the command alone. */
  @Override
  public void close() throws IOException {
    pipe.close();
  }
}
