package dev.loam.cli.transfer;

import dev.loam.internal.machine.Command;
import java.util.List;

/**
 * Writes that fit one commit.
 *
 * @param bytes the size of the names and scalars in them
 * @param nodes the number of scalars, lists and objects
 */
record Part(List<Command<?>> writes, long bytes, long nodes) {
  /** What a value takes on its way through the parser, the tree and the log, beside its content. */
  private static final int HEAP_BYTES_PER_NODE = 400;

  private static final int COPIES_OF_CONTENT = 4;

  /** Returns whether the heap has room to commit this much at once. */
  static boolean fitsHeap(long bytes, long nodes) {
    long needed = COPIES_OF_CONTENT * bytes + HEAP_BYTES_PER_NODE * nodes;
    return needed < Runtime.getRuntime().maxMemory() / 4 * 3;
  }
}
