package dev.loam.server.api;

import dev.loam.Key;
import dev.loam.internal.commands.tree.Reads;
import dev.loam.internal.machine.Command;
import dev.loam.internal.machine.Context;
import dev.loam.internal.machine.LiveNode;
import dev.loam.internal.value.Limits;
import dev.loam.server.net.LocalRead;
import java.io.OutputStream;
import java.util.List;

/** Refuses a transaction whose reply, which is built in memory, would be too large to hold. */
final class ReplyWeight implements LocalRead {
  /** Members and items take several times their stored size once they are values. */
  private static final int HEAP_BYTES_PER_STORED_BYTE = 8;

  private static final int BYTES_PER_NAME = 24;

  private final List<Command<?>> reads;
  private long heapBytes;

  ReplyWeight(List<Command<?>> operations) {
    reads = operations.stream().filter(operation -> !operation.writes()).toList();
  }

  boolean isNothing() {
    return reads.isEmpty();
  }

  /** Returns what the reply will take, once this has run. */
  long heapBytes() {
    return heapBytes;
  }

  @Override
  public void print(Context context, OutputStream out) {
    long storedBytes = 0;
    heapBytes = 0;
    for (Command<?> read : reads) {
      LiveNode node = context.inspect(keyOf(read));
      if (node != null) {
        long bytes = weight(read, node);
        storedBytes += bytes;
        heapBytes += node.type().isScalar() ? bytes : bytes * HEAP_BYTES_PER_STORED_BYTE;
      }
    }
    if (storedBytes > Limits.COMMIT_BYTES || heapBytes > Runtime.getRuntime().maxMemory() / 4) {
      throw Limits.exceeded(
          "what the transaction reads",
          "32 MiB, or of the server's heap; GET /v1/tree streams a value of any size");
    }
  }

  private static Key keyOf(Command<?> read) {
    if (read instanceof Reads.Keys keys) {
      return keys.key();
    }
    return read instanceof Reads.Get get ? get.key() : ((Reads.Describe) read).key();
  }

  private static long weight(Command<?> read, LiveNode node) {
    if (node.type().isScalar()) {
      return node.size();
    } else if (read instanceof Reads.Keys keys) {
      return Math.min(node.size(), keys.limit()) * BYTES_PER_NAME;
    }
    boolean isMetadata = read instanceof Reads.Describe d && d.detail() == Reads.Detail.SCALAR;
    return isMetadata ? 0 : node.weight();
  }
}
