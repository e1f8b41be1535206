package dev.loam.internal.embedded;

import static java.util.Objects.requireNonNull;

import dev.loam.Settings;
import dev.loam.internal.backend.Reply;
import dev.loam.internal.engine.CommitSource;
import dev.loam.internal.engine.History;
import dev.loam.internal.engine.OpenMode;
import dev.loam.internal.machine.Command;
import dev.loam.internal.storage.checkpoint.Checkpoint;
import dev.loam.internal.storage.checkpoint.Checkpoints;
import dev.loam.internal.storage.disk.Disk;
import dev.loam.internal.storage.disk.Failures;
import dev.loam.internal.storage.disk.LockName;
import dev.loam.internal.storage.disk.Locking;
import dev.loam.internal.storage.tree.Tree;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** The source of commits for a store in a directory. It opens the store as soon as there is one. */
final class EmbeddedEngine implements CommitSource, History.Archive {
  /** The parts that need the store to exist. */
  private record Parts(LogTailer tailer, LogAppender appender, EmbeddedMaintenance maintenance) {}

  private final Disk disk;
  private final Settings settings;
  private final OpenMode mode;
  private final Checkpoints checkpoints;
  private final History history = new History(this);
  private final GroupCommit groupCommit;
  private volatile @Nullable Parts parts;
  private volatile @Nullable Semaphore transactionPermit;
  private boolean isClosed;

  /**
   * Set once the files are found replaced, after which the tree in memory is no longer the store's.
   */
  private volatile boolean wereFilesReplaced;

  /** Closing drops the file locks, so it waits for whoever compacts under them. */
  private final ReentrantLock compactionLock = new ReentrantLock();

  /** Makes an engine whose first call opens the store. */
  EmbeddedEngine(Disk disk, Settings settings, OpenMode mode) {
    this.disk = disk;
    this.settings = settings;
    this.mode = mode;
    this.checkpoints = new Checkpoints(disk, mode.partBytes());
    this.groupCommit = new GroupCommit(this, mode.scheduler());
  }

  static EmbeddedEngine open(Disk disk, Settings settings, OpenMode mode) {
    EmbeddedEngine engine = new EmbeddedEngine(disk, settings, mode);
    try {
      engine.current();
      return engine;
    } catch (RuntimeException e) {
      engine.close();
      throw e;
    }
  }

  private @Nullable Parts partsIfCreated() throws IOException {
    if (parts == null) {
      openIfCreated();
    }
    return parts;
  }

  /**
   * Opens the store, if there is one. If another process has flushed for that, it returns the tree
   * of its checkpoint, which has all that was acknowledged before this call.
   */
  private @Nullable Tree openIfCreated() throws IOException {
    Checkpoint flushed = null;
    synchronized (this) {
      Checkpoint checkpoint =
          parts == null && !isClosed ? StoreDirectory.find(disk, checkpoints) : null;
      if (checkpoint == null) {
        return null;
      } else if (disk.sharedHeader().hasLongTail() && !disk.isReadOnly()) {
        flushed = FlushRequest.await(disk.sharedHeader(), checkpoints, mode.scheduler());
        checkpoint = flushed == null ? checkpoints.current() : flushed;
      }
      LogTailer.Replay replay =
          flushed == null ? LogTailer.Replay.AT_ONCE : LogTailer.Replay.WHEN_NEEDED;
      LogTailer tailer = LogTailer.open(disk, checkpoints, checkpoint, history, replay);
      LogAppender appender =
          new LogAppender(
              disk, tailer, history, settings.clock(), mode, checkpoint.manifest().salt());
      LogCheckpointer log =
          new LogCheckpointer(disk, checkpoints, tailer, appender, history, mode.scheduler());
      parts =
          new Parts(
              tailer, appender, new EmbeddedMaintenance(log, tailer, appender, settings, mode));
    }
    history.wakeFeeds();
    return flushed == null ? null : flushed.tree();
  }

  private Parts created() throws IOException {
    if (partsIfCreated() == null) {
      StoreDirectory.create(disk, null);
    }
    Parts open = partsIfCreated();
    if (open == null) {
      throw new IOException("it has been closed");
    }
    return open;
  }

  @Override
  public Tree current() {
    try {
      if (wereFilesReplaced) {
        disk.checkUnchanged();
      }
      // Beside a busy writer, the read that opens the store need not replay what has come since.
      Tree flushed = parts == null ? openIfCreated() : null;
      Parts open = parts;
      if (flushed != null) {
        return flushed;
      }
      return open == null ? Tree.empty() : open.tailer.current().tree();
    } catch (IOException e) {
      throw Failures.unavailable(disk, e);
    }
  }

  @Override
  public Tree currentNow() {
    return current();
  }

  @Override
  public Tree known() {
    return current();
  }

  @Override
  public <R> R commit(Command<R> command) {
    return groupCommit.execute(command);
  }

  @Override
  public <R> void commit(Command<R> command, Reply<? super R> reply) {
    groupCommit.submit(command, reply, null);
  }

  @Override
  public <R> void commit(Command<R> command, Reply<? super R> reply, @Nullable Executor loop) {
    groupCommit.submit(command, reply, loop);
  }

  /** Applies the first few writes of a batch, or refuses all. It never throws. */
  void apply(WriteBatch batch) {
    try {
      disk.checkWritable();
      if ((partsIfCreated() == null || isOldFormat()) && !prepareFor(batch)) {
        batch.settle(null);
        return;
      }
      Parts open = created();
      open.maintenance.beforeCommit();
      open.appender.apply(batch);
    } catch (IOException | RuntimeException | Error e) {
      batch.refuse(Failures.refusal(disk, e));
    }
  }

  /** Creates or migrates the store, or returns false if a trial of the batch changes nothing. */
  private boolean prepareFor(WriteBatch batch) throws IOException {
    Tree tree = current();
    if (isOldFormat() && batch.isUpkeep()) {
      throw new IOException("it has format 1 until its first write");
    }
    batch.apply(tree.frozen(), settings.clock().millis());
    if (batch.hasChanges()) {
      migrate(created().tailer);
    }
    return batch.hasChanges();
  }

  private boolean isOldFormat() {
    Parts open = parts;
    return open != null && open.tailer.isOldFormat();
  }

  /** A store of format 1 gets no maintenance, so that reads leave it as it is. */
  private boolean isMaintained() {
    return !disk.isReadOnly() && !isOldFormat();
  }

  @Override
  public void migrate() {
    current();
    if (!isOldFormat()) {
      return;
    }
    compactionLock.lock();
    try {
      Parts open = partsIfCreated();
      if (open != null && !disk.isReadOnly()) {
        migrate(open.tailer);
      }
    } catch (IOException e) {
      throw Failures.unavailable(disk, e);
    } finally {
      compactionLock.unlock();
    }
  }

  /**
   * Migrates under the log's lock, and as a write that is under way. So a process of 0.1.0 that was
   * not seen reads the manifest before its next write, even if this one dies, and is refused there.
   */
  private void migrate(LogTailer tailer) throws IOException {
    if (!tailer.isOldFormat()) {
      return;
    }
    disk.refuseOlderProcesses();
    try (Closeable ignored = Locking.acquire(disk, LockName.LOG)) {
      tailer.recover();
      disk.sharedHeader().beginWriting();
      checkpoints.migrate();
      disk.sharedHeader().endWriting();
    }
    tailer.current();
  }

  /**
   * Like {@link #apply}, but it returns false if it would have to wait for anything but a quick
   * sync.
   */
  boolean applyIfQuick(WriteBatch batch) {
    Parts open = parts;
    try {
      return open != null
          && isMaintained()
          && open.maintenance.isKeepingUp()
          && open.appender.applyIfQuick(batch);
    } catch (IOException | RuntimeException | Error e) {
      batch.refuse(Failures.refusal(disk, e));
      return true;
    }
  }

  /** Settles the batches that have been applied. It never throws. */
  void sync() {
    requireNonNull(parts).appender.sync();
  }

  @Override
  public Closeable takeTurn() throws InterruptedException {
    Semaphore threads = transactionPermit();
    threads.acquire();
    boolean isTaken = false;
    try {
      created();
      Closeable processes = Locking.acquireInterruptibly(disk, LockName.TURN);
      isTaken = true;
      return () -> {
        try {
          processes.close();
        } finally {
          threads.release();
        }
      };
    } catch (IOException e) {
      throw Failures.unavailable(disk, e);
    } finally {
      if (!isTaken) {
        threads.release();
      }
    }
  }

  private synchronized Semaphore transactionPermit() {
    Semaphore threads = transactionPermit;
    if (threads == null) {
      threads = new Semaphore(1, true);
      transactionPermit = threads;
    }
    return threads;
  }

  @Override
  public History history() {
    return history;
  }

  @Override
  public List<History.CommitRange> after(long revision) {
    try {
      Parts open = partsIfCreated();
      return open == null ? List.of() : LogArchive.after(disk, open.tailer.current(), revision);
    } catch (IOException e) {
      throw Failures.unavailable(disk, e);
    }
  }

  @Override
  public boolean notifyOfNextWrite(Runnable listener) {
    return disk.notifyOfNextWrite(listener);
  }

  @Override
  public void timeCommits(LongConsumer listener) {
    requireNonNull(parts).appender.commitTimer = listener;
  }

  @Override
  public boolean shouldSweep() {
    return isMaintained();
  }

  @Override
  public void tick() {
    try {
      Parts open = partsIfCreated();
      if (open != null) {
        wereFilesReplaced = !disk.isUnchanged();
        if (isMaintained()) {
          open.maintenance.tick();
        }
      }
    } catch (IOException e) {
      throw Failures.unavailable(disk, e);
    }
  }

  @Override
  public void compact() {
    compactionLock.lock();
    try {
      disk.checkWritable();
      Parts open = partsIfCreated();
      if (open != null) {
        open.maintenance.compact();
      }
    } catch (IOException e) {
      throw Failures.unavailable(disk, e);
    } finally {
      compactionLock.unlock();
    }
  }

  @Override
  public String check() {
    try {
      Parts open = partsIfCreated();
      if (open == null) {
        throw new IOException("there is none; a store is created by its first write");
      }
      return IntegrityCheck.of(disk, checkpoints, open.tailer);
    } catch (IOException e) {
      throw Failures.unavailable(disk, e);
    }
  }

  @Override
  public void close() {
    groupCommit.close();
    Parts open;
    synchronized (this) {
      open = isClosed ? null : parts;
      isClosed = true;
    }
    compactionLock.lock();
    try (disk) {
      if (open != null) {
        try (open.tailer;
            open.appender) {
          if (isMaintained()) {
            open.maintenance.close();
          }
        }
      }
    } catch (IOException e) {
      throw Failures.unavailable(disk, e);
    } finally {
      compactionLock.unlock();
    }
  }
}
