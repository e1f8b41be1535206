package dev.loam.cli.verbs;

import dev.loam.internal.process.Disposition;
import java.io.IOException;
import java.util.function.Consumer;

/**
 * A signal that this process has received.
 *
 * @param name as {@code kill -s} takes it, such as {@code INT}
 */
record Signal(String name, int number) {
  /** Has a signal handled on a thread of its own. Returns the way to put the old handler back. */
  static Runnable handle(String name, Consumer<Signal> handler) {
    return Disposition.handle(name, number -> handler.accept(new Signal(name, number)))::restore;
  }

  /** Ends this process as if it had no handler for the signal. */
  void dieOfIt() {
    Disposition.reset(name);
    try {
      send(name, ProcessHandle.current().pid()).waitFor();
    } catch (IOException | InterruptedException e) {
      throw new IllegalStateException("cannot raise SIG" + name, e);
    }
  }

  /** Starts to send a signal. Java itself sends only TERM and KILL. */
  static Process send(String name, long pid) throws IOException {
    return new ProcessBuilder("/bin/sh", "-c", "kill -s " + name + " " + pid)
        .redirectError(ProcessBuilder.Redirect.DISCARD)
        .start();
  }
}
