package dev.loam.internal.engine;

import dev.loam.LoamException;
import dev.loam.internal.backend.Bugs;
import dev.loam.internal.machine.Command;
import dev.loam.internal.machine.Machine;
import dev.loam.internal.machine.RulesVersion;
import dev.loam.internal.process.SystemUser;
import dev.loam.internal.storage.tree.Prefetch;
import dev.loam.internal.storage.tree.Tree;
import dev.loam.internal.value.codec.Encoder;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Runs waiting writes through the state machine, into one frame's payload. */
public final class CommitBatch {
  /** A frame takes no more commits beyond this size. */
  private static final int FULL_BYTES = 1 << 20;

  /** The commits, encoded. The buffer is kept from one batch to the next. */
  private Encoder payload = new Encoder();

  /** The author of the commits that name no other. */
  private byte[] usualAuthor = {};

  /** The tree after them. */
  private Tree tree = Tree.empty();

  private final List<@Nullable Object> results = new ArrayList<>();
  private final List<@Nullable LoamException> failures = new ArrayList<>();

  /** Returns a batch whose commits are by the user of this process, unless they name another. */
  public static CommitBatch ofThisUser() {
    CommitBatch batch = new CommitBatch();
    batch.usualAuthor = SystemUser.NAME;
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
        machine.foresee(commands, count);
      }
      try {
        settle(machine.run(commands.get(count), nowMillis), null);
      } catch (RuntimeException | OutOfMemoryError | StackOverflowError e) {
        if (e instanceof LoamException refusal && refusal.kind() != LoamException.Kind.DAMAGED) {
          settle(null, refusal);
          continue;
        }
        // The draft may be half changed. The writes before this one are run again without it.
        if (count > 0) {
          return runFirstOf(commands.subList(0, count), base, nowMillis, rules);
        }
        settle(null, e instanceof LoamException damage ? damage : changedNothing(e));
        payload.truncate(0);
        tree = base;
        return 1;
      }
    }
    tree = machine.tree();
    return count;
  }

  private static LoamException changedNothing(Throwable cause) {
    Bugs.log("a write", cause);
    // Only a lack of memory is transient, so only that is worth another try.
    LoamException.Kind kind =
        cause instanceof OutOfMemoryError
            ? LoamException.Kind.UNAVAILABLE
            : LoamException.Kind.INTERNAL;
    return new LoamException(kind, "the write failed and changed nothing: " + cause, cause);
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
