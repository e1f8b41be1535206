package dev.loam.internal.embedded;

import dev.loam.LoamException;
import dev.loam.internal.backend.Reply;
import dev.loam.internal.engine.Scheduler;
import dev.loam.internal.machine.Command;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Gathers writes into batches, and decides which thread moves them on. There are two roles, each
 * held by one thread at a time: applying the oldest waiting batch, and syncing all that have been
 * applied. Whoever has synced a batch answers it.
 *
 * <p>A few writes wait until the last sync is over. Then one thread applies and syncs them: a
 * caller that is waiting anyway, or the event loop that sent them, so a lone write needs no thread
 * switch. Many writes are applied during the last sync. Two workers, started when they are first
 * needed, take the roles that nobody else does.
 *
 * <p>Whoever makes a role due either takes it or summons a thread for it.
 */
final class GroupCommit implements Runnable {
  /** This many waiting writes are worth a thread switch, to be applied at once. */
  private static final int BACKLOG_WRITES = 256;

  /** A batch takes no more writes than this, so that its sync can overlap with those after it. */
  private static final int BATCH_WRITES = 512;

  /** More writes than this are left to a worker, while the loop reads the next ones. */
  private static final int LOOP_WRITES = 128;

  private static final int SPARE_BATCHES = 8;

  /** Only one batch with a buffer larger than this is kept as a spare. */
  private static final int SPARE_BYTES = 256 << 10;

  private static final long CLOSING_PAUSE_NANOS = 100_000;

  private final EmbeddedEngine engine;
  private final Scheduler scheduler;

  private final ArrayDeque<WriteBatch> waiting = new ArrayDeque<>();
  private final ArrayDeque<WriteBatch> applied = new ArrayDeque<>();
  private final ArrayDeque<WriteBatch> spares = new ArrayDeque<>();
  private int waitingWrites;
  private boolean isApplying;
  private boolean isSyncing;
  private boolean isClosed;

  private final List<Thread> workers = new ArrayList<>();

  /** The workers without a role. The first gave its role up last, and may still be awake. */
  private final ArrayDeque<Thread> freeWorkers = new ArrayDeque<>();

  /** The loop that was last asked to commit. Only that loop's own writes rely on it to do so. */
  private @Nullable Executor askedLoop;

  /** The reply to a caller that waits for it. */
  private final class Waiter<R> implements Reply<R> {
    final Thread thread = Thread.currentThread();
    @Nullable R result;
    @Nullable RuntimeException failure;
    volatile boolean isDone;

    @Override
    public void complete(@Nullable R result, @Nullable RuntimeException failure) {
      this.result = result;
      this.failure = failure;
      isDone = true;
      wake(thread);
    }
  }

  GroupCommit(EmbeddedEngine engine, Scheduler scheduler) {
    this.engine = engine;
    this.scheduler = scheduler;
  }

  @SuppressWarnings("NullAway") // Without a failure, only a result of the type Void is null.
  <R> R execute(Command<R> command) {
    Waiter<R> waiter = new Waiter<>();
    synchronized (this) {
      if (isClosed) {
        throw closed();
      }
      WriteBatch batch = enqueue(command, waiter);
      batch.suitsLoop = false;
      batch.waiter = batch.waiter == null ? waiter.thread : batch.waiter;
    }
    boolean wasInterrupted = false;
    while (!waiter.isDone) {
      if (!visit() && !waiter.isDone) {
        scheduler.park();
        wasInterrupted |= Thread.interrupted();
      }
    }
    if (wasInterrupted) {
      Thread.currentThread().interrupt();
    }
    if (waiter.failure != null) {
      throw waiter.failure;
    }
    return waiter.result;
  }

  /** Starts a write. An event loop, if one is given, may be asked to commit it. */
  @SuppressWarnings("ReferenceEquality") // It matters which loop it is.
  <R> void submit(Command<R> command, Reply<? super R> reply, @Nullable Executor loop) {
    Executor offered = loop != null && command.isBrief() ? loop : null;
    boolean isRefused;
    boolean asksLoop = false;
    Thread summoned = null;
    synchronized (this) {
      isRefused = isClosed;
      if (!isRefused) {
        enqueue(command, reply).suitsLoop &= offered != null;
        if (waitingWrites == BACKLOG_WRITES) {
          summoned = summon();
        } else if (isIdle()
            && (waitingWrites == 1 || (askedLoop != null && askedLoop != offered))) {
          askedLoop = offered;
          asksLoop = offered != null;
          summoned = asksLoop ? null : summon();
        }
      }
    }
    if (isRefused) {
      reply.complete(null, closed());
    } else if (asksLoop && offered != null) {
      offered.execute(this::visitFromLoop);
    }
    wake(summoned);
  }

  private <R> WriteBatch enqueue(Command<R> command, Reply<? super R> reply) {
    WriteBatch batch = waiting.peekLast();
    if (batch == null || batch.size() >= BATCH_WRITES) {
      batch = emptyBatch();
      waiting.addLast(batch);
    }
    batch.add(command, reply);
    waitingWrites++;
    return batch;
  }

  private WriteBatch emptyBatch() {
    return spares.isEmpty() ? new WriteBatch() : spares.removeLast();
  }

  private boolean isIdle() {
    return !isApplying && !isSyncing && applied.isEmpty();
  }

  private boolean isApplyDue() {
    return !isApplying && (waitingWrites >= BACKLOG_WRITES || (waitingWrites > 0 && isIdle()));
  }

  private boolean isSyncDue() {
    return !isSyncing && !applied.isEmpty();
  }

  /** Returns the thread to wake for a role that is due, if any. That thread summons the next. */
  private @Nullable Thread summon() {
    WriteBatch due = isSyncDue() ? applied.peek() : isApplyDue() ? waiting.peek() : null;
    if (due == null) {
      return null;
    } else if (due.waiter != null && isIdle()) {
      return due.waiter;
    } else if (freeWorkers.isEmpty()) {
      Thread started = scheduler.start("loam-commit", this);
      workers.add(started);
      freeWorkers.add(started);
    }
    return freeWorkers.peek();
  }

  private void wake(@Nullable Thread thread) {
    if (thread != null && !thread.equals(Thread.currentThread())) {
      scheduler.unpark(thread);
    }
  }

  /**
   * Lends a thread that has other things to do to at most one batch and one sync. It returns false
   * if neither was due.
   */
  private boolean visit() {
    WriteBatch batch;
    List<WriteBatch> frame;
    Thread summoned;
    synchronized (this) {
      batch = isApplyDue() ? takeWaiting() : null;
      frame = batch == null && isSyncDue() ? takeApplied() : null;
      if (batch == null && frame == null) {
        return false;
      }
      summoned = summon();
    }
    wake(summoned);
    if (batch != null) {
      engine.apply(batch);
      frame = endVisitorsApply(batch);
    }
    syncAsVisitor(frame);
    return true;
  }

  private void visitFromLoop() {
    WriteBatch batch;
    Thread summoned;
    synchronized (this) {
      WriteBatch first = waiting.peek();
      boolean suits = first != null && first.suitsLoop && waitingWrites <= LOOP_WRITES;
      batch = suits && isIdle() ? takeWaiting() : null;
      summoned = batch == null ? summon() : null;
    }
    if (batch != null && engine.applyIfQuick(batch)) {
      syncAsVisitor(endVisitorsApply(batch));
    } else if (batch != null) {
      synchronized (this) {
        isApplying = false;
        putBack(batch);
        summoned = summon();
      }
    }
    wake(summoned);
  }

  /** Gives up the role of applying, and returns the batches to sync if that role was free. */
  private @Nullable List<WriteBatch> endVisitorsApply(WriteBatch batch) {
    List<WriteBatch> frame;
    Thread summoned;
    synchronized (this) {
      endApply(batch);
      frame = isSyncDue() ? takeApplied() : null;
      summoned = summon();
    }
    wake(summoned);
    return frame;
  }

  private void syncAsVisitor(@Nullable List<WriteBatch> frame) {
    if (frame == null) {
      return;
    }
    sync(frame);
    Thread summoned;
    synchronized (this) {
      endSync(frame);
      summoned = summon();
    }
    wake(summoned);
    answer(frame);
  }

  /** A worker's life. With a backlog it goes on applying, while its caches are warm. */
  @Override
  public void run() {
    Thread self = Thread.currentThread();
    WriteBatch batch = null;
    while (true) {
      List<WriteBatch> frame;
      Thread summoned;
      synchronized (this) {
        if (batch != null) {
          endApply(batch);
        }
        // If the next frame has to wait for a sync anyway, even a few more writes may join it.
        boolean canJoin = batch != null && isSyncing && waitingWrites > 0;
        batch = isApplyDue() || canJoin ? takeWaiting() : null;
        frame = batch == null && isSyncDue() ? takeApplied() : null;
        freeWorkers.remove(self);
        if (batch == null && frame == null) {
          if (isClosed) {
            return;
          }
          freeWorkers.addFirst(self);
        }
        summoned = summon();
      }
      wake(summoned);
      if (batch != null) {
        engine.apply(batch);
      } else if (frame != null) {
        sync(frame);
        synchronized (this) {
          endSync(frame);
          freeWorkers.addFirst(self);
        }
        answer(frame);
      } else {
        scheduler.park();
        Thread.interrupted();
      }
    }
  }

  private WriteBatch takeWaiting() {
    WriteBatch batch = waiting.removeFirst();
    waitingWrites -= batch.size();
    isApplying = true;
    askedLoop = null;
    return batch;
  }

  private void putBack(WriteBatch batch) {
    waiting.addFirst(batch);
    waitingWrites += batch.size();
  }

  private void endApply(WriteBatch batch) {
    if (batch.hasRest()) {
      WriteBatch rest = emptyBatch();
      batch.moveRestTo(rest);
      for (Reply<?> reply : rest.replies()) {
        if (rest.waiter == null && reply instanceof Waiter<?> waiter) {
          rest.waiter = waiter.thread;
        }
      }
      putBack(rest);
    }
    applied.addLast(batch);
    isApplying = false;
  }

  private List<WriteBatch> takeApplied() {
    List<WriteBatch> frame = new ArrayList<>(applied);
    applied.clear();
    isSyncing = true;
    return frame;
  }

  /**
   * A batch is settled already if it was refused, or if somebody has had to empty the log's queue.
   */
  private void sync(List<WriteBatch> frame) {
    for (int i = 0; i < frame.size(); i++) {
      if (!frame.get(i).isSettled()) {
        engine.sync();
      }
    }
  }

  /**
   * The role is given up before the answers are sent, so that a reply may itself write and wait.
   */
  private void endSync(List<WriteBatch> frame) {
    while (!applied.isEmpty() && applied.getFirst().isSettled()) {
      frame.add(applied.removeFirst());
    }
    isSyncing = false;
  }

  private void answer(List<WriteBatch> frame) {
    for (int i = 0; i < frame.size(); i++) {
      WriteBatch batch = frame.get(i);
      batch.answer();
      batch.clear();
      int most = batch.payload().array().length > SPARE_BYTES ? 1 : SPARE_BATCHES;
      synchronized (this) {
        if (spares.size() < most) {
          spares.addLast(batch);
        }
      }
    }
  }

  /** Refuses further writes, and waits for those that were accepted. */
  void close() {
    List<Thread> started;
    while (true) {
      synchronized (this) {
        isClosed = true;
        if (waitingWrites == 0 && isIdle()) {
          started = new ArrayList<>(workers);
          break;
        }
      }
      if (!visit()) {
        scheduler.parkNanos(CLOSING_PAUSE_NANOS);
      }
    }
    for (int i = 0; i < started.size(); i++) {
      wake(started.get(i));
      scheduler.join(started.get(i));
    }
  }

  private static LoamException closed() {
    return new LoamException(
        LoamException.Kind.UNAVAILABLE, "the store has been closed; nothing was written");
  }
}
