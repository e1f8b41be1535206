package dev.loam.cli.verbs;

import java.io.IOException;
import java.util.concurrent.TimeUnit;

/**
 * Starts a shell that does nothing, while the caller waits for its turn. A JVM's first process
 * costs it many times what the next one does, and the key would be held idle for that long.
 */
final class Rehearsal implements Runnable {
  @Override
  public void run() {
    try {
      Foreground.builder().command("/bin/sh", "-c", ":").start().waitFor(1, TimeUnit.SECONDS);
    } catch (IOException | InterruptedException failure) {
      // The command is only slower to start, and reports for itself what is wrong.
    }
  }
}
