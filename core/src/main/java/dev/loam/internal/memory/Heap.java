package dev.loam.internal.memory;

import dev.loam.internal.value.Limits;

/** The size of the Java heap, and all that follows from it. */
public final class Heap {
  /** The size to which the heap may grow. */
  public static final long MAX_BYTES = Runtime.getRuntime().maxMemory();

  /** Roughly what a server takes at rest, with its space for new objects. */
  private static final long SERVER_BASE_BYTES = 48 << 20;

  /**
   * The bound that a server gives each command of a client. From the least heap of 256 MB up, it is
   * the fixed limit. A smaller heap lowers it, because a node that ran out of heap on a logged
   * command would do so again at every start.
   */
  public static final long COMMAND_BOUND_BYTES =
      Math.min(Limits.REPLY_MEMORY_BYTES, Math.max(1 << 20, (MAX_BYTES - SERVER_BASE_BYTES) / 3));

  private Heap() {}

  /** Returns whether the heap is too small for the fixed limits. */
  public static boolean isBelowLeast() {
    return COMMAND_BOUND_BYTES < Limits.REPLY_MEMORY_BYTES;
  }

  /** Returns a budget of half of the heap. The other half is for the store and the collector. */
  public static MemoryBudget newBudget() {
    return new MemoryBudget(MAX_BYTES / 2);
  }

  /** Returns the size for a memtable or a cache: the preferred one, or less in a small heap. */
  public static long bufferBytes(long preferredBytes) {
    return Math.min(preferredBytes, MAX_BYTES / 12);
  }
}
