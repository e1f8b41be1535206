package dev.loam.internal.engine;

import dev.loam.internal.backend.Backend;
import dev.loam.internal.backend.Reply;
import dev.loam.internal.machine.Command;
import dev.loam.internal.storage.checkpoint.Manifest;
import dev.loam.internal.storage.tree.Tree;
import dev.loam.internal.storage.tree.TreeCheck;
import java.io.Closeable;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** Puts writes in order, makes them durable, and keeps a tree of those that are. */
public interface CommitSource {
  /** Returns a tree that holds every acknowledged commit, from anywhere. It may wait. */
  Tree current();

  /** Returns what {@link #current} would if that needs no waiting, and else null. */
  @Nullable Tree currentNow();

  /** Passes on what {@link #current} would, or its failure, later and on any thread. */
  default void whenCurrent(Consumer<Tree> reader, Reply<?> onFailure) {
    reader.accept(current());
  }

  /** Returns the newest tree that is known here, which may lag. It asks no other machine. */
  Tree known();

  /** Runs a write and returns its result once it is durable. */
  <R> R commit(Command<R> command);

  /** Starts a write, and never waits. Writes are applied in the order of these calls. */
  <R> void commit(Command<R> command, Reply<? super R> reply);

  /** The same from an event loop, if any; see {@link Backend#submit(Command, Reply, Executor)}. */
  default <R> void commit(Command<R> command, Reply<? super R> reply, @Nullable Executor loop) {
    commit(command, reply);
  }

  /** Waits until no other exclusive transaction runs. Closing the result lets the next one run. */
  Closeable takeTurn() throws InterruptedException;

  /** Returns the recent commits. Each is added before a tree that holds it can be seen. */
  History history();

  /**
   * Calls the listener once, on any thread, when another process begins a write that only {@link
   * #known} would find. Returns false if it cannot. A source that is told of every commit can
   * ignore the listener.
   */
  default boolean notifyOfNextWrite(Runnable listener) {
    return true;
  }

  /** Has a listener told the nanoseconds that each batch of writes takes to become durable. */
  void timeCommits(LongConsumer listener);

  /** Returns whether this process should propose sweeps: in a cluster, only the leader does. */
  boolean shouldSweep();

  /**
   * Starts the flushes, compactions and erasure that are due. It is called several times a second,
   * and must be quick.
   */
  void tick();

  /** Migrates a store of format 1, which until then refuses sweeps and renewals. */
  default void migrate() {}

  /** See {@link Backend#compact}. Everything that has expired has been swept. */
  void compact();

  /** See {@link Backend#check}. */
  String check();

  /** Checks the tree of the named store, and returns the start of what {@link #check} reports. */
  static String checkTree(Tree tree, Manifest manifest, String store) {
    return ("ok: " + TreeCheck.countNodes(tree, store) + " nodes at revision " + tree.revision())
        + ("; " + manifest.runs().size() + " runs of " + manifest.bytes() + " bytes");
  }

  /** Finishes the writes that were started, and releases the source's resources. */
  void close();
}
