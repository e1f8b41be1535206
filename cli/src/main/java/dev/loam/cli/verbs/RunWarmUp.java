package dev.loam.cli.verbs;

import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.StepOptions;
import dev.loam.Value;
import dev.loam.internal.backend.Backend;
import dev.loam.internal.backend.Session;
import dev.loam.internal.commands.steps.RunEnding;
import dev.loam.internal.commands.steps.StepRequest;
import dev.loam.internal.commands.steps.Verb;
import dev.loam.internal.engine.LocalBackend;
import dev.loam.internal.steps.HeldLease;
import dev.loam.internal.steps.LeaseAcquirer;
import java.io.IOException;
import java.util.concurrent.TimeUnit;

/**
 * Goes through the motions of a run while the caller waits for its turn. A new JVM is many times
 * slower at anything that it does for the first time, and the key would be held idle for that long.
 */
record RunWarmUp(Backend backend) implements Runnable {
  @Override
  public void run() {
    try {
      startIdleShell();
      if (backend instanceof LocalBackend) {
        lockInDraft();
      }
    } catch (IOException | InterruptedException | LoamException failure) {
      // The real run is only slower to start, and reports for itself what is wrong.
    }
  }

  private static void startIdleShell() throws IOException, InterruptedException {
    ProcessBuilder shell = Foreground.builder().command("/bin/sh", "-c", ":");
    new ProcessTree(shell.start(), Key.root(), null).command().waitFor(1, TimeUnit.SECONDS);
  }

  /** The draft is never committed, so nobody else sees any of this. */
  private void lockInDraft() {
    Key unused = Key.of(LeaseAcquirer.newHolderId());
    StepRequest lock = new StepRequest(unused, Verb.LOCK, 0, "", false, 1, null);
    try (Session draft = backend.begin(Session.Mode.SHARED)) {
      LeaseAcquirer acquirer =
          LeaseAcquirer.ofCommand(draft::execute, lock, StepOptions.DEFAULTS.lease().toMillis());
      HeldLease held = acquirer.keep(acquirer.decide(0));
      held.finish(new Supervisor.Exit(0, RunEnding.DONE, true).of(held, Value.NULL));
    }
  }
}
