package dev.loam.internal.embedded;

import static java.util.Objects.requireNonNull;

import dev.loam.LoamException;
import dev.loam.internal.engine.History;
import dev.loam.internal.engine.OpenMode;
import dev.loam.internal.engine.Scheduler;
import dev.loam.internal.engine.StoreView;
import dev.loam.internal.machine.JumpRevisions;
import dev.loam.internal.storage.disk.Disk;
import dev.loam.internal.storage.disk.Failures;
import dev.loam.internal.storage.disk.LockName;
import dev.loam.internal.storage.disk.Locking;
import dev.loam.internal.storage.disk.SharedHeader;
import dev.loam.internal.storage.log.LogWriter;
import dev.loam.internal.storage.tree.Tree;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Writes to the log of a store that exists: the one place that makes a commit durable.
 *
 * <p>{@link #apply} runs a batch on the tree that the last one left, and queues it. {@link #sync}
 * writes the queue as one frame, syncs it and publishes it. The two may run at once, and the log's
 * file lock is held for as long as a batch is being applied or is queued.
 *
 * <p>Anything else first empties the queue, and so starts from a tree that is published: freezing,
 * moving to a new checkpoint, and giving another process its turn.
 */
final class LogAppender implements Closeable {
  /** With syncs this quick, handing a write to another thread and back adds much to its time. */
  private static final long QUICK_NANOS = 1_000_000;

  /** With this much unsynced, the next batch waits. That bounds both the heap and a frame. */
  private static final int QUEUE_BYTES = 1 << 20;

  private final Disk disk;
  private final SharedHeader header;
  private final LogTailer tailer;
  private final History history;
  private final InstantSource clock;
  private final Scheduler scheduler;
  private final LogWriter log;

  /** It is fair if flushes have a thread, which must get its turn beside a saturated writer. */
  private final ReentrantLock applyLock;

  private final ReentrantLock syncLock = new ReentrantLock();

  /** The batches that are applied and not settled. The monitor guards this and the next six. */
  private final List<WriteBatch> queue = new ArrayList<>();

  private long queuedBytes;
  private @Nullable Closeable fileLock;

  /** Whether the holder of the apply lock relies on the file lock. */
  private boolean isFileLockInUse;

  /** While the file lock is held: what is durable, and the tree after the whole queue. */
  private @Nullable StoreView durable;

  private @Nullable Tree newest;

  /** Why the queue was dropped beneath the batch that is being applied. */
  private @Nullable LoamException dropReason;

  /** Whether no frame has been written since the file lock was taken. */
  private volatile boolean isFileLockNew;

  private volatile @Nullable String syncFailure;
  private volatile long lastAppendNanos = Long.MAX_VALUE;

  /** Is told how long each frame took to write and sync. */
  volatile @Nullable LongConsumer commitTimer;

  LogAppender(
      Disk disk, LogTailer tailer, History history, InstantSource clock, OpenMode mode, long salt)
      throws IOException {
    this.disk = disk;
    this.header = disk.sharedHeader();
    this.tailer = tailer;
    this.history = history;
    this.clock = clock;
    this.scheduler = mode.scheduler();
    this.applyLock = new ReentrantLock(mode.hasThreads());
    this.log = new LogWriter(disk, salt);
  }

  LogWriter log() {
    return log;
  }

  boolean hasFailed() {
    return syncFailure != null;
  }

  /** Applies a batch, which the next {@link #sync} settles. If this throws, nothing was queued. */
  void apply(WriteBatch batch) throws IOException {
    scheduler.acquire(applyLock);
    try {
      if (!joinQueue()) {
        sync();
        Closeable lock = tryFileLock();
        start(lock == null ? Locking.acquire(disk, LockName.LOG) : lock);
      }
      applyAndQueue(batch);
    } finally {
      leave();
    }
  }

  /**
   * Like {@link #apply}, but it returns false if the disk is slow or the log is not free at once.
   */
  boolean applyIfQuick(WriteBatch batch) throws IOException {
    if (lastAppendNanos > QUICK_NANOS || hasFailed() || !applyLock.tryLock()) {
      return false;
    }
    try {
      Closeable lock = tryFileLock();
      if (lock == null) {
        return false;
      } else if (header.isWriting()) {
        release(lock);
        return false;
      }
      start(lock);
      applyAndQueue(batch);
      return true;
    } finally {
      leave();
    }
  }

  /** Applies and syncs a batch that can be left for later if the log's holder is stopped. */
  void commitForMaintenance(WriteBatch batch) throws IOException {
    scheduler.acquire(applyLock);
    try {
      startForMaintenance();
      applyAndQueue(batch);
      sync();
    } finally {
      leave();
    }
  }

  /** Returns whether the next batch can be built on the queue, and if so keeps the file lock. */
  private synchronized boolean joinQueue() throws IOException {
    isFileLockInUse =
        durable != null
            && durable.generation() == header.generation()
            && queuedBytes < QUEUE_BYTES
            && !Locking.isAwaited(disk, LockName.LOG);
    return isFileLockInUse;
  }

  private @Nullable Closeable tryFileLock() throws IOException {
    requireNoFailedSync();
    return Locking.tryAcquireUncontended(disk, LockName.LOG);
  }

  private void requireNoFailedSync() throws IOException {
    if (syncFailure != null) {
      throw new IOException("an earlier sync failed (" + syncFailure + "); open the store again");
    }
  }

  private StoreView startForMaintenance() throws IOException {
    sync();
    requireNoFailedSync();
    return start(Locking.acquireForMaintenance(disk, LockName.LOG));
  }

  /** Takes over a new file lock, and catches up with the log. The queue is empty. */
  private StoreView start(Closeable lock) throws IOException {
    synchronized (this) {
      fileLock = lock;
      isFileLockInUse = true;
    }
    isFileLockNew = true;
    if (header.isWriting()) {
      tailer.recover();
    }
    StoreView view = tailer.current();
    synchronized (this) {
      durable = view;
      newest = view.tree();
    }
    return view;
  }

  /** The first write to a backup is preceded by a command that makes its revisions jump forward. */
  private void applyAndQueue(WriteBatch batch) {
    Tree base;
    WriteBatch jump;
    synchronized (this) {
      base = requireNonNull(newest);
      boolean isFirst = queuedBytes == 0 && requireNonNull(durable).isUnwrittenBackup();
      jump = isFirst ? WriteBatch.of(new JumpRevisions()) : null;
    }
    long nowMillis = clock.millis();
    if (jump != null) {
      jump.apply(base, nowMillis);
      LoamException failure = jump.failure(0);
      if (failure != null) {
        throw failure;
      }
      base = jump.tree();
    }
    batch.apply(base, nowMillis);
    synchronized (this) {
      if (dropReason != null) {
        throw dropReason;
      } else if (jump != null) {
        enqueue(jump);
      }
      enqueue(batch);
    }
  }

  private void enqueue(WriteBatch batch) {
    queue.add(batch);
    if (batch.hasChanges()) {
      queuedBytes += batch.payload().size();
      newest = batch.tree();
    }
  }

  /** Gives up the apply lock. */
  private void leave() {
    try {
      synchronized (this) {
        isFileLockInUse = false;
        releaseFileLockIfUnused();
      }
    } finally {
      applyLock.unlock();
    }
  }

  /** Settles every batch that has been queued so far. It never throws. */
  void sync() {
    Tree published;
    scheduler.acquire(syncLock);
    try {
      published = syncQueue();
    } finally {
      syncLock.unlock();
    }
    if (published != null) {
      history.wakeFeeds(published);
    }
  }

  /** Returns the tree that it has published, if any. */
  private @Nullable Tree syncQueue() {
    int count = 0;
    StoreView after = null;
    boolean mayBeStored = false;
    try {
      List<WriteBatch> frame = new ArrayList<>();
      StoreView before;
      Tree tree;
      int bytes;
      synchronized (this) {
        count = queue.size();
        if (count == 0) {
          return null;
        }
        for (int i = 0; i < count; i++) {
          if (queue.get(i).hasChanges()) {
            frame.add(queue.get(i));
          }
        }
        before = requireNonNull(durable);
        tree = requireNonNull(newest);
        bytes = Math.toIntExact(queuedBytes);
      }
      if (bytes > 0) {
        long position = makeRoom(before, bytes);
        mayBeStored = true;
        after = append(frame, before, tree, position);
      }
    } catch (IOException | RuntimeException | Error e) {
      dropQueue(mayBeStored ? count : 0, e);
      return null;
    }
    settleFirst(count, after);
    return after == null ? null : after.tree();
  }

  private long makeRoom(StoreView before, int bytes) throws IOException {
    // Taking the lock has checked this for the first frame.
    if (!isFileLockNew) {
      disk.checkUnchanged();
    }
    isFileLockNew = false;
    header.beginWriting();
    return log.makeRoom(before.position(), before.tree().revision(), bytes);
  }

  private StoreView append(List<WriteBatch> frame, StoreView before, Tree tree, long position)
      throws IOException {
    ByteBuffer[] payload = new ByteBuffer[frame.size()];
    for (int i = 0; i < payload.length; i++) {
      payload[i] =
          ByteBuffer.wrap(frame.get(i).payload().array(), 0, frame.get(i).payload().size());
    }
    long start = scheduler.nanoTime();
    long end = log.append(position, tree.revision(), payload);
    lastAppendNanos = scheduler.nanoTime() - start;
    LongConsumer timer = commitTimer;
    if (timer != null) {
      timer.accept(lastAppendNanos);
    }
    for (int i = 0; i < payload.length; i++) {
      WriteBatch batch = frame.get(i);
      if (history.wants(batch.payload().size()) && history.isAwaited(tree)) {
        history.add(batch.revisionBefore(), batch.tree().revision(), batch.payload().toByteArray());
      }
    }
    StoreView after = before.advanced(tree, end, 1);
    tailer.publish(after);
    header.endWriting();
    if (position != before.position()) {
      // With the new position on disk, the loss of the whole new segment would be noticed.
      persistHeader();
    }
    return after;
  }

  private synchronized void settleFirst(int count, @Nullable StoreView published) {
    for (int i = 0; i < count; i++) {
      WriteBatch batch = queue.remove(0);
      queuedBytes -= batch.payload().size();
      batch.settle(null);
    }
    durable = published == null ? durable : published;
    releaseFileLockIfUnused();
  }

  /**
   * Fails every queued batch, and the one that is being applied, since each was built on the one
   * before. Only those in a frame that was begun may be stored. The others are refused.
   */
  private synchronized void dropQueue(int writtenCount, Throwable cause) {
    LoamException unknown = null;
    if (writtenCount > 0) {
      // The kernel may have dropped the pages and marked them clean, so there is no trying again.
      syncFailure = cause instanceof IOException io ? Failures.reason(io) : cause.toString();
      unknown =
          new LoamException(
              LoamException.Kind.OUTCOME_UNKNOWN,
              "the write may or may not be stored: "
                  + disk.path("")
                  + " could not be synced: "
                  + syncFailure,
              cause);
    }
    dropReason = Failures.refusal(disk, cause);
    for (int i = 0; i < queue.size(); i++) {
      WriteBatch batch = queue.get(i);
      batch.settle(i < writtenCount && batch.hasChanges() ? unknown : dropReason);
    }
    queue.clear();
    queuedBytes = 0;
    releaseFileLockIfUnused();
  }

  private void releaseFileLockIfUnused() {
    Closeable lock = fileLock;
    if (lock != null && !isFileLockInUse && queue.isEmpty()) {
      fileLock = null;
      durable = null;
      newest = null;
      dropReason = null;
      release(lock);
    }
  }

  private void release(Closeable lock) {
    try {
      lock.close();
    } catch (IOException e) {
      // What was committed stays committed, so this must not look like a refusal of it.
      syncFailure = "the log's lock could not be released: " + Failures.reason(e);
    }
  }

  /** Freezes the memtable between two batches, and returns the view that has it. */
  StoreView freeze() throws IOException {
    scheduler.acquire(applyLock);
    try {
      sync();
      tailer.current();
      return tailer.freeze();
    } finally {
      leave();
    }
  }

  /**
   * Moves the log on to a new segment, so that all earlier ones can be deleted, and freezes the
   * memtable at that position.
   */
  StoreView startSegmentAndFreeze() throws IOException {
    scheduler.acquire(applyLock);
    try {
      StoreView view = startForMaintenance();
      header.beginWriting();
      long end = log.startSegment(view.position(), view.tree().revision(), null);
      tailer.publish(view.advanced(view.tree(), end, 0));
      header.endWriting();
      return tailer.freeze();
    } finally {
      leave();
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
      scheduler.acquire(applyLock);
      try {
        startForMaintenance();
        log.dropSpare();
      } finally {
        leave();
      }
    }
  }

  @Override
  public void close() throws IOException {
    log.close();
  }
}
