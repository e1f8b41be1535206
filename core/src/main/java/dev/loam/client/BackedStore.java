package dev.loam.client;

import dev.loam.Key;
import dev.loam.Lifetime;
import dev.loam.Limits;
import dev.loam.LoamException;
import dev.loam.Store;
import dev.loam.Transaction;
import dev.loam.Value;
import dev.loam.Watch;
import dev.loam.backend.Backend;
import dev.loam.backend.Feed;
import dev.loam.backend.Interest;
import dev.loam.backend.Session;
import dev.loam.command.Lists;
import dev.loam.command.Reads;
import dev.loam.command.Writes;
import dev.loam.machine.Command;
import dev.loam.machine.Editor;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The {@link Store} on any backend. */
public final class BackedStore extends CommandOperations implements Store {
  /** A body that loses its connection this often is probably the cause. */
  private static final int MAX_CUT_OFF_RUNS = 5;

  private final CheckedBackend backend;
  private final PendingWrites pending;

  public BackedStore(Backend backend) {
    this.backend = new CheckedBackend(backend);
    this.pending = new PendingWrites(this.backend);
  }

  @Override
  public Backend backend() {
    return backend;
  }

  @Override
  @Nullable Value execute(Command command) {
    return backend.execute(command);
  }

  @Override
  public CompletableFuture<Long> putAsync(Key key, Value value) {
    return pending.start(put(key, value, Optional.empty()), value, Value::asLong);
  }

  @Override
  public CompletableFuture<Long> putAsync(Key key, Value value, Lifetime lifetime) {
    return pending.start(put(key, value, Optional.of(lifetime)), value, Value::asLong);
  }

  @Override
  public CompletableFuture<Boolean> deleteAsync(Key key) {
    return pending.start(new Writes.Delete(key), Value.NULL, Value::asBoolean);
  }

  @Override
  public CompletableFuture<Long> appendAsync(Key key, Value... items) {
    return startAppend(key, Value.list(items), null);
  }

  @Override
  public CompletableFuture<Long> appendAsync(Key key, Lifetime lifetime, Value... items) {
    return startAppend(key, Value.list(items), lifetime);
  }

  private CompletableFuture<Long> startAppend(Key key, Value items, @Nullable Lifetime lifetime) {
    Command push = new Lists.Push(key, Editor.End.BACK, items, lifetime);
    return pending.start(push, items, Value::asLong);
  }

  @Override
  public <T extends @Nullable Object, E extends Exception> T transaction(
      Transaction.Body<T, E> body) throws E {
    try (Session session = backend.begin(Session.Mode.EXCLUSIVE)) {
      SessionTransaction tx = SessionTransaction.writing(session);
      T result = runBody(tx, body);
      tx.commitTo(backend);
      return result;
    }
  }

  @Override
  public <T extends @Nullable Object, E extends Exception> T update(Transaction.Body<T, E> body)
      throws E {
    int cutOffCount = 0;
    try (UpdateTurn turn = new UpdateTurn(backend)) {
      while (true) {
        try (Session session = backend.begin(Session.Mode.SHARED)) {
          SessionTransaction tx = SessionTransaction.writing(session);
          T result;
          try {
            result = runBody(tx, body);
          } catch (LoamException failure) {
            boolean isLoss = failure.kind() == LoamException.Kind.UNAVAILABLE && session.isCutOff();
            if (!isLoss || ++cutOffCount == MAX_CUT_OFF_RUNS) {
              throw failure;
            }
            continue;
          }
          if (turn.tryCommit(tx, session)) {
            return result;
          }
        }
        turn.awaitNextRun();
      }
    }
  }

  @Override
  public <T extends @Nullable Object, E extends Exception> T read(Transaction.Body<T, E> body)
      throws E {
    try (Session session = backend.begin(Session.Mode.SHARED)) {
      return runBody(SessionTransaction.reading(session), body);
    }
  }

  @Override
  public <E extends Exception> void transaction(Transaction.Action<E> body) throws E {
    transaction(withResult(body));
  }

  @Override
  public <E extends Exception> void update(Transaction.Action<E> body) throws E {
    update(withResult(body));
  }

  @Override
  public <E extends Exception> void read(Transaction.Action<E> body) throws E {
    read(withResult(body));
  }

  private static <E extends Exception> Transaction.Body<Boolean, E> withResult(
      Transaction.Action<E> action) {
    return tx -> {
      action.run(tx);
      return true;
    };
  }

  @SuppressWarnings("NullAway") // A body that leaves early has the result null, as documented.
  private <T extends @Nullable Object, E extends Exception> T runBody(
      SessionTransaction tx, Transaction.Body<T, E> body) throws E {
    backend.enterBody();
    try {
      return tx.runBody(body);
    } finally {
      backend.leaveBody();
    }
  }

  @Override
  public Watch watch(Key key) {
    return backend.follow(Interest.subtree(key), Feed.NOW);
  }

  @Override
  public Watch watch(Key key, long afterRevision) {
    return backend.follow(Interest.subtree(key), Limits.checkRevision(afterRevision));
  }

  @Override
  public void export(Key key, OutputStream out) throws IOException {
    backend.print(new Reads.Export(key, 0), out);
  }

  @Override
  public void close() {
    backend.close();
    pending.awaitFutures();
  }
}
