package dev.loam.internal.machine;

import dev.loam.LoamException;
import dev.loam.internal.storage.tree.Change;
import dev.loam.internal.value.Limits;
import dev.loam.internal.value.Packed;

/**
 * The heap that one write may take for what it loads from the tree and changes there. A small
 * command can reach any amount of stored data, and a node that ran out of heap on it would do so
 * again at every start. The count is an estimate that every node makes alike.
 */
final class HeapBudget {
  /** Stored bytes are read, decoded, logged, put in the memtable and kept for watchers. */
  static final int COPIES = 5;

  /** What a commit adds to a value that is in the heap already. */
  private static final int COPIES_IN_A_COMMIT = 3;

  private static final int BYTES_PER_CHANGED_NODE = 160;

  /** Roughly what a server takes at rest, with its space for new objects. */
  private static final long BASE_BYTES = 48 << 20;

  private static final long UNLIMITED = Long.MAX_VALUE;

  private long limitBytes = UNLIMITED;
  long usedBytes;

  /** Whether the innermost {@link NestedCommand} can undo any number of changes. */
  boolean hasSavepoint;

  /** False once a single edit has begun, which then goes through whatever it takes. */
  boolean mayRefuse = true;

  /** Sets the budget by the room for a command's results, which is a quarter of the heap. */
  void limitBy(long roomBytes) {
    if (roomBytes < UNLIMITED / 4) {
      long room = Math.max(0, roomBytes);
      limitBytes = Math.min(limitBytes, Math.max(room / 2, (4 * room - BASE_BYTES) / 4 * 3));
    }
  }

  boolean isLimited() {
    return limitBytes != UNLIMITED;
  }

  boolean allows(long heapBytes) {
    return heapBytes <= limitBytes - usedBytes;
  }

  /** Refuses unless there is room for something that is needed only for a moment. */
  void require(long heapBytes) {
    if (mayRefuse && !allows(heapBytes)) {
      throw exceeded();
    }
  }

  /** Counts something that stays until the command ends, and refuses if there is no room. */
  void take(long heapBytes) {
    require(heapBytes);
    usedBytes += heapBytes;
  }

  /**
   * Counts a change that is about to be made.
   *
   * @param editHasSavepoint whether the edit that it is part of can be undone by itself
   */
  void take(Change change, boolean editHasSavepoint) {
    if (isLimited()) {
      take(
          Context.nodeCount(change.value()) * BYTES_PER_CHANGED_NODE
              + (Editor.bytesOf(change.key()) + Packed.size(change.value())) * COPIES_IN_A_COMMIT);
    }
    mayRefuse = hasSavepoint || editHasSavepoint;
  }

  static LoamException exceeded() {
    return Limits.exceeded(
        "the data",
        "what the server's heap allows at once; export it, or read or write it in parts");
  }
}
