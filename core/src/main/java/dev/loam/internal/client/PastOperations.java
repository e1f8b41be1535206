package dev.loam.internal.client;

import dev.loam.When;
import dev.loam.internal.commands.history.PastReads;
import dev.loam.internal.machine.Command;

/** Reads of the tree as it was at one revision. Each is a command of its own. */
final class PastOperations extends CommandOperations {
  private final CommandOperations store;
  private final When revision;

  PastOperations(CommandOperations store, When when) {
    this.store = store;
    this.revision = When.revision(store.execute(new PastReads.Resolve(when)));
  }

  @Override
  <R> R execute(Command<R> command) {
    return store.execute(new PastReads.At<>(null, revision, command));
  }
}
