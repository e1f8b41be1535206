package dev.loam.cli.verbs;

import dev.loam.Key;
import dev.loam.internal.steps.ProcessLiveness;
import java.io.IOException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** A command with all that it has started, also what has been orphaned since. */
final class ProcessTree implements Signals.Recipient {
  private static final long PAUSE_NANOS = 10_000_000;
  private static final int KILL_ROUNDS = 100;

  private final Process command;
  private final Key key;
  private final @Nullable String holderId;

  /** Parents come first: a shell that saw its child end would go on to its next line. */
  private final Set<ProcessHandle> known = new LinkedHashSet<>();

  /**
   * Follows a command that has been started for a key.
   *
   * @param holderId that of the command's lease, by which its orphans are found; null without one
   */
  ProcessTree(Process command, Key key, @Nullable String holderId) {
    this.command = command;
    this.key = key;
    this.holderId = holderId;
  }

  Process command() {
    return command;
  }

  /** Sends a signal, such as {@code INT}, to the command alone. It decides about its children. */
  @Override
  public void signal(String name) {
    // Once the command has ended, nothing shows any more whose children they were.
    survivors();
    if (!command.isAlive()) {
      return;
    } else if (name.equals("TERM")) {
      command.toHandle().destroy();
      return;
    }
    try {
      Signal.send(name, command.pid());
    } catch (IOException e) {
      Verbs.complain(key, "could not pass on SIG" + name + ": " + e.getMessage());
    }
  }

  /** Asks every process to end, and kills those that have not after so long. */
  void stop(long graceMillis) {
    long startNanos = System.nanoTime();
    survivors().forEach(ProcessHandle::destroy);
    while (!survivors().isEmpty() && (System.nanoTime() - startNanos) / 1_000_000 < graceMillis) {
      LockSupport.parkNanos(PAUSE_NANOS);
    }
    List<ProcessHandle> left = survivors();
    for (int round = 0; round < KILL_ROUNDS && !left.isEmpty(); round++) {
      left.forEach(ProcessHandle::destroyForcibly);
      LockSupport.parkNanos(PAUSE_NANOS);
      left = survivors();
    }
    if (!left.isEmpty()) {
      Verbs.complain(key, "could not stop process " + left.get(0).pid() + "; end it yourself");
    }
  }

  private synchronized List<ProcessHandle> survivors() {
    known.add(command.toHandle());
    if (command.isAlive()) {
      command.descendants().forEach(known::add);
    }
    for (long pid : holderId == null ? List.<Long>of() : ProcessLiveness.carrying(holderId)) {
      ProcessHandle.of(pid).ifPresent(known::add);
    }
    known.removeIf(process -> !process.isAlive() || ProcessLiveness.isZombie(process.pid()));
    return List.copyOf(known);
  }
}
