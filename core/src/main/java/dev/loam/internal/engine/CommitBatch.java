package dev.loam.internal.engine;

import dev.loam.LoamException;
import dev.loam.internal.backend.Bugs;
import dev.loam.internal.machine.Command;
import dev.loam.internal.machine.Machine;
import dev.loam.internal.machine.RulesVersion;
import dev.loam.internal.memory.Heap;
import dev.loam.internal.process.SystemUser;
import dev.loam.internal.storage.tree.Prefetch;
import dev.loam.internal.storage.tree.Tree;
import dev.loam.internal.value.Limits;
import dev.loam.internal.value.codec.Encoder;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Runs waiting writes through the state machine, into one frame's payload. */
public final class CommitBatch {
  /** A frame takes no more commits beyond this size. */
  private static final int FULL_BYTES = 1 << 20;

  private static final String MEMORY_REMEDY =
      "make it in parts, or give the JVM more, as with LOAM_JAVA_OPTS=-Xmx2g";

  /** The commits, encoded. The buffer is kept from one batch to the next. */
  private Encoder payload = new Encoder();

  /** The author of the commits that name no other. */
  private byte[] usualAuthor = {};

  /** What a write may add to the memtable beyond its own data. Replicas have no such limit. */
  private long roomBytes = Long.MAX_VALUE;

  /** The tree after them. */
  private Tree tree = Tree.empty();

  private final List<@Nullable Object> results = new ArrayList<>();
  private final List<@Nullable LoamException> failures = new ArrayList<>();

  /**
   * Returns a batch for an embedded store. Its commits are by the user of this process, unless they
   * name another, and must suit this process's heap.
   */
  public static CommitBatch ofThisUser() {
    CommitBatch batch = new CommitBatch();
    batch.usualAuthor = SystemUser.NAME;
    batch.roomBytes = Heap.MAX_BYTES / 2;
    return batch;
  }

  /**
   * Runs the first few commands on a tree, and returns how many. A command that fails with anything
   * but an ordinary refusal forms a batch of its own and changes nothing. Corruption is reported as
   * it is, and any other failure is wrapped.
   */
  public int runFirstOf(List<Command<?>> commands, Tree base, long nowMillis, RulesVersion rules) {
    payload.truncate(0);
    results.clear();
    failures.clear();
    Machine machine = new Machine(base, payload, rules);
    machine.setUsualAuthor(usualAuthor);
    int count = 0;
    for (; count < commands.size() && payload.size() < FULL_BYTES && !machine.isFull(); count++) {
      // A lone write, as in a process that has just started, is spared making the lambda.
      if (commands.size() >= Prefetch.FEWEST_KEYS) {
        machine.prefetch(commands, count);
      }
      Throwable failure;
      try {
        Object result = machine.run(commands.get(count), nowMillis);
        if (machine.derivedBytes() <= roomBytes) {
          settle(result, null);
          continue;
        }
        failure = exceededRoom();
      } catch (RuntimeException | OutOfMemoryError | StackOverflowError e) {
        if (e instanceof LoamException refusal && refusal.kind() != LoamException.Kind.DAMAGED) {
          settle(null, refusal);
          continue;
        }
        failure = e;
      }
      // The draft may be half changed. The writes before this one are run again without it.
      if (count > 0) {
        return runFirstOf(commands.subList(0, count), base, nowMillis, rules);
      }
      settle(null, failure instanceof LoamException known ? known : changedNothing(failure));
      payload.truncate(0);
      tree = base;
      return 1;
    }
    tree = machine.tree();
    return count;
  }

  /**
   * A copy that only just fits the heap would be committed, and then leave no room to flush it, in
   * this process or in any later one with such a heap.
   */
  private static LoamException exceededRoom() {
    return Limits.exceeded("the write", "half of the heap; " + MEMORY_REMEDY);
  }

  private static LoamException changedNothing(Throwable cause) {
    Bugs.log("a write", cause);
    String message = "the write failed and changed nothing: " + cause;
    // Only a lack of memory is transient, so only that is worth another try.
    return cause instanceof OutOfMemoryError
        ? new LoamException(LoamException.Kind.UNAVAILABLE, message + "; " + MEMORY_REMEDY, cause)
        : new LoamException(LoamException.Kind.INTERNAL, message, cause);
  }

  private void settle(@Nullable Object result, @Nullable LoamException failure) {
    results.add(result);
    failures.add(failure);
  }

  public @Nullable Object result(int command) {
    return results.get(command);
  }

  public @Nullable LoamException failure(int command) {
    return failures.get(command);
  }

  public Tree tree() {
    return tree;
  }

  /** Returns the encoded commits, which the next batch overwrites. */
  public Encoder payload() {
    return payload;
  }

  /** Returns a copy of the encoded commits. */
  public byte[] commits() {
    return payload.toByteArray();
  }

  /**
   * Drops the buffer of a large batch, and the reference to a tree whose memtable may soon be
   * garbage.
   */
  public void release() {
    if (payload.array().length > 2 * FULL_BYTES) {
      payload = new Encoder();
    }
    tree = Tree.empty();
    results.clear();
    failures.clear();
  }
}
