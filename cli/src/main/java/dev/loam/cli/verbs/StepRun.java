package dev.loam.cli.verbs;

import dev.loam.Value;
import dev.loam.internal.backend.Backend;
import dev.loam.internal.commands.steps.Decision;
import dev.loam.internal.commands.steps.LeaseCommands;
import dev.loam.internal.commands.steps.RunEnding;
import dev.loam.internal.commands.steps.StepRequest;
import dev.loam.internal.commands.steps.Verb;
import dev.loam.internal.steps.HeldLease;
import dev.loam.internal.steps.LeaseAcquirer;
import java.io.IOException;
import java.io.OutputStream;

/** Asks for a step other than a claim, runs its command, and records how that has ended. */
final class StepRun {
  private final Backend backend;
  private final VerbCall call;
  private final CommandInput input;
  private final OutputStream out;
  private final Signals signals;
  private final Supervisor supervisor;
  private final StepRequest request;

  StepRun(Backend backend, VerbCall call, CommandInput input, OutputStream out, Signals signals) {
    this.backend = backend;
    this.call = call;
    this.input = input;
    this.out = out;
    this.signals = signals;
    this.supervisor = new Supervisor(call, input, signals);
    this.request = call.request();
  }

  /** Returns the exit status. */
  int run() throws IOException {
    LeaseAcquirer acquirer = acquirer(request).preparing(new RunWarmUp(backend));
    for (int attempt = 1; ; attempt++) {
      // The reason is asked for first, because a run that has begun overwrites it.
      String reason = call.isVerbose() ? Verbs.explain(backend, call, input) : "";
      Decision decision = acquirer.decide(call.waitMillis()).orRefuse(request.key());
      if (decision.outcome() == Decision.Outcome.SKIP) {
        sayWhyNot();
        return Verbs.replay(call, decision, out);
      }
      signals.hold();
      sayIfVerbose("runs, because " + reason);
      Supervisor.Exit exit = runAndRecord(acquirer.keep(decision));
      if (signals.stopStatus() != 0 || !isTriedAgain(exit, attempt)) {
        return signals.conclude(exit.status());
      }
      // The key is free during the pause, and a signal ends this process at once.
      signals.release();
      call.retries().pauseAfter(request, attempt, exit.status());
    }
  }

  LeaseAcquirer acquirer(StepRequest asked) {
    return LeaseAcquirer.ofCommand(backend, asked, call.leaseMillis()).wokenBy(backend);
  }

  Supervisor.Exit runAndRecord(HeldLease held) throws IOException {
    Capture capture = Capture.of(call, out, input);
    Supervisor.Exit exit = supervisor.run(held, call.command(), capture);
    Value result = capture == null || exit.status() != 0 ? null : capture.value();
    LeaseCommands.Finish finish =
        exit.of(held, result).withOutput(capture == null ? null : capture.tail());
    held.finish(result == null ? finish : finish.withInputs(call.inputs(input)));
    if (capture != null && exit.status() == 0) {
      capture.check();
      if (result == null && call.keepsResult() && request.verb() == Verb.ONCE) {
        Verbs.complain(
            request.key(), "the step is done, but its output is past 16 MiB and was not kept");
      }
    }
    return exit;
  }

  void sayWhyNot() {
    Verbs.sayWhyNot(backend, call, input);
  }

  void sayIfVerbose(String text) {
    if (call.isVerbose()) {
      Verbs.complain(request.key(), text);
    }
  }

  private boolean isTriedAgain(Supervisor.Exit exit, int attempt) {
    return request.verb() == Verb.ONCE
        && attempt < request.attempts()
        && exit.status() != 0
        && exit.wasStarted()
        && !call.retries().givesUpOn(exit.status())
        && (exit.ending() == RunEnding.FAILED || !request.atMostOnce());
  }
}
