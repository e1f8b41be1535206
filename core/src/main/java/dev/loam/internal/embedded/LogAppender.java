package dev.loam.internal.embedded;

import static java.util.Objects.requireNonNull;

import dev.loam.LoamException;
import dev.loam.internal.engine.CommitBatch;
import dev.loam.internal.engine.History;
import dev.loam.internal.engine.StoreView;
import dev.loam.internal.machine.JumpRevisions;
import dev.loam.internal.storage.disk.Disk;
import dev.loam.internal.storage.disk.Failures;
import dev.loam.internal.storage.disk.LockName;
import dev.loam.internal.storage.disk.LockWait;
import dev.loam.internal.storage.disk.Locking;
import dev.loam.internal.storage.disk.SharedHeader;
import dev.loam.internal.storage.log.LogWriter;
import dev.loam.internal.storage.tree.Tree;
import java.io.Closeable;
import java.io.IOException;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** Writes to the log of a store that exists: the one place that makes a commit durable. */
final class LogAppender implements Closeable {
  /** With syncs this quick, handing a write to another thread and back adds much to its time. */
  private static final long QUICK_NANOS = 1_000_000;

  private final Disk disk;
  private final SharedHeader header;
  private final LogTailer tailer;
  private final History history;
  private final InstantSource clock;
  private final LogWriter log;
  private final CommitBatch batch = new CommitBatch();

  /** Keeps this process's threads apart without polling; the file lock keeps processes apart. */
  private final ReentrantLock threadLock = new ReentrantLock();

  private volatile @Nullable String syncFailure;
  private volatile long lastAppendNanos = Long.MAX_VALUE;

  LogAppender(Disk disk, LogTailer tailer, History history, InstantSource clock, long salt)
      throws IOException {
    this.disk = disk;
    this.header = disk.sharedHeader();
    this.tailer = tailer;
    this.history = history;
    this.clock = clock;
    this.log = new LogWriter(disk, salt);
  }

  LogWriter log() {
    return log;
  }

  boolean hasFailed() {
    return syncFailure != null;
  }

  /** Commits the first few writes, and returns how many. If it throws, nothing was written. */
  int commit(List<GroupCommit.Write<?>> writes) throws IOException {
    return commit(writes, lock(LockWait.endless(disk, LockName.LOG)));
  }

  /**
   * Like {@link #commit}, for a write that can be left for later if the log's holder is stopped.
   */
  void commitForMaintenance(GroupCommit.Write<?> write) throws IOException {
    commit(List.of(write), lockForMaintenance());
  }

  /** Like {@link #commit}, but it returns 0 if the disk is slow or the log is not free at once. */
  int commitIfQuick(List<GroupCommit.Write<?>> writes) throws IOException {
    if (lastAppendNanos > QUICK_NANOS || hasFailed() || !threadLock.tryLock()) {
      return 0;
    }
    Closeable lock = null;
    boolean isFree = false;
    try {
      lock = Locking.tryAcquireUncontended(disk, LockName.LOG);
      isFree = lock != null && !header.isWriting() && !hasFailed();
    } finally {
      if (!isFree) {
        unlock(lock);
      }
    }
    return isFree ? commit(writes, requireNonNull(lock)) : 0;
  }

  private int commit(List<GroupCommit.Write<?>> writes, Closeable lock) throws IOException {
    int count;
    Tree committed = null;
    try {
      StoreView view = tailer.current();
      count = run(view, writes);
      if (batch.payload().size() == 0) {
        return count;
      }
      header.beginWriting();
      long position = log.makeRoom(view.position(), view.tree().revision(), batch.payload().size());
      try {
        append(view, position);
        committed = batch.tree();
      } catch (IOException | RuntimeException | Error e) {
        // The kernel may have dropped the pages and marked them clean, so there is no trying again.
        syncFailure = e instanceof IOException failure ? Failures.reason(failure) : e.toString();
        for (GroupCommit.Write<?> write : writes.subList(0, count)) {
          write.failure =
              new LoamException(
                  LoamException.Kind.OUTCOME_UNKNOWN,
                  "the write may or may not be stored: "
                      + disk.path("")
                      + " could not be synced: "
                      + syncFailure,
                  e);
        }
      }
    } finally {
      batch.release();
      unlock(lock);
    }
    if (committed != null) {
      history.wakeFeeds(committed);
    }
    return count;
  }

  /**
   * Runs the first few writes. The first write to a backup is preceded by a command that makes its
   * revisions jump forward.
   */
  private int run(StoreView view, List<GroupCommit.Write<?>> writes) {
    if (!view.isUnwrittenBackup()) {
      return GroupCommit.runFirstOf(writes, batch, view.tree(), clock.millis());
    }
    List<GroupCommit.Write<?>> afterJump = new ArrayList<>(writes);
    afterJump.add(0, new GroupCommit.Write<>(new JumpRevisions(), null));
    int count = GroupCommit.runFirstOf(afterJump, batch, view.tree(), clock.millis());
    if (afterJump.get(0).failure instanceof LoamException failure) {
      throw failure;
    }
    return count - 1;
  }

  private void append(StoreView view, long position) throws IOException {
    long start = System.nanoTime();
    long end = log.append(position, batch.tree().revision(), batch.payload());
    lastAppendNanos = System.nanoTime() - start;
    if (history.wants(batch.payload().size()) && history.isAwaited(batch.tree())) {
      history.add(view.tree().revision(), batch.tree().revision(), batch.payload().toByteArray());
    }
    tailer.publish(view.advanced(batch.tree(), end, 1));
    header.endWriting();
    if (position != view.position()) {
      // With the new position on disk, the loss of the whole new segment would be noticed.
      persistHeader();
    }
  }

  /** Freezes the memtable between two batches, and returns the view that has it. */
  StoreView freeze() throws IOException {
    threadLock.lock();
    try {
      tailer.current();
      return tailer.freeze();
    } finally {
      threadLock.unlock();
    }
  }

  /**
   * Moves the log on to a new segment, so that all earlier ones can be deleted, and freezes the
   * memtable at that position.
   */
  StoreView startSegmentAndFreeze() throws IOException {
    Closeable lock = lockForMaintenance();
    try {
      StoreView view = tailer.current();
      header.beginWriting();
      long end = log.startSegment(view.position(), view.tree().revision(), null);
      tailer.publish(view.advanced(view.tree(), end, 0));
      header.endWriting();
      return tailer.freeze();
    } finally {
      unlock(lock);
    }
  }

  /**
   * Records on disk how far the log is durable, so that corruption there is never mistaken for a
   * torn write.
   */
  void persistHeader() throws IOException {
    header.persist();
  }

  void dropSpare() throws IOException {
    if (disk.exists(LogWriter.SPARE)) {
      Closeable lock = lockForMaintenance();
      try {
        log.dropSpare();
      } finally {
        unlock(lock);
      }
    }
  }

  private Closeable lockForMaintenance() throws IOException {
    return lock(LockWait.forMaintenance(disk, LockName.LOG));
  }

  private Closeable lock(LockWait wait) throws IOException {
    threadLock.lock();
    Closeable lock = null;
    try {
      if (syncFailure != null) {
        throw new IOException("an earlier sync failed (" + syncFailure + "); open the store again");
      }
      lock = Locking.acquire(disk, LockName.LOG, wait);
      if (header.isWriting()) {
        tailer.recover();
      }
      return lock;
    } catch (IOException | RuntimeException | Error e) {
      unlock(lock);
      throw e;
    }
  }

  private void unlock(@Nullable Closeable lock) {
    try {
      if (lock != null) {
        lock.close();
      }
    } catch (IOException e) {
      // What was committed stays committed, so this must not look like a refusal of it.
      syncFailure = "the log's lock could not be released: " + Failures.reason(e);
    } finally {
      threadLock.unlock();
    }
  }

  @Override
  public void close() throws IOException {
    log.close();
  }
}
