package dev.loam.cli.transfer;

import dev.loam.internal.commands.Commands;
import dev.loam.internal.machine.Command;
import dev.loam.internal.value.Limits;
import dev.loam.internal.value.codec.Decoder;
import dev.loam.internal.value.codec.Encoder;
import java.util.ArrayList;
import java.util.List;

/** Writes that fit one commit, as commands or in their encoding. */
final class Part {
  private final List<Command<?>> writes;
  private final Encoder encoding;
  private final long bytes;
  private final long nodes;
  private final long keyBytes;

  Part(List<Command<?>> writes, long bytes, long nodes, long keyBytes) {
    this(writes, new Encoder(0), bytes, nodes, keyBytes);
  }

  private Part(List<Command<?>> writes, Encoder encoding, long bytes, long nodes, long keyBytes) {
    this.writes = writes;
    this.encoding = encoding;
    this.bytes = bytes;
    this.nodes = nodes;
    this.keyBytes = keyBytes;
  }

  /** Returns the size of the names and scalars in it. */
  long bytes() {
    return bytes;
  }

  /** Returns the number of scalars, lists and objects. */
  long nodes() {
    return nodes;
  }

  /** Returns the size of the keys that its writes may come to name. */
  long keyBytes() {
    return keyBytes;
  }

  /** Returns the part as one array, from which the store takes small records as they are. */
  Part encoded() {
    // Each value adds its type and one or two lengths, and growing would double the array.
    Encoder out = new Encoder(Math.toIntExact(bytes + bytes / 64 + 5 * nodes / 2 + 1024));
    for (Command<?> write : writes) {
      write.encode(out);
    }
    return new Part(List.of(), out, bytes, nodes, keyBytes);
  }

  /**
   * Returns whether encoding it saves memory. Large scalars would only be held twice for a while.
   */
  boolean hasSmallValues() {
    return bytes < nodes * Limits.HEAP_BYTES_PER_VALUE && bytes <= 2L * Partitioner.PART_BYTES;
  }

  /** Returns roughly the heap that it takes. */
  long heapBytes() {
    return writes.isEmpty() ? encoding.array().length : bytes + nodes * Limits.HEAP_BYTES_PER_VALUE;
  }

  List<Command<?>> writes() {
    List<Command<?>> all = new ArrayList<>(writes);
    for (Decoder in = Decoder.lazy(encoding.array(), encoding.size()); in.hasMore(); ) {
      all.add(Commands.decode(in));
    }
    return all;
  }
}
