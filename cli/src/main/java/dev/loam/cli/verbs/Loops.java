package dev.loam.cli.verbs;

import dev.loam.Backoff;
import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.internal.backend.Backend;
import dev.loam.internal.commands.query.ExitStatus;
import dev.loam.internal.commands.steps.Verb;
import dev.loam.internal.steps.HeldLease;
import dev.loam.internal.steps.LeaseAcquirer;
import dev.loam.internal.steps.Recurrence;
import dev.loam.internal.value.Timestamps;
import java.io.IOException;
import java.io.OutputStream;

/** Carries out a verb with {@code --loop}. It outlasts failed runs, and outages of the store. */
final class Loops {
  private final Backend backend;
  private final VerbCall call;
  private final OutputStream out;
  private final Key key;

  Loops(Backend backend, VerbCall call, OutputStream out) {
    this.backend = backend;
    this.call = call;
    this.out = out;
    this.key = call.request().key();
  }

  /** Returns the exit status once a signal has come during a run. Between runs, one ends us. */
  int run() throws IOException, InterruptedException {
    return call.request().verb() == Verb.CLAIM ? claimAll() : runWhenDue();
  }

  private int claimAll() throws InterruptedException {
    // A store that has never answered is more likely misspelt than down.
    LeaseAcquirer.peek(backend, call.request());
    while (true) {
      try {
        return new Claims(backend, call, out).run();
      } catch (LoamException failure) {
        outlast(failure);
        Thread.sleep(Backoff.DEFAULT.firstMillis());
      }
    }
  }

  private int runWhenDue() throws IOException, InterruptedException {
    Signals signals = Signals.takeOver();
    StepRun step = new StepRun(backend, call, new CommandInput(), out, signals);
    Recurrence turns =
        new Recurrence(
            backend,
            call.request(),
            call.schedule(),
            call.retries().backoff(),
            step::acquirer,
            this::outlast);
    while (true) {
      HeldLease held = turns.awaitTurn(step::sayWhyNot);
      long startNanos = System.nanoTime();
      int status = ExitStatus.DONE;
      signals.hold();
      try {
        step.sayIfVerbose("runs, because it is due");
        status = step.runAndRecord(held).status();
      } catch (LoamException failure) {
        held.abandon();
        outlast(failure);
      }
      signals.release();
      if (signals.stopStatus() != 0) {
        return signals.conclude(signals.stopStatus());
      } else if (status != ExitStatus.DONE) {
        long millis =
            call.retries().givesUpOn(status)
                ? turns.untilNextMillis(held.lease(), (System.nanoTime() - startNanos) / 1_000_000)
                : turns.pauseMillis(held.lease());
        Verbs.complain(
            key,
            "the command has exited "
                + status
                + ", and runs again in "
                + Timestamps.roughly(millis));
        Thread.sleep(millis);
      }
    }
  }

  private void outlast(LoamException failure) {
    if (!Recurrence.mayPass(failure)) {
      throw failure;
    }
    Verbs.complain(key, failure.getMessage() + "; the loop goes on");
  }
}
