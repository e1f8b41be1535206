package dev.loam.internal.embedded;

import dev.loam.LoamException;
import dev.loam.internal.backend.Reply;
import dev.loam.internal.commands.tree.Lifetimes;
import dev.loam.internal.engine.CommitBatch;
import dev.loam.internal.machine.Command;
import dev.loam.internal.machine.RulesVersion;
import dev.loam.internal.storage.tree.Tree;
import dev.loam.internal.value.codec.Encoder;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Writes that go through the commit path together: they are gathered, applied, settled and then
 * answered. A batch is used again, so that a write needs no object of its own.
 */
final class WriteBatch {
  private final List<Command<?>> commands = new ArrayList<>();
  private final List<Reply<?>> replies = new ArrayList<>();
  private final CommitBatch outcomes = CommitBatch.ofThisUser();

  /** Whether an event loop sent each write, and may run it. */
  boolean suitsLoop = true;

  /** A thread that waits for one of the writes, and so can be asked to move the batch on. */
  @Nullable Thread waiter;

  private int appliedCount;
  private long revisionBefore;
  private @Nullable LoamException failure;
  private volatile boolean isSettled;

  /** Returns a batch of one write, whose outcome its maker reads instead of answering it. */
  static WriteBatch of(Command<?> command) {
    WriteBatch batch = new WriteBatch();
    batch.commands.add(command);
    return batch;
  }

  <R> void add(Command<R> command, Reply<? super R> reply) {
    commands.add(command);
    replies.add(reply);
  }

  int size() {
    return commands.size();
  }

  /** Returns whether it holds only renewals and sweeps, which reads and the clock bring about. */
  boolean isUpkeep() {
    for (Command<?> command : commands) {
      if (!(command instanceof Lifetimes.Renew || command instanceof Lifetimes.SweepExpired)) {
        return false;
      }
    }
    return true;
  }

  /** Runs the first few writes, at least one, on a tree. */
  void apply(Tree base, long nowMillis) {
    revisionBefore = base.revision();
    appliedCount = outcomes.runFirstOf(commands, base, nowMillis, RulesVersion.CURRENT);
  }

  /** Returns whether {@link #apply} has left some writes for a later batch. */
  boolean hasRest() {
    return appliedCount < commands.size();
  }

  /** Moves those writes into an empty batch. */
  void moveRestTo(WriteBatch rest) {
    List<Command<?>> restCommands = commands.subList(appliedCount, commands.size());
    List<Reply<?>> restReplies = replies.subList(appliedCount, replies.size());
    rest.commands.addAll(restCommands);
    rest.replies.addAll(restReplies);
    rest.suitsLoop = suitsLoop;
    restCommands.clear();
    restReplies.clear();
  }

  List<Reply<?>> replies() {
    return replies;
  }

  boolean hasChanges() {
    return payload().size() > 0;
  }

  Encoder payload() {
    return outcomes.payload();
  }

  long revisionBefore() {
    return revisionBefore;
  }

  Tree tree() {
    return outcomes.tree();
  }

  /** Refuses every write, of a batch that is not on its way to the log. */
  void refuse(LoamException reason) {
    appliedCount = commands.size();
    settle(reason);
  }

  /**
   * Lets the writes be answered: each with its own outcome, if all that they have changed and seen
   * is durable, or else all with one failure.
   */
  void settle(@Nullable LoamException commonFailure) {
    failure = commonFailure;
    isSettled = true;
  }

  boolean isSettled() {
    return isSettled;
  }

  @Nullable LoamException failure(int write) {
    return failure == null ? outcomes.failure(write) : failure;
  }

  @SuppressWarnings("TypeParameterUnusedInFormals") // The caller knows the command.
  <R> @Nullable R result(int write) {
    @SuppressWarnings("unchecked")
    R result = failure == null ? (R) outcomes.result(write) : null;
    return result;
  }

  void answer() {
    for (int i = 0; i < replies.size(); i++) {
      replies.get(i).complete(result(i), failure(i));
    }
  }

  void clear() {
    commands.clear();
    replies.clear();
    outcomes.release();
    suitsLoop = true;
    waiter = null;
    failure = null;
    isSettled = false;
  }
}
