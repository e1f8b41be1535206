package dev.loam.cli.verbs;

import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.internal.backend.Backend;
import dev.loam.internal.commands.query.QueryLine;
import java.io.IOException;
import java.util.List;

/**
 * Runs a command each time that a key's value has changed, until a signal ends it. It takes no
 * lease, since every caller reacts for itself, as when each machine reloads its configuration.
 */
public final class OnChange {
  private final Key key;
  private final List<String> command;

  public OnChange(QueryLine line) {
    key = line.key();
    command = line.arguments().command();
    if (line.lifetime() != null) {
      throw LoamException.invalid(
          "--on-change keeps no record that could have a lifetime; leave out --ttl or --idle");
    }
  }

  /** Returns the exit status, once a signal has come during a run or the command cannot run. */
  public int run(Backend backend) throws IOException, InterruptedException {
    try (ValueChanges changes = new ValueChanges(backend, key)) {
      int unfit = Executables.check(key, command.get(0));
      if (unfit != 0) {
        return unfit;
      }
      Signals signals = Signals.takeOver();
      while (signals.stopStatus() == 0) {
        changes.await();
        signals.hold();
        try {
          runOnce(signals);
        } finally {
          signals.release();
        }
      }
      return signals.conclude(signals.stopStatus());
    }
  }

  private void runOnce(Signals signals) throws IOException, InterruptedException {
    ProcessBuilder builder = Foreground.builder().command(command);
    ProcessTree tree = signals.start(() -> new ProcessTree(builder.start(), key, null));
    if (tree == null) {
      return;
    }
    int status = tree.command().waitFor();
    signals.remove(tree);
    if (Signals.isDeathBySignal(status)) {
      signals.catchUp(status);
    }
    if (signals.stopStatus() != 0) {
      tree.stop(Supervisor.STOP_GRACE_MILLIS);
    } else if (status != 0) {
      Verbs.complain(key, "the command has exited " + status + ", and runs at the next change");
    }
  }
}
