package dev.loam;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A durable JSON tree: in a directory, behind a server or on a cluster. It is thread-safe, and its
 * commits are strictly serializable. A write that has returned is on stable storage.
 */
public interface Store extends Operations, Topics, Steps, Timeline, AutoCloseable {
  /**
   * Starts a {@link #put}, and returns its revision once it is durable. Writes are applied in the
   * order in which they were started, and share syncs. The call waits while very many are pending.
   */
  CompletableFuture<Long> putAsync(Key key, Value value);

  /** Starts a {@link #put} with the given lifetime. */
  CompletableFuture<Long> putAsync(Key key, Value value, Lifetime lifetime);

  /** Starts a {@link #delete}. */
  CompletableFuture<Boolean> deleteAsync(Key key);

  /** Starts an {@link #append}. */
  CompletableFuture<Long> appendAsync(Key key, Value... items);

  /** Starts an {@link #append} with a lifetime, which applies if that creates the list. */
  CompletableFuture<Long> appendAsync(Key key, Lifetime lifetime, Value... items);

  /**
   * Runs the body exactly once and commits its changes, so it may have side effects. Such
   * transactions run one at a time, across threads and processes. An exception discards the
   * changes.
   *
   * <p>Writes outside a transaction do not wait for it. If one changes what the body read, this
   * throws {@link ConflictException}. Nesting, and writing through the store inside the body, throw
   * {@link IllegalStateException}.
   */
  <T extends @Nullable Object, E extends Exception> T transaction(Transaction.Body<T, E> body)
      throws E;

  /** Runs a {@linkplain #transaction(Transaction.Body) transaction} that has no result. */
  <E extends Exception> void transaction(Transaction.Action<E> body) throws E;

  /**
   * Runs the body and commits its changes, and runs it again whenever what it read has changed.
   * After two conflicts it joins a queue, and other updates of the same keys wait for it, so it
   * cannot starve.
   */
  <T extends @Nullable Object, E extends Exception> T update(Transaction.Body<T, E> body) throws E;

  /** Runs an {@linkplain #update(Transaction.Body) update} that has no result. */
  <E extends Exception> void update(Transaction.Action<E> body) throws E;

  /** Runs the body on one snapshot. A write in it throws {@link IllegalStateException}. */
  <T extends @Nullable Object, E extends Exception> T read(Transaction.Body<T, E> body) throws E;

  /** Runs a {@linkplain #read(Transaction.Body) read} that has no result. */
  <E extends Exception> void read(Transaction.Action<E> body) throws E;

  /** Watches the commits at or beneath a key, from now on. */
  Watch watch(Key key);

  /** Watches the commits at or beneath a key that follow the given revision. */
  Watch watch(Key key, long afterRevision);

  /**
   * Writes a subtree as exact JSON, from one snapshot and in bounded memory. Writes nothing if the
   * key is missing.
   */
  void export(Key key, OutputStream out) throws IOException;

  /**
   * Copies one snapshot into a new store in a local directory, while this store stays in use.
   * {@link Loam#open} opens the copy.
   */
  void backup(Path directory);

  /**
   * Reads and verifies every file of the store, and returns a summary for people. Damage is a
   * {@link LoamException} of the kind {@code DAMAGED}.
   */
  String check();

  /**
   * Frees as much disk space as possible, and erases what has expired or been deleted. That
   * includes the history, except where a policy keeps it.
   */
  void compact();

  /** Finishes the writes that were started, and releases the store's files and connections. */
  @Override
  void close();
}
