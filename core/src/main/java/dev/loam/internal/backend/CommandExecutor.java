package dev.loam.internal.backend;

import dev.loam.internal.machine.Command;

/** The part of a {@link Backend} that a caller needs if it only runs commands and waits. */
public interface CommandExecutor {
  /**
   * Runs a command and returns its result. A write is durable by then; a read is current. An
   * interrupt does not cut the wait short, and is kept for later.
   */
  <R> R execute(Command<R> command);
}
