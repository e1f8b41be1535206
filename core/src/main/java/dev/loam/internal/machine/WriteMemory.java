package dev.loam.internal.machine;

import dev.loam.internal.storage.tree.Change;
import dev.loam.internal.value.Limits;
import dev.loam.internal.value.Packed;

/**
 * The heap that one write may take for what it loads from the tree and changes there. A small
 * command can reach any amount of stored data, and a node that ran out of heap on it would do so
 * again at every start. The count is an estimate that every node makes alike.
 */
public final class WriteMemory {
  /** Stored bytes are read, decoded, logged, put in the memtable and kept for watchers. */
  static final int COPIES = 5;

  /** What a commit adds to a value that is in the heap already. */
  private static final int COPIES_IN_A_COMMIT = 3;

  private static final int BYTES_PER_CHANGED_NODE = 160;

  /** A put of its own also has a command, a key, a change and an entry of the history. */
  private static final int BYTES_PER_PUT = 400;

  private static final long UNLIMITED = Long.MAX_VALUE;

  private final Context context;
  private long limitBytes = UNLIMITED;
  private long copiedBytes;
  private long putBytes;
  long usedBytes;

  /** Whether the innermost {@link NestedCommand} can undo any number of changes. */
  boolean hasSavepoint;

  /** False once a single edit has begun, which then goes through whatever it takes. */
  boolean mayRefuse = true;

  WriteMemory(Context context) {
    this.context = context;
  }

  /** Returns the limit that goes with a bound on results, in the ratio of the two fixed limits. */
  public static long limitFor(long resultBytes) {
    long bound = Math.max(0, Math.min(resultBytes, Limits.REPLY_MEMORY_BYTES));
    return bound * Limits.WRITE_MEMORY_BYTES / Limits.REPLY_MEMORY_BYTES;
  }

  /** Returns what it takes to store so many values, with so many bytes of names and scalars. */
  public static long toStore(long values, long bytes) {
    return values * BYTES_PER_CHANGED_NODE + bytes * COPIES_IN_A_COMMIT;
  }

  void limitTo(long bytes) {
    limitBytes = Math.min(limitBytes, bytes);
  }

  boolean isLimited() {
    return limitBytes != UNLIMITED;
  }

  /** Returns how much more the write may take before it is refused. */
  long roomBytes() {
    return mayRefuse ? limitBytes - usedBytes : UNLIMITED;
  }

  boolean allows(long heapBytes) {
    return heapBytes <= limitBytes - usedBytes;
  }

  /** Refuses unless there is room for something that is needed only for a moment. */
  void require(long heapBytes) {
    if (mayRefuse && !allows(heapBytes)) {
      throw Limits.exceededWriteMemory();
    } else if (mayRefuse && context.meter != null) {
      context.meter.require(usedBytes + heapBytes);
    }
  }

  /** Counts something that stays until the command ends, and refuses if there is no room. */
  void take(long heapBytes) {
    require(heapBytes);
    usedBytes += heapBytes;
  }

  /** Counts what a copy adds to the memtable, without loading or logging it. */
  void takeForCopy(long heapBytes) {
    copiedBytes += heapBytes;
    if (context.meter == null || !context.meter.admitsCopy(usedBytes + copiedBytes)) {
      take(heapBytes);
    }
  }

  /**
   * Counts a change that is about to be made.
   *
   * @param editHasSavepoint whether the edit that it is part of can be undone by itself
   */
  void take(Change change, boolean editHasSavepoint) {
    if (isLimited()) {
      long bytes = Packed.nameBytes(change.key()) + Packed.size(change.value());
      take(toStore(Packed.valueCount(change.value()), bytes));
      if (change.kind() == Change.Kind.PUT && mayRefuse && context.meter != null) {
        putBytes += BYTES_PER_PUT + 2 * bytes;
        context.meter.admitPuts(putBytes);
      }
    }
    mayRefuse = hasSavepoint || editHasSavepoint;
  }

  /** Applies a change that passes an index, and counts the entries that it writes. */
  Change applyCountingEntries(Change change) {
    long roomBytes = roomBytes();
    context.draft.entryRoomBytes = roomBytes;
    try {
      return context.draft.apply(change);
    } finally {
      usedBytes += roomBytes - context.draft.entryRoomBytes;
      context.draft.entryRoomBytes = Long.MAX_VALUE;
    }
  }
}
