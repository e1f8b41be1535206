package dev.loam.internal.client;

import dev.loam.Key;
import dev.loam.Transaction;
import dev.loam.Value;
import dev.loam.internal.backend.CommandExecutor;
import dev.loam.internal.backend.Session;
import dev.loam.internal.commands.topics.TopicCommands;
import dev.loam.internal.commands.tree.Composites;
import dev.loam.internal.machine.Command;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One run of a transaction's body. */
final class SessionTransaction extends CommandOperations implements Transaction {
  /** Leaves the body. It is an Error so that {@code catch (Exception e)} lets it pass. */
  private static final class Exit extends Error {
    private static final long serialVersionUID = 1;

    Exit() {
      super(
          "commit() and abort() leave the transaction's body; do not catch this",
          null,
          false,
          false);
    }
  }

  private enum State {
    OPEN,
    COMMITTING,
    ABORTED,
    OVER
  }

  private final Session session;
  private final boolean isReadOnly;
  private final List<Command<?>> writes = new ArrayList<>();
  private State state = State.OPEN;
  private @Nullable Exit exit;

  private SessionTransaction(Session session, boolean isReadOnly) {
    this.session = session;
    this.isReadOnly = isReadOnly;
  }

  static SessionTransaction reading(Session session) {
    return new SessionTransaction(session, true);
  }

  static SessionTransaction writing(Session session) {
    return new SessionTransaction(session, false);
  }

  /** Runs the body, and returns its result, or null if it left early. */
  <T extends @Nullable Object, E extends Exception> @Nullable T runBody(Body<T, E> body) throws E {
    try {
      return body.apply(this);
    } catch (Exit left) {
      if (left != exit) {
        throw left;
      }
      return null;
    } finally {
      synchronized (this) {
        if (state == State.ABORTED) {
          writes.clear();
        }
        state = State.OVER;
      }
    }
  }

  /**
   * Commits what the body wrote, followed by any last steps, and returns whether there was
   * anything. A body that only read takes effect at its snapshot.
   */
  boolean commitTo(CommandExecutor backend, Command<?>... lastSteps) {
    if (writes.isEmpty()) {
      return false;
    }
    List<Command<?>> steps = new ArrayList<>(session.checks());
    steps.addAll(writes);
    steps.addAll(List.of(lastSteps));
    backend.execute(new Composites.Batch(steps));
    return true;
  }

  @Override
  public void publish(Key topic, Value message) {
    execute(new TopicCommands.Publish(topic, message));
  }

  @Override
  synchronized <R> R execute(Command<R> command) {
    checkOpen();
    if (isReadOnly && command.writes()) {
      throw new IllegalStateException("read() cannot write; use transaction() or update()");
    }
    R result = session.execute(command);
    if (command.writes()) {
      writes.add(command);
    }
    return result;
  }

  @Override
  @SuppressWarnings("TypeParameterUnusedInFormals") // It never returns, so it fits any body.
  public <T> T commit() {
    throw leave(State.COMMITTING);
  }

  @Override
  @SuppressWarnings("TypeParameterUnusedInFormals") // It never returns, so it fits any body.
  public <T> T abort() {
    throw leave(State.ABORTED);
  }

  private synchronized Exit leave(State how) {
    checkOpen();
    state = how;
    exit = new Exit();
    return exit;
  }

  private void checkOpen() {
    if (state != State.OPEN) {
      throw new IllegalStateException("the transaction is over; use it only inside its body");
    }
  }
}
