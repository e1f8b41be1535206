package dev.loam.internal.engine;

import dev.loam.internal.memory.Heap;
import dev.loam.internal.storage.checkpoint.Checkpoints;
import dev.loam.internal.storage.checkpoint.MergePolicy;

/**
 * How a process maintains a store that it has open.
 *
 * @param hasThreads whether flushes and merges run in the background; if not, writers run them
 * @param flushBytes the size of the memtable at which it is flushed to a run
 * @param flushFrames the number of unflushed log frames at which it is flushed
 * @param partBytes the size at which a run's files are cut, in a small store
 * @param scheduler what runs its threads
 */
public record OpenMode(
    boolean hasThreads,
    long flushBytes,
    int flushFrames,
    long partBytes,
    Scheduler scheduler,
    MergePlan merges) {
  private static final long FLUSH_BYTES = Heap.bufferBytes(24 << 20);

  /** For a program or a server that keeps the store open. */
  public static final OpenMode LONG_LIVED = new OpenMode(true, FLUSH_BYTES, 4096);

  /** For one call of the shell, which starts no thread. */
  public static final OpenMode SHORT_LIVED = new OpenMode(false, FLUSH_BYTES, 4096);

  /** For an import of several commits. */
  public static final OpenMode LOADING =
      new OpenMode(
          true, FLUSH_BYTES, 4096, Checkpoints.PART_BYTES, Scheduler.SYSTEM, MergePlan.LOADING);

  /** Which runs are merged after a flush, in a pause, and at the end. */
  public record MergePlan(MergePolicy whileBusy, MergePolicy whileIdle, MergePolicy onClosing) {
    static final MergePlan USUAL =
        new MergePlan(MergePolicy.BUSY, MergePolicy.IDLE, MergePolicy.CLOSING);
    static final MergePlan LOADING =
        new MergePlan(MergePolicy.LOADING, MergePolicy.LOADING, MergePolicy.LOADED);
  }

  public OpenMode(
      boolean hasThreads, long flushBytes, int flushFrames, long partBytes, Scheduler scheduler) {
    this(hasThreads, flushBytes, flushFrames, partBytes, scheduler, MergePlan.USUAL);
  }

  public OpenMode(boolean hasThreads, long flushBytes, int flushFrames) {
    this(hasThreads, flushBytes, flushFrames, Checkpoints.PART_BYTES, Scheduler.SYSTEM);
  }

  public OpenMode withPartBytes(long bytes) {
    return new OpenMode(hasThreads, flushBytes, flushFrames, bytes, scheduler, merges);
  }
}
