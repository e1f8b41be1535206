package dev.loam.cli.verbs;

import dev.loam.internal.process.ProcessEntry;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Passes this process's signals on to the commands that it runs. */
final class Signals {
  /** A process that a signal has ended has this status plus the signal's number. */
  static final int STATUS_BASE = 128;

  private static final int HIGHEST_NUMBER = 64;
  private static final int INT_NUMBER = 2;
  private static final long CATCH_UP_NANOS = 50_000_000;
  private static final long CTRL_C_NANOS = 2_000_000_000;
  private static final List<String> STOPPING = List.of("HUP", "INT", "TERM");
  private static final List<String> OTHERS = List.of("USR1", "USR2", "ALRM");

  /** A command that runs. */
  interface Recipient {
    void signal(String name);
  }

  /** Starts a command. */
  interface Launch<R extends Recipient> {
    R start() throws IOException;
  }

  private final BooleanSupplier isInForeground;
  private final Set<Recipient> running = ConcurrentHashMap.newKeySet();

  /** Commands start side by side, and a signal is handled only while none is half started. */
  private final ReadWriteLock starting = new ReentrantReadWriteLock();

  private int leasesHeld;
  private volatile @Nullable Signal stop;

  /**
   * Makes one that hears of signals only through {@link #handle}.
   *
   * @param isInForeground whether the terminal sends its signals to this process and its commands
   */
  Signals(BooleanSupplier isInForeground) {
    this.isInForeground = isInForeground;
  }

  /**
   * Takes over the signals. The JVM leaves one alone that the caller has ignored, as nohup does.
   */
  static Signals takeOver() {
    Signals signals = new Signals(Signals::ownsTerminal);
    Consumer<Signal> handler = signals::handle;
    for (List<String> names : List.of(STOPPING, OTHERS)) {
      for (String name : names) {
        Signal.handle(name, handler);
      }
    }
    return signals;
  }

  static boolean isDeathBySignal(int status) {
    return status > STATUS_BASE && status <= STATUS_BASE + HIGHEST_NUMBER;
  }

  /** Returns the status for the signal that has asked this process to stop, or 0 if none has. */
  int stopStatus() {
    Signal signal = stop;
    return signal == null ? 0 : STATUS_BASE + signal.number();
  }

  /**
   * Gives a signal that has ended a command the time that it needs to reach this process too. A
   * script must not run on after Ctrl-C, so that one is awaited for longer.
   */
  synchronized void catchUp(int status) throws InterruptedException {
    boolean mayBeCtrlC = status == STATUS_BASE + INT_NUMBER && isInForeground.getAsBoolean();
    long endNanos = System.nanoTime() + (mayBeCtrlC ? CTRL_C_NANOS : CATCH_UP_NANOS);
    while (stop == null && endNanos - System.nanoTime() > 0) {
      TimeUnit.NANOSECONDS.timedWait(this, endNanos - System.nanoTime());
    }
  }

  /** Returns the status to exit with, unless it stands for a Ctrl-C, of which this process dies. */
  int conclude(int status) {
    Signal signal = stop;
    if (signal != null && status == stopStatus()) {
      exitIfCtrlC(signal);
    }
    return status;
  }

  /** Until the matching {@link #release}, a signal leaves time to record how the run ended. */
  synchronized void hold() {
    leasesHeld++;
  }

  synchronized void release() {
    leasesHeld--;
  }

  /**
   * Starts a command, which gets every signal from now until {@link #remove}. Returns null instead
   * if a signal has asked this process to stop.
   */
  <R extends Recipient> @Nullable R start(Launch<R> launch) throws IOException {
    starting.readLock().lock();
    try {
      if (stop != null) {
        return null;
      }
      R command = launch.start();
      running.add(command);
      return command;
    } finally {
      starting.readLock().unlock();
    }
  }

  void remove(Recipient command) {
    running.remove(command);
  }

  void handle(Signal signal) {
    starting.writeLock().lock();
    try {
      passOn(signal);
    } finally {
      starting.writeLock().unlock();
    }
  }

  private synchronized void passOn(Signal signal) {
    if (leasesHeld == 0) {
      exitIfCtrlC(signal);
      Runtime.getRuntime().halt(STATUS_BASE + signal.number());
    }
    if (STOPPING.contains(signal.name())) {
      stop = signal;
      notifyAll();
    }
    // Ctrl-C reaches the command by itself, and many programs take a second one as "abort now".
    if (!isCtrlC(signal)) {
      for (Recipient command : running) {
        command.signal(signal.name());
      }
    }
  }

  /** A shell goes on with its script after Ctrl-C, unless its command has died of it. */
  private void exitIfCtrlC(Signal signal) {
    if (isCtrlC(signal)) {
      signal.dieOfIt();
    }
  }

  private boolean isCtrlC(Signal signal) {
    return signal.name().equals("INT") && isInForeground.getAsBoolean();
  }

  private static boolean ownsTerminal() {
    ProcessEntry self = ProcessEntry.of(ProcessHandle.current().pid());
    return self != null && self.group() == self.terminalGroup();
  }
}
