package dev.loam.internal.client;

import dev.loam.Event;
import dev.loam.Key;
import dev.loam.Lifetime;
import dev.loam.LoamException;
import dev.loam.Operations;
import dev.loam.Store;
import dev.loam.Subscription;
import dev.loam.Transaction;
import dev.loam.Value;
import dev.loam.Watch;
import dev.loam.When;
import dev.loam.internal.backend.Backend;
import dev.loam.internal.backend.Feed;
import dev.loam.internal.backend.Interest;
import dev.loam.internal.backend.Session;
import dev.loam.internal.commands.history.PastReads;
import dev.loam.internal.commands.history.Reverts;
import dev.loam.internal.commands.topics.TopicCommands;
import dev.loam.internal.commands.tree.Lists;
import dev.loam.internal.commands.tree.Reads;
import dev.loam.internal.commands.tree.Writes;
import dev.loam.internal.embedded.Embedded;
import dev.loam.internal.machine.Command;
import dev.loam.internal.machine.Editor;
import dev.loam.internal.value.Limits;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * The {@link Store} on any backend. It refuses two misuses: a call after it is closed, and a write
 * that bypasses a transaction from inside its body.
 */
public final class BackedStore extends StepOperations implements Store {
  /**
   * An update gives up after losing its connection this many times, since its body is then probably
   * the cause.
   */
  private static final int MAX_DISCONNECTED_RUNS = 5;

  private final Backend backend;
  private final PendingWrites pending = new PendingWrites();
  private final Set<Thread> inTransaction = ConcurrentHashMap.newKeySet();
  private final AtomicBoolean isClosed = new AtomicBoolean();

  public BackedStore(Backend backend) {
    this.backend = backend;
  }

  /** Returns what runs the commands of a store that {@link dev.loam.Loam} has opened. */
  public static Backend backendOf(Store store) {
    return ((BackedStore) store).backend;
  }

  private Backend open() {
    if (isClosed.get()) {
      throw new IllegalStateException("the store is closed");
    }
    return backend;
  }

  private Backend openFor(Command<?> command) {
    if (command.writes() && inTransaction.contains(Thread.currentThread())) {
      throw new IllegalStateException(
          "inside a transaction's body, write through the transaction and not the store");
    }
    return open();
  }

  private Session begin(Session.Mode mode) {
    if (inTransaction.contains(Thread.currentThread())) {
      throw new IllegalStateException("transactions cannot be nested; use the one that is open");
    }
    return open().begin(mode);
  }

  @Override
  <R> R execute(Command<R> command) {
    return openFor(command).execute(command);
  }

  @Override
  public CompletableFuture<Long> putAsync(Key key, Value value) {
    return start(put(key, value, Optional.empty()), value);
  }

  @Override
  public CompletableFuture<Long> putAsync(Key key, Value value, Lifetime lifetime) {
    return start(put(key, value, Optional.of(lifetime)), value);
  }

  @Override
  public CompletableFuture<Boolean> deleteAsync(Key key) {
    return start(new Writes.Delete(key), Value.NULL);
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
    return start(new Lists.Push(key, Editor.End.BACK, items, lifetime), items);
  }

  private <T> CompletableFuture<T> start(Command<T> write, Value held) {
    return pending.start(openFor(write), write, held);
  }

  @Override
  public <T extends @Nullable Object, E extends Exception> T transaction(
      Transaction.Body<T, E> body) throws E {
    try (Session session = begin(Session.Mode.EXCLUSIVE)) {
      SessionTransaction tx = SessionTransaction.writing(session);
      T result = runBody(tx, body);
      tx.commitTo(this::execute);
      return result;
    }
  }

  @Override
  public <T extends @Nullable Object, E extends Exception> T update(Transaction.Body<T, E> body)
      throws E {
    int disconnectCount = 0;
    try (UpdateRetries retries = new UpdateRetries(this::execute)) {
      while (true) {
        try (Session session = begin(Session.Mode.SHARED)) {
          SessionTransaction tx = SessionTransaction.writing(session);
          T result;
          try {
            result = runBody(tx, body);
          } catch (LoamException failure) {
            boolean isLoss = failure.kind() == LoamException.Kind.UNAVAILABLE && session.isCutOff();
            if (!isLoss || ++disconnectCount == MAX_DISCONNECTED_RUNS) {
              throw failure;
            }
            continue;
          }
          if (retries.tryCommit(tx, session)) {
            return result;
          }
        }
        retries.awaitNextRun();
      }
    }
  }

  @Override
  public <T extends @Nullable Object, E extends Exception> T read(Transaction.Body<T, E> body)
      throws E {
    try (Session session = begin(Session.Mode.SHARED)) {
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
    inTransaction.add(Thread.currentThread());
    try {
      return tx.runBody(body);
    } finally {
      inTransaction.remove(Thread.currentThread());
    }
  }

  @Override
  public Watch watch(Key key) {
    return follow(key);
  }

  @Override
  Backend feeds() {
    return open();
  }

  @Override
  Feed follow(Key key) {
    return open().follow(Interest.subtree(key), Feed.NOW);
  }

  @Override
  public Watch watch(Key key, long afterRevision) {
    return open().follow(Interest.subtree(key), Limits.checkRevision(afterRevision));
  }

  @Override
  public Watch watchWithSnapshot(Key key) {
    return new SnapshotWatch(open(), key);
  }

  @Override
  public List<Event> history(Key key, int limit) {
    return listChanges(key, null, limit);
  }

  @Override
  public List<Event> history(Key key, When since, int limit) {
    return listChanges(key, since, limit);
  }

  private List<Event> listChanges(Key key, @Nullable When since, int limit) {
    if (limit < 0) {
      throw LoamException.invalid("a limit cannot be negative");
    }
    return execute(new PastReads.ListChanges(key, since, Long.MAX_VALUE, limit, Long.MAX_VALUE));
  }

  @Override
  public Operations at(When when) {
    return new PastOperations(this, when);
  }

  @Override
  public long revert(Key key, When when) {
    return execute(new Reverts.Revert(key, when));
  }

  @Override
  public Optional<Event> undo(Key key) {
    return execute(new Reverts.Undo(key));
  }

  @Override
  public void forget(Key key) {
    Reverts.Forget forgetting = new Reverts.Forget(key);
    openFor(forgetting).forget(forgetting);
  }

  @Override
  public void export(Key key, OutputStream out) throws IOException {
    open().print(new Reads.Export(key, 0), out);
  }

  @Override
  public long publish(Key topic, Value message) {
    return execute(new TopicCommands.Publish(topic, message)).revision();
  }

  @Override
  public Watch listen(Key topic) {
    return open().follow(Interest.topic(TopicCommands.checkTopic(topic)), Feed.NOW);
  }

  @Override
  public Watch listen(Key topic, long afterRevision) {
    return open()
        .follow(
            Interest.topic(TopicCommands.checkTopic(topic)), Limits.checkRevision(afterRevision));
  }

  @Override
  public boolean subscribe(Key topic, String url) {
    return execute(TopicCommands.Subscribe.url(topic, url));
  }

  @Override
  public boolean unsubscribe(Key topic, String url) {
    return execute(new TopicCommands.Unsubscribe(topic, url));
  }

  @Override
  public List<String> subscribers(Key topic) {
    return execute(new TopicCommands.Subscribers(topic));
  }

  @Override
  public List<Subscription> subscriptions(Key key) {
    return execute(new TopicCommands.Subscriptions(key));
  }

  @Override
  public void backup(Path directory) {
    Embedded.backup(open(), directory);
  }

  @Override
  public String check() {
    return open().check();
  }

  @Override
  public void compact() {
    open().compact();
  }

  @Override
  public void close() {
    if (!isClosed.getAndSet(true)) {
      backend.close();
    }
    pending.awaitFutures();
  }
}
