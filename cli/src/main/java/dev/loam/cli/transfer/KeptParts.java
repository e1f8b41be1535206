package dev.loam.cli.transfer;

import dev.loam.internal.machine.WriteMemory;
import dev.loam.internal.memory.Heap;
import dev.loam.internal.value.Limits;
import java.util.ArrayDeque;
import java.util.function.Consumer;

/**
 * The parts that the check of a file has made, for as long as they fit a share of the heap. If all
 * do, the file need not be parsed again to be written.
 */
final class KeptParts {
  static final long USUAL_ROOM_BYTES = Math.min(512 << 20, Heap.MAX_BYTES / 8);

  /** A cold JVM would spend more on encoding so few values than it saves. */
  private static final int UNENCODED_NODES = 60_000;

  /**
   * A commit holds each member as a value, a change, a record, an entry of the history and a part
   * of the log, all at once. That must fit the old generation, which is two thirds of the heap.
   */
  private static final int HEAP_PER_BYTE = 5;

  private static final int HEAP_PER_NODE = 300;

  private final ArrayDeque<Part> parts = new ArrayDeque<>();
  private final long roomBytes;
  private long bytes;
  private long nodes;
  private long heapBytes;
  private boolean hasAll = true;

  /** Keeps parts that are one commit, or else take no more than so much heap. */
  KeptParts(long roomBytes) {
    this.roomBytes = roomBytes;
  }

  void add(Part part) {
    bytes += part.bytes();
    nodes += part.nodes();
    if (hasAll) {
      Part kept = nodes > UNENCODED_NODES && part.hasSmallValues() ? part.encoded() : part;
      parts.add(kept);
      heapBytes += kept.heapBytes();
      hasAll = fitOneCommit() || heapBytes <= roomBytes;
    }
    if (!hasAll) {
      parts.clear();
    }
  }

  long nodes() {
    return nodes;
  }

  boolean hasAll() {
    return hasAll;
  }

  boolean fitOneCommit() {
    return bytes <= Limits.COMMIT_BYTES
        && nodes <= Limits.VALUES
        && WriteMemory.toStore(nodes, bytes) <= Limits.WRITE_MEMORY_BYTES
        && HEAP_PER_BYTE * bytes + HEAP_PER_NODE * nodes <= Heap.MAX_BYTES / 3 * 2;
  }

  void forEach(Consumer<Part> action) {
    parts.forEach(action);
  }

  /** Hands each part over, and frees its memory. */
  void drainTo(Consumer<Part> action) {
    hasAll = false;
    while (!parts.isEmpty()) {
      action.accept(parts.remove());
    }
  }
}
