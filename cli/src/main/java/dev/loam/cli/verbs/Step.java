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
  private final VerbCall invocation;
  private final CommandInput input;
  private final OutputStream out;

  Step(Backend backend, VerbCall invocation, CommandInput input, OutputStream out) {
    this.backend = backend;
    this.invocation = invocation;
    this.input = input;
    this.out = out;
  }

  int run() throws IOException {
    StepRequest request = invocation.request();
    Signals signals = Signals.takeOver();
    Supervisor supervisor = new Supervisor(invocation, input, signals);
    LeaseAcquirer attempt = LeaseAcquirer.ofCommand(backend, request, invocation.leaseMillis());
    Decision decision = attempt.decide(invocation.waitMillis()).orRefuse(request.key());
    if (decision.outcome() == Decision.Outcome.SKIP) {
      return Verbs.replay(invocation, decision, out);
    }
    signals.hold();
    HeldLease tenure = attempt.keep(decision);
    Capture capture = invocation.keepsOutput() ? new Capture(out, input) : null;
    Supervisor.Exit exit = supervisor.run(tenure, invocation.command(), capture);
    Value result = capture == null || exit.status() != 0 ? null : capture.value();
    tenure.finish(exit.of(tenure, result));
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
