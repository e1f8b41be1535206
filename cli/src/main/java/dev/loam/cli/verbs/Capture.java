package dev.loam.cli.verbs;

import static java.util.Objects.requireNonNull;

import dev.loam.Value;
import dev.loam.internal.process.Daemons;
import dev.loam.internal.value.Limits;
import dev.loam.internal.value.codec.Utf8;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Passes a command's output on as it comes, and keeps a copy while that fits in one scalar. */
final class Capture implements Runnable {
  /**
   * The JDK closes a process's pipe when that process exits, which would cut off what its children
   * are still writing. So the output passes through a {@code cat}, which lasts as long as they do.
   */
  private static final String RELAY = "trap '' HUP INT TERM; command -p cat";

  private final OutputStream out;
  private final CommandInput input;
  private final Thread pump = Daemons.create(this, "loam-output");
  private @Nullable Process relay;
  private volatile @Nullable ByteArrayOutputStream copy = new ByteArrayOutputStream();
  private volatile @Nullable IOException failure;

  Capture(OutputStream out, CommandInput input) {
    this.input = input;
    this.out = out;
  }

  /** Starts the command with its output captured. */
  Process start(ProcessBuilder command) throws IOException {
    List<Process> pipeline =
        ProcessBuilder.startPipeline(
            List.of(
                command.redirectOutput(ProcessBuilder.Redirect.PIPE),
                new ProcessBuilder("/bin/sh", "-c", RELAY)
                    .redirectError(ProcessBuilder.Redirect.DISCARD)));
    relay = pipeline.get(1);

    pump.start();
    return pipeline.get(0);
  }

  /** Waits for the end of the output, and returns whether it has come. */
  boolean awaitEnd(long millis) throws InterruptedException {
    pump.join(millis);
    return !pump.isAlive();
  }

  /** Returns the whole output, as text if it is UTF-8; null if it was too large or cut short. */
  @Nullable Value value() {
    ByteArrayOutputStream kept = copy;
    if (kept == null || failure != null) {
      return null;
    }
    byte[] bytes = kept.toByteArray();
    return Utf8.textOrBytes(bytes);
  }

  /** Throws the failure to pass the output on, if there was one. */
  void check() throws IOException {
    IOException failed = failure;
    if (failed != null) {
      throw failed;
    }
  }

  @Override
  public void run() {
    Process source = requireNonNull(relay);
    // If our reader has gone, closing the pipe tells the command, as it would have without us.
    try (InputStream in = source.getInputStream()) {
      byte[] buffer = new byte[64 << 10];
      for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) {
        // What the command makes of the wrong input is of use to nobody.
        if (input.problem() == null) {
          out.write(buffer, 0, count);
          out.flush();
          keep(buffer, count);
        }
      }
      if (source.waitFor() != 0) {
        throw new IOException("the cat that passes the command's output on has failed");
      }
    } catch (IOException e) {
      failure = e;
    } catch (InterruptedException e) {
      failure = new IOException(e);
    }
  }

  private void keep(byte[] buffer, int count) {
    ByteArrayOutputStream kept = copy;
    if (kept != null && kept.size() + count <= Limits.SCALAR_BYTES) {
      kept.write(buffer, 0, count);
    } else {
      copy = null;
    }
  }
}
