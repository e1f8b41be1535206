package dev.loam.cluster.replica;

import dev.loam.LoamException;
import dev.loam.internal.commands.tree.Composites;
import dev.loam.internal.machine.Command;
import dev.loam.internal.machine.WriteMemory;

/**
 * Limits what the clients' writes in one log entry take together, since their results are all held
 * until the entry is answered. A hundred tiny pops could otherwise load a hundred huge items on
 * every node, and again at each start. Every node counts alike, and so refuses the same writes.
 */
final class EntryMemory {
  /** A write that needs no more than this is never refused for what the others have taken. */
  private static final int SMALL_BYTES = 16 << 10;

  private final long[] commandBytes;
  private long totalBytes;

  EntryMemory(int commandCount) {
    commandBytes = new long[commandCount];
  }

  /** Returns a command that is counted here, if it is a client's. */
  Command<?> metered(Command<?> command, int index) {
    if (command instanceof Composites.Bounded<?> bounded) {
      long limitBytes = WriteMemory.limitFor(bounded.heapBytes());
      return new Composites.Bounded<>(
          bounded.heapBytes(), bounded.command(), bytes -> require(index, bytes, limitBytes));
    }
    return command;
  }

  /** Returns the most memory that a command has needed. */
  long bytesOf(int index) {
    return commandBytes[index];
  }

  private void require(int index, long bytes, long limitBytes) {
    long growth = bytes - commandBytes[index];
    if (growth <= 0) {
      return;
    } else if (bytes > SMALL_BYTES && totalBytes + growth > limitBytes) {
      throw new LoamException(
          LoamException.Kind.UNAVAILABLE,
          "the writes that arrived together took as much memory as one may; try again");
    }
    totalBytes += growth;
    commandBytes[index] = bytes;
  }
}
