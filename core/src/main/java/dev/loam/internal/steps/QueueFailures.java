package dev.loam.internal.steps;

import dev.loam.Key;
import dev.loam.Value;
import dev.loam.internal.backend.CommandExecutor;
import dev.loam.internal.commands.steps.QueueCommands;

/** All the failures of a queue, which are read and put back a batch at a time. */
public record QueueFailures(CommandExecutor backend, Key queue) {
  /**
   * Takes the failures.
   *
   * @param <E> what it may throw
   */
  public interface Reader<E extends Exception> {
    void accept(Value failure) throws E;
  }

  /** Passes each failure on, oldest first. */
  public <E extends Exception> void forEach(Reader<E> reader) throws E {
    long after = 0;
    do {
      QueueCommands.FailurePage page =
          backend.execute(new QueueCommands.ListFailures(queue, after, QueueCommands.BATCH_ITEMS));
      for (Value failure : page.failures()) {
        reader.accept(failure);
      }
      after = page.next();
    } while (after != 0);
  }

  /**
   * Puts the failures back, and returns their number. It stops at as many as there were, since
   * workers may fail them again as fast as they return.
   */
  public long retry() {
    long wanted = backend.execute(new QueueCommands.Count(queue)).failed();
    long total = 0;
    long moved;
    do {
      moved = backend.execute(new QueueCommands.RetryFailed(queue, Math.max(1, wanted - total)));
      total += moved;
    } while (moved > 0 && total < wanted);
    return total;
  }
}
