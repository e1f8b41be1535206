package dev.loam.cluster.replica;

import dev.loam.LoamException;
import dev.loam.cluster.records.ClusterCommands;
import dev.loam.internal.backend.Reply;
import dev.loam.internal.engine.CommitBatch;
import dev.loam.internal.engine.History;
import dev.loam.internal.machine.Command;
import dev.loam.internal.machine.RulesVersion;
import dev.loam.internal.memory.Heap;
import dev.loam.internal.storage.tree.Tree;
import dev.loam.internal.value.codec.Encoder;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.Checksum;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.apache.ratis.thirdparty.com.google.protobuf.UnsafeByteOperations;
import org.jspecify.annotations.Nullable;

/** The commands of one proposal, and their outcomes, which are the same on every node. */
final class Payload {

  /** A command is copied about ten times on its way from a request through the log to the tree. */
  private static final long HEAP_BYTES_PER_BYTE = 12;

  private static final long HEAP_BYTES_PER_VALUE = 500;

  private final RulesVersion rules;
  private final List<Command<?>> commands = new ArrayList<>();
  private final @Nullable Object[] results;
  private final @Nullable LoamException[] failures;

  private final EntryMemory memory;
  private int checksum;

  Payload(ByteString joined, RulesVersion rules) {
    this.rules = rules;
    byte[] bytes = joined.toByteArray();
    ByteBuffer lengths = ByteBuffer.wrap(bytes);
    for (int at = 0; at < bytes.length; ) {
      int end = at + Integer.BYTES + lengths.getInt(at);
      commands.add(ClusterCommands.decodeOrRefuse(bytes, at + Integer.BYTES, end));
      at = end;
    }
    results = new Object[commands.size()];
    failures = new LoamException[commands.size()];
    memory = new EntryMemory(commands.size());
    for (int i = 0; rules != RulesVersion.V1 && i < commands.size(); i++) {
      commands.set(i, memory.metered(commands.get(i), i));
    }
  }

  /**
   * Returns whether an encoded command may enter the log. One that exhausted the heap as it was
   * read back would do so again at each start.
   */
  static boolean fitsHeap(Encoder command) {
    return command.size() * HEAP_BYTES_PER_BYTE + command.valueCount() * HEAP_BYTES_PER_VALUE
        <= Heap.MAX_BYTES;
  }

  /** Returns the payload that holds these encoded commands. */
  static ByteString of(List<byte[]> commands) {
    int size = 0;
    for (byte[] command : commands) {
      size += Integer.BYTES + command.length;
    }
    ByteBuffer payload = ByteBuffer.allocate(size);
    for (byte[] command : commands) {
      payload.putInt(command.length).put(command);
    }
    return UnsafeByteOperations.unsafeWrap(payload.array());
  }

  /** Returns the tree after the commands, and adds their commits to the history and checksum. */
  Tree run(Tree base, int baseChecksum, long timeMillis, CommitBatch batch, History history) {
    Tree tree = base;
    checksum = baseChecksum;
    // Nodes may cut the commands into other batches, so one checksum runs through them all.
    Checksum running = CommitChecksums.after(baseChecksum);
    for (int done = 0; done < commands.size(); ) {
      int count =
          batch.runFirstOf(commands.subList(done, commands.size()), tree, timeMillis, rules);
      for (int i = 0; i < count; i++, done++) {
        results[done] = batch.result(i);
        failures[done] = throwIfLocal(batch.failure(i));
      }
      byte[] commits = batch.commits();
      history.add(tree.revision(), batch.tree().revision(), commits);
      running.update(commits);
      checksum = commits.length == 0 ? checksum : (int) running.getValue();
      tree = batch.tree();
      batch.release();
    }
    return tree;
  }

  int commandCount() {
    return commands.size();
  }

  /** Returns the checksum after {@link #run}. */
  int checksum() {
    return checksum;
  }

  /**
   * Throws a failure that may be local to this node, which would otherwise go on with a different
   * tree than its peers. A bug, even a stack overflow, is returned as the command's outcome:
   * stopping for it would stop every node, at each start.
   */
  private static @Nullable LoamException throwIfLocal(@Nullable LoamException failure) {
    if (failure != null && failure.getCause() instanceof OutOfMemoryError exhaustion) {
      throw exhaustion;
    } else if (failure != null && failure.kind() == LoamException.Kind.DAMAGED) {
      throw failure;
    }
    return failure;
  }

  @SuppressWarnings("unchecked") // The decoded command is of the same class as the proposed one.
  <R> void answer(int command, Reply<R> reply) {
    reply.countMemory(memory.bytesOf(command));
    reply.complete((R) results[command], failures[command]);
  }
}
