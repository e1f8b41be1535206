package dev.loam.internal.backend;

import dev.loam.Key;
import dev.loam.Value;
import dev.loam.internal.machine.Command;
import dev.loam.internal.storage.layer.Memtable;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** Runs commands on a tree, wherever that lives. It is thread-safe. */
public interface Backend extends CommandExecutor, AutoCloseable {

  /**
   * Starts a command and never waits. Writes are applied in the order of these calls. A read does
   * not wait for writes that are still pending, and may be run and answered inside the call.
   */
  <R> void submit(Command<R> command, Reply<? super R> reply);

  /**
   * Like {@link #submit}, for an event loop. The backend may have the loop commit the write, along
   * with all others that it starts before it runs the task, if that is likely to take no longer
   * than a fast disk's sync.
   */
  default <R> void submit(Command<R> command, Reply<? super R> reply, Executor loop) {
    submit(command, reply);
  }

  /**
   * Announces reads that are about to be submitted, so that the backend can prefetch their keys.
   */
  default void prefetch(List<Command<?>> reads) {}

  /**
   * Reads the first so many of some keys at once and with full access, as far as that needs neither
   * a command nor any waiting: see {@link dev.loam.internal.storage.tree.StickyScalars#findAll}.
   */
  default @Nullable Value[] stickyScalars(Key[] keys, int count) {
    return new Value[0];
  }

  /** Runs a command and streams its result, in bounded memory if it only reads. It waits. */
  void print(Command<Value> command, OutputStream out) throws IOException;

  /**
   * Takes a snapshot for a transaction. It blocks, and an exclusive session also waits until no
   * other exclusive one is open.
   */
  Session begin(Session.Mode mode);

  /** Follows the commits after a revision, or after the present if that is {@link Feed#NOW}. */
  Feed follow(Interest interest, long afterRevision);

  /**
   * Frees as much disk space as possible, and erases what has expired and the history. It waits.
   */
  void compact();

  /**
   * Runs a write that ends a subtree's history, and then rewrites the files without it. It waits.
   * If the write returns true, as for a limited token, the rewrite is rate-limited. For a remote
   * store the write must be the plain command.
   */
  void forget(Command<Boolean> forgetting);

  /** Verifies every file, and returns a summary for people. Damage is thrown. It waits. */
  String check();

  /** Streams one snapshot of everything, which {@code Embedded.backup} makes a store of. */
  void backup(OutputStream out) throws IOException;

  /** Returns the memtables that a snapshot taken now would keep in this process's heap. */
  default List<Memtable> memtables() {
    return List.of();
  }

  /** Finishes what was started, and releases the backend's resources. */
  @Override
  void close();
}
