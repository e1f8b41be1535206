package dev.loam.internal.embedded;

import dev.loam.LoamException;
import dev.loam.internal.backend.Reply;
import dev.loam.internal.engine.CommitBatch;
import dev.loam.internal.engine.Threads;
import dev.loam.internal.machine.Command;
import dev.loam.internal.machine.RulesVersion;
import dev.loam.internal.storage.tree.Tree;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Gathers the writes that arrive during one sync into the next. A caller that finds nobody
 * committing does it on its own thread, so a lone write needs no thread switch. Writes that nobody
 * waits for are committed by the event loop that sent them, if that is quick, and else by a thread
 * of this class.
 */
final class GroupCommit implements Runnable {
  /** A pending write. The committer sets the outcome. */
  static final class Write<R> {
    final Command<R> command;
    @Nullable Object result;
    @Nullable RuntimeException failure;
    private final @Nullable Reply<? super R> reply;
    private final @Nullable Thread waiter;
    private boolean suitsLoop;
    private volatile boolean isDone;

    Write(Command<R> command, @Nullable Reply<? super R> reply) {
      this.command = command;
      this.reply = reply;
      this.waiter = reply == null ? Thread.currentThread() : null;
    }

    @SuppressWarnings({"unchecked", "NullAway"}) // It is what the command gave, if that succeeded.
    R typedResult() {
      return (R) result;
    }

    private void finish() {
      isDone = true;
      if (reply != null) {
        reply.complete(typedResult(), failure);
      } else if (waiter != Thread.currentThread()) {
        LockSupport.unpark(waiter);
      }
    }
  }

  /** Runs the first few writes on a tree, sets their outcomes, and returns how many. */
  static int runFirstOf(List<Write<?>> writes, CommitBatch batch, Tree base, long nowMillis) {
    List<Command<?>> commands = new ArrayList<>(writes.size());
    for (int i = 0; i < writes.size(); i++) {
      commands.add(writes.get(i).command);
    }
    int count = batch.runFirstOf(commands, base, nowMillis, RulesVersion.CURRENT);
    for (int i = 0; i < count; i++) {
      writes.get(i).result = batch.result(i);
      writes.get(i).failure = batch.failure(i);
    }
    return count;
  }

  /** Commits writes, and sets their outcomes. */
  interface Committer {
    /** Commits the first few of the writes, at least one, and returns how many. It never throws. */
    int commitFirstOf(List<Write<?>> writes);

    /** The same, but it commits none if it would have to wait for anything but a quick sync. */
    int commitIfQuick(List<Write<?>> writes);
  }

  /** More writes than this are worth another thread, while the loop reads the next ones. */
  private static final int MOST_ON_LOOP = 128;

  private final Committer committer;
  private ArrayList<Write<?>> queue = new ArrayList<>();
  private boolean isCommitting;
  private boolean isClosed;
  private @Nullable Thread thread;

  /**
   * The loop that was last asked to take the queue. Only that loop's own writes rely on it to do
   * so.
   */
  private @Nullable Executor askedLoop;

  GroupCommit(Committer committer) {
    this.committer = committer;
  }

  <R> R execute(Command<R> command) {
    Write<R> write = new Write<>(command, null);
    if (!enqueue(write, null)) {
      throw closed();
    }
    boolean wasInterrupted = false;
    while (!write.isDone) {
      if (!commitOneBatch() && !write.isDone) {
        LockSupport.park(this);
        wasInterrupted |= Thread.interrupted();
      }
    }
    if (wasInterrupted) {
      Thread.currentThread().interrupt();
    }
    if (write.failure != null) {
      throw write.failure;
    }
    return write.typedResult();
  }

  /** Starts a write. An event loop, if one is given, may be asked to commit it. */
  <R> void submit(Command<R> command, Reply<? super R> reply, @Nullable Executor loop) {
    Write<R> write = new Write<>(command, reply);
    write.suitsLoop = loop != null && command.isBrief();
    if (!enqueue(write, write.suitsLoop ? loop : null)) {
      reply.complete(null, closed());
    }
  }

  @SuppressWarnings("ReferenceEquality") // It matters which loop it is.
  private boolean enqueue(Write<?> write, @Nullable Executor loop) {
    boolean needsCommitter;
    synchronized (this) {
      if (isClosed) {
        return false;
      }
      queue.add(write);
      boolean isOtherLoop = askedLoop != null && askedLoop != loop;
      needsCommitter = write.reply != null && !isCommitting && (queue.size() == 1 || isOtherLoop);
      if (needsCommitter) {
        askedLoop = loop;
      }
    }
    if (needsCommitter && loop != null) {
      loop.execute(this::commitOnLoop);
    } else if (needsCommitter) {
      LockSupport.unpark(ownThread());
    }
    return true;
  }

  /**
   * Commits what is waiting, and returns false if nothing is, or if another thread is committing.
   */
  private boolean commitOneBatch() {
    List<Write<?>> batch = take();
    if (batch != null) {
      conclude(batch, committer.commitFirstOf(batch));
    }
    return batch != null;
  }

  private void commitOnLoop() {
    List<Write<?>> batch = take();
    if (batch != null) {
      conclude(batch, suitLoop(batch) ? committer.commitIfQuick(batch) : 0);
    }
  }

  private static boolean suitLoop(List<Write<?>> batch) {
    for (int i = 0; i < batch.size(); i++) {
      if (!batch.get(i).suitsLoop) {
        return false;
      }
    }
    return batch.size() <= MOST_ON_LOOP;
  }

  private synchronized @Nullable List<Write<?>> take() {
    if (isCommitting || queue.isEmpty()) {
      return null;
    }
    isCommitting = true;
    askedLoop = null;
    List<Write<?>> batch = queue;
    queue = new ArrayList<>(batch.size());
    return batch;
  }

  /** Answers the first few writes of a batch, and finds a committer for whatever still waits. */
  private void conclude(List<Write<?>> batch, int count) {
    Thread next = null;
    synchronized (this) {
      queue.addAll(0, batch.subList(count, batch.size()));
      // Replies are sent after this flag is cleared, so that a reply's callback may itself write
      // and wait.
      isCommitting = false;
      if (!queue.isEmpty()) {
        next = queue.get(0).waiter == null ? ownThread() : queue.get(0).waiter;
      }
    }
    LockSupport.unpark(next);
    for (int i = 0; i < count; i++) {
      batch.get(i).finish();
    }
  }

  private synchronized Thread ownThread() {
    if (thread == null) {
      thread = new Thread(this, "loam-commit");
      thread.setDaemon(true);
      thread.start();
    }
    return thread;
  }

  @Override
  public void run() {
    while (true) {
      if (!commitOneBatch()) {
        synchronized (this) {
          if (isClosed && queue.isEmpty()) {
            thread = null;
            return;
          }
        }
        LockSupport.parkNanos(this, isClosing() ? 1_000_000 : Long.MAX_VALUE);
        Thread.interrupted();
      }
    }
  }

  private synchronized boolean isClosing() {
    return isClosed;
  }

  /** Refuses further writes, and waits for those that were accepted. */
  void close() {
    Thread own;
    synchronized (this) {
      isClosed = true;
    }
    while (true) {
      synchronized (this) {
        own = thread;
        if (!isCommitting && queue.isEmpty()) {
          break;
        }
      }
      if (!commitOneBatch()) {
        LockSupport.parkNanos(100_000);
      }
    }
    if (own != null) {
      LockSupport.unpark(own);
      Threads.join(own);
    }
  }

  private static LoamException closed() {
    return new LoamException(
        LoamException.Kind.UNAVAILABLE, "the store has been closed; nothing was written");
  }
}
