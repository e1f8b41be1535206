package dev.loam.internal.backend;

import dev.loam.internal.machine.Command;
import java.util.List;

/**
 * A transaction's private copy of one snapshot. Its writes change only that copy. To commit, the
 * caller runs a batch of the {@link #checks} and the same writes on the backend, and then closes
 * the session.
 */
public interface Session extends AutoCloseable {
  /** Whether a session waits for others. */
  enum Mode {
    SHARED,
    /** Such sessions run one at a time, across threads and processes. */
    EXCLUSIVE
  }

  <R> R execute(Command<R> command);

  /** Returns commands that fail with a conflict unless all results so far still hold. */
  List<Command<?>> checks();

  /** Returns how many {@link #checks} this process holds for the session. */
  default int heldCheckCount() {
    return 0;
  }

  /**
   * Returns whether the snapshot was lost with its connection, so that a new session may succeed.
   */
  default boolean isCutOff() {
    return false;
  }

  @Override
  void close();
}
