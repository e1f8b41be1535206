package dev.loam.cli.environment;

import java.io.PrintStream;
import java.time.Duration;
import java.util.Locale;
import java.util.Timer;
import java.util.TimerTask;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** One line on a terminal that shows how far a long job has come. Elsewhere it shows nothing. */
public final class Progress implements AutoCloseable {
  private static final long FIRST_MILLIS = 500;
  private static final long PERIOD_MILLIS = 200;
  private static final String CLEAR_LINE = "\r\033[K";

  private final @Nullable PrintStream terminal;
  private final long startNanos = System.nanoTime();
  private @Nullable Timer timer;
  private String activity = "";
  private @Nullable LongSupplier doneBytes;
  private long totalBytes;
  private boolean isShown;

  private Progress(@Nullable PrintStream terminal) {
    this.terminal = terminal;
  }

  public static Progress on(Streams streams) {
    return new Progress(streams.isTerminal(2) ? streams.err() : null);
  }

  public static Progress none() {
    return new Progress(null);
  }

  /** Starts a step of which only the time that it takes can be told. */
  public void begin(String step) {
    begin(step, null, 0);
  }

  /** Starts a step that counts bytes, towards a total unless that is 0. */
  public synchronized void begin(String step, @Nullable LongSupplier done, long total) {
    activity = step;
    doneBytes = done;
    totalBytes = total;
    if (terminal != null && timer == null) {
      TimerTask task =
          new TimerTask() {
            @Override
            public void run() {
              show();
            }
          };
      timer = new Timer("progress", true);
      timer.schedule(task, FIRST_MILLIS, PERIOD_MILLIS);
    }
  }

  private synchronized void show() {
    if (terminal == null || timer == null) {
      return;
    }
    String amount = "";
    if (doneBytes != null) {
      long done = doneBytes.getAsLong();
      amount = String.format(Locale.ROOT, " %.1f MB", done / 1e6);
      amount += totalBytes == 0 ? "" : " (" + Math.min(100, 100 * done / totalBytes) + "%)";
    }
    long seconds = Duration.ofNanos(System.nanoTime() - startNanos).toSeconds();
    terminal.print(CLEAR_LINE + activity + amount + ", " + seconds + "s");
    terminal.flush();
    isShown = true;
  }

  @Override
  public synchronized void close() {
    if (timer != null) {
      timer.cancel();
      timer = null;
    }
    if (terminal != null && isShown) {
      terminal.print(CLEAR_LINE);
      terminal.flush();
    }
  }
}
