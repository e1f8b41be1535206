package dev.loam.internal.machine;

import static java.util.Objects.requireNonNull;

import dev.loam.LoamException;
import dev.loam.internal.storage.tree.Change;
import dev.loam.internal.storage.tree.Deadline;
import dev.loam.internal.storage.tree.Draft;
import dev.loam.internal.value.Packed;
import java.util.List;

/** Runs a command inside another one, which may catch its refusal and go on to commit. */
public final class NestedCommand {
  private NestedCommand() {}

  /** Returns the command's result. After a {@link LoamException} all that it changed is undone. */
  public static <R> R run(Command<R> command, Context context) {
    List<Change> changes = context.edit().changes;
    int keptCount = changes.size();
    int keptClaims = context.draft.uniqueClaimCount();
    long keptWrittenBytes = context.edit().writtenBytes;
    long keptLoggedBytes = context.edit().loggedBytes;
    Draft.Savepoint start = command.isSingleEdit() ? null : context.draft.savepoint();
    context.edit().beforeLongEdit = null;
    WriteMemory memory = requireNonNull(context.writeMemory);
    long keptHeapBytes = memory.usedBytes;
    boolean outerHasSavepoint = memory.hasSavepoint;
    memory.hasSavepoint = start != null;
    memory.mayRefuse = true;
    Machine machine = context.machine;
    context.machine = start == null ? machine : null;
    try {
      R result = command.run(context);
      if (context.draft.uniqueClaimCount() > keptClaims) {
        Uniqueness.checkFrom(context, keptClaims);
      }
      if (machine != null) {
        // Renewals count against the commit's limit, so they are stored while a refusal can undo.
        context.edit().storeRenewals();
      }
      return result;
    } catch (LoamException refusal) {
      Draft.Savepoint before = start == null ? context.edit().beforeLongEdit : start;
      if (refusal.kind() == LoamException.Kind.DAMAGED) {
        throw refusal; // The draft is thrown away.
      } else if (before != null) {
        context.draft.restore(before);
        changes.subList(keptCount, changes.size()).clear();
      } else if (changes.size() > keptCount) {
        throw new IllegalStateException("an edit failed half-way", refusal);
      }
      context.edit().writtenBytes = keptWrittenBytes;
      context.edit().loggedBytes = keptLoggedBytes;
      memory.usedBytes = keptHeapBytes;
      if (machine != null) {
        context.takeRenewals();
      }
      throw refusal;
    } finally {
      if (context.draft.uniqueClaimCount() > keptClaims) {
        context.draft.uniqueClaims().subList(keptClaims, context.draft.uniqueClaimCount()).clear();
      }
      context.machine = machine;
      // What an outer command adds, such as a receipt, must not be refused unless it can undo this.
      context.edit().beforeLongEdit = null;
      memory.hasSavepoint = outerHasSavepoint;
      memory.mayRefuse = outerHasSavepoint;
    }
  }

  /** Returns the first time at which some user's data that was read or written may have expired. */
  public static long earliestDeadline(Context context) {
    long earliest = context.earliestDeadlineRead();
    for (Change change : context.edit().changes) {
      Deadline deadline = change.deadline();
      if (deadline != null && !Packed.isSystem(change.key())) {
        earliest = Math.min(earliest, deadline.deadlineMillis());
      }
    }
    return earliest;
  }
}
