package dev.loam.cli.verbs;

import dev.loam.Durations;
import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.commands.query.ExitStatus;
import dev.loam.internal.commands.steps.Lease;
import dev.loam.internal.commands.steps.LeaseCommands;
import dev.loam.internal.commands.steps.RunEnding;
import dev.loam.internal.steps.HeldLease;
import dev.loam.internal.steps.ProcessLiveness;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Runs the command under a lease, one run after another, and sees each to its end. */
final class Supervisor {
  /** A command that lasts longer than this is worth the commit that records its pid. */
  private static final long BRIEF_MILLIS = 100;

  static final long STOP_GRACE_MILLIS = 2_000;

  static {
    // This saves an exec of the JDK's helper for each command. Java 25 deprecates it, and warns.
    if (Runtime.version().feature() < 25 && "Linux".equals(System.getProperty("os.name"))) {
      System.setProperty("jdk.lang.Process.launchMechanism", "VFORK");
    }
  }

  private final VerbCall call;
  private final CommandInput input;
  private final Signals signals;
  private final ProcessBuilder builder = Foreground.builder();
  private final String heldBefore;

  /**
   * How a run ended.
   *
   * @param wasStarted whether the command got as far as running
   */
  record Exit(int status, RunEnding ending, boolean wasStarted) {
    LeaseCommands.Finish of(HeldLease held, @Nullable Value result) {
      return held.ending(ending, Value.of(status), result);
    }
  }

  /** Linking a lambda in its place would delay the command. */
  private record Start(ProcessBuilder builder, @Nullable Capture capture, Lease lease)
      implements Signals.Launch<ProcessTree> {
    @Override
    public ProcessTree start() throws IOException {
      Process command = capture == null ? builder.start() : capture.start(builder);
      return new ProcessTree(command, lease.key(), lease.holder().id());
    }
  }

  Supervisor(VerbCall call, CommandInput input, Signals signals) {
    this.call = call;
    this.input = input;
    this.signals = signals;
    String held = System.getenv(ProcessLiveness.HELD_VARIABLE);
    heldBefore = held == null ? "" : held + " ";
  }

  /** Runs a command line. If the lease is lost, it stops all the processes and throws. */
  Exit run(HeldLease held, List<String> commandLine, @Nullable Capture capture) {
    Lease lease = held.lease();
    Map<String, String> environment = builder.command(commandLine).environment();
    environment.put("LOAM_RUN_ID", lease.runId());
    environment.put("LOAM_FENCE", Long.toString(lease.fence()));
    environment.put("LOAM_ATTEMPT", Long.toString(lease.attempt()));
    environment.put(ProcessLiveness.HELD_VARIABLE, heldBefore + lease.holder().id());
    try {
      builder.redirectInput(input.source());
    } catch (LoamException failure) {
      Verbs.complain(lease.key(), String.valueOf(failure.getMessage()));
      return new Exit(ExitStatus.FAILED, RunEnding.FAILED, false);
    }
    held.startForCommand();
    ProcessTree tree;
    try {
      tree = signals.start(new Start(builder, capture, lease));
    } catch (IOException e) {
      return notStarted(e);
    }
    if (tree == null) {
      return new Exit(signals.stopStatus(), RunEnding.INTERRUPTED, false);
    }
    try {
      input.feed(tree.command());
      return supervise(held, tree, capture);
    } catch (InterruptedException e) {
      tree.stop(0);
      throw new IllegalStateException("nothing interrupts a supervisor", e);
    } finally {
      signals.remove(tree);
    }
  }

  private Exit supervise(HeldLease held, ProcessTree tree, @Nullable Capture capture)
      throws InterruptedException {
    Process command = tree.command();
    long startNanos = System.nanoTime();
    long tickMillis = Math.min(BRIEF_MILLIS, held.stopWithinMillis() / 4);
    long graceMillis = Math.min(STOP_GRACE_MILLIS, held.stopWithinMillis());
    boolean isTraced = false;
    while (!hasEnded(command, capture, Math.min(tickMillis, call.timeoutMillis()))) {
      long elapsedMillis = (System.nanoTime() - startNanos) / 1_000_000;
      if (held.isLost()) {
        tree.stop(graceMillis);
        held.abandon();
        throw LeaseCommands.lost(held.lease().key());
      } else if (input.problem() != null) {
        break;
      } else if (elapsedMillis >= call.timeoutMillis()) {
        tree.stop(graceMillis);
        // The lease is kept for a command that we may not kill, such as one run through sudo.
        command.waitFor();
        awaitOutput(capture, graceMillis);
        String limit = Durations.format(Duration.ofMillis(call.timeoutMillis()));
        Verbs.complain(
            held.lease().key(), "the command was stopped after " + limit + "; see --timeout");
        return new Exit(ExitStatus.TIMED_OUT, RunEnding.TIMED_OUT, true);
      } else if (capture != null
          && !command.isAlive()
          && (signals.stopStatus() != 0 || wasCutShort(command.exitValue()))) {
        // Only what the command has left behind keeps its output open.
        tree.stop(graceMillis);
        awaitOutput(capture, graceMillis);
        int status = command.exitValue();
        return new Exit(status == 0 ? signals.stopStatus() : status, RunEnding.INTERRUPTED, true);
      } else if (!isTraced && elapsedMillis >= BRIEF_MILLIS) {
        held.retrace(ProcessLiveness.running(command.pid()));
        isTraced = true;
      }
    }
    String problem = input.problem();
    if (problem != null) {
      tree.stop(graceMillis);
      command.waitFor();
      Verbs.complain(held.lease().key(), problem);
      return new Exit(ExitStatus.BAD_INPUT, RunEnding.FAILED, true);
    }
    int status = command.exitValue();
    if (wasCutShort(status)) {
      // What the command has left behind would otherwise run on beside the next holder.
      tree.stop(graceMillis);
      signals.catchUp(status);
      return new Exit(status, RunEnding.INTERRUPTED, true);
    }
    return new Exit(status, status == 0 ? RunEnding.DONE : RunEnding.FAILED, true);
  }

  private static void awaitOutput(@Nullable Capture capture, long millis)
      throws InterruptedException {
    if (capture != null) {
      capture.awaitEnd(millis);
    }
  }

  private static boolean hasEnded(Process command, @Nullable Capture capture, long withinMillis)
      throws InterruptedException {
    return command.waitFor(withinMillis, TimeUnit.MILLISECONDS)
        && (capture == null || capture.awaitEnd(withinMillis));
  }

  private boolean wasCutShort(int status) {
    return Signals.isDeathBySignal(status) || (status != 0 && signals.stopStatus() != 0);
  }

  private Exit notStarted(IOException failure) {
    Throwable cause = failure.getCause() == null ? failure : failure.getCause();
    String reason = String.valueOf(cause.getMessage()).strip().replace('\n', ' ');
    Verbs.complain(
        call.request().key(),
        "cannot run "
            + Value.of(call.command().get(0))
            + ": "
            + reason
            + "; check the program and its #! line");
    return new Exit(Executables.NOT_EXECUTABLE, RunEnding.FAILED, false);
  }
}
