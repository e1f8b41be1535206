package dev.loam.cli.verbs;

import static java.util.Objects.requireNonNull;

import dev.loam.Value;
import dev.loam.internal.commands.steps.OutputTail;
import dev.loam.internal.process.Daemons;
import dev.loam.internal.value.Limits;
import dev.loam.internal.value.codec.Utf8;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Passes a command's output on as it comes. It keeps a copy as the result while that fits in one
 * scalar, or the tail of both streams, or both.
 */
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
  private volatile @Nullable ByteArrayOutputStream copy;
  private final @Nullable OutputTail tail;
  private @Nullable ErrorRelay errors;
  private volatile @Nullable IOException failure;

  private Capture(VerbCall call, OutputStream out, CommandInput input) {
    this.input = input;
    this.out = out;
    this.copy = call.keepsResult() ? new ByteArrayOutputStream() : null;
    this.tail = call.keepsTail() ? new OutputTail() : null;
  }

  /** Returns the capture for one run, or null if the command can have our own streams. */
  static @Nullable Capture of(VerbCall call, OutputStream out, CommandInput input) {
    return call.keepsResult() || call.keepsTail() ? new Capture(call, out, input) : null;
  }

  /** Starts the command with its output captured. */
  Process start(ProcessBuilder command) throws IOException {
    if (tail != null && copy == null && ErrorRelay.isWithOutput()) {
      command.redirectError(ProcessBuilder.Redirect.PIPE).redirectErrorStream(true);
    } else if (tail != null) {
      errors = new ErrorRelay(command, tail);
    }
    try (ErrorRelay unused = errors) {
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
  }

  /** Returns the end of what was printed, or null if that is not kept. */
  @Nullable Value tail() {
    return tail == null ? null : tail.text();
  }

  /** Waits for the end of the output, and returns whether it has come. */
  boolean awaitEnd(long millis) throws InterruptedException {
    pump.join(millis);
    return !pump.isAlive() && (errors == null || errors.awaitEnd(millis));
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
          keep(buffer, count);
          // The workers of a claim share the stream.
          synchronized (out) {
            out.write(buffer, 0, count);
            out.flush();
          }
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
    if (tail != null) {
      tail.add(buffer, count);
    }
    ByteArrayOutputStream kept = copy;
    if (kept != null && kept.size() + count <= Limits.SCALAR_BYTES) {
      kept.write(buffer, 0, count);
    } else {
      copy = null;
    }
  }
}
