package dev.loam.cli.verbs;

import dev.loam.Value;
import dev.loam.internal.backend.Backend;
import dev.loam.internal.commands.steps.Decision;
import dev.loam.internal.commands.steps.StepRequest;
import dev.loam.internal.commands.steps.Verb;
import dev.loam.internal.steps.HeldLease;
import dev.loam.internal.steps.LeaseAcquirer;
import java.io.IOException;
import java.io.OutputStream;

/** Carries out once, every, cache or lock, after a first look has not found it skipped. */
final class Step {
  private final Backend backend;
  private final VerbCall call;
  private final CommandInput input;
  private final OutputStream out;

  Step(Backend backend, VerbCall call, CommandInput input, OutputStream out) {
    this.backend = backend;
    this.call = call;
    this.input = input;
    this.out = out;
  }

  int run() throws IOException {
    StepRequest request = call.request();
    Signals signals = Signals.takeOver();
    Supervisor supervisor = new Supervisor(call, input, signals);
    LeaseAcquirer acquirer = LeaseAcquirer.ofCommand(backend, request, call.leaseMillis());
    Decision decision = acquirer.decide(call.waitMillis()).orRefuse(request.key());
    if (decision.outcome() == Decision.Outcome.SKIP) {
      return Verbs.replay(call, decision, out);
    }
    signals.hold();
    HeldLease held = acquirer.keep(decision);
    Capture capture = call.keepsOutput() ? new Capture(out, input) : null;
    Supervisor.Exit exit = supervisor.run(held, call.command(), capture);
    Value result = capture == null || exit.status() != 0 ? null : capture.value();
    held.finish(exit.of(held, result));
    if (capture != null && exit.status() == 0) {
      capture.check();
      if (result == null && request.verb() == Verb.ONCE) {
        Verbs.complain(
            request.key(), "the step is done, but its output is past 16 MiB and was not kept");
      }
    }
    return signals.conclude(exit.status());
  }
}
