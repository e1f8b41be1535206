package dev.loam.internal.machine;

import dev.loam.Event;
import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.When;
import dev.loam.internal.storage.tree.KeptCommit;
import dev.loam.internal.storage.tree.KeyHistory;
import dev.loam.internal.storage.tree.Past;
import org.jspecify.annotations.Nullable;

/**
 * A revert or an undo: refuses a key that cannot be rewound, finds the revision to go back to, and
 * leaves the changes to a {@link ReversionPlan}.
 */
public final class Reversion {
  /** Tells the nodes that steps and leases keep, which are never rewound. */
  public interface Guard {
    boolean isManaged(LiveNode node);
  }

  private final HistoryView historyView;
  private final Guard guard;
  private final Key key;

  private @Nullable ReversionPlan plan;

  public Reversion(Context context, Key key, Guard guard) {
    context.access().checkWrite(key);
    if (key.isRoot()) {
      throw LoamException.invalid("the whole tree cannot be reverted at once; give a key");
    } else if (context.isTrialRun()) {
      throw LoamException.invalid(
          "a revert or an undo is a commit of its own, not part of a transaction");
    }
    Retention.refuseItem(context, key);
    for (int size = context.access().scope().size(); size <= key.size(); size++) {
      LiveNode node = context.find(key.prefix(size));
      if (size > 0 && node != null && guard.isManaged(node)) {
        throw LoamException.invalid(
            key.prefix(size) + " belongs to a step or a lease, which is never rewound");
      }
    }
    context.settled(key);
    this.key = key;
    this.guard = guard;
    this.historyView = new HistoryView(context);
  }

  /** Plans the way back to a point. */
  public void planRevert(When when) {
    plan =
        new ReversionPlan(
            historyView, guard, key, historyView.resolveExactly(key, when), /* isUndo= */ false);
  }

  /** What an undo is about to take back. */
  public record Undone(Event event, boolean reachesBeyondKey) {}

  /** Plans the way back to before the last commit that has changed the key, if one is kept. */
  public @Nullable Undone planUndo() {
    Past past = historyView.past;
    long oldest = historyView.oldest(key);
    KeyHistory history = new KeyHistory(past, key, past.revision(), oldest);
    for (KeptCommit commit = history.previous(); commit != null; commit = history.previous()) {
      if (commit.undoneTo >= 0 && commit.undoneDepth <= key.size()) {
        history = new KeyHistory(past, key, commit.undoneTo, oldest);
        continue;
      }
      Event event = historyView.eventOf(commit, key);
      if (event != null && isUsers(event)) {
        plan = new ReversionPlan(historyView, guard, key, commit.revision - 1, /* isUndo= */ true);
        if (!plan.isEmpty()) {
          return new Undone(event, commit.reachesBeyond(key));
        }
      }
    }
    return null;
  }

  /** Returns whether some of a commit's changes lie outside the records of steps and leases. */
  private boolean isUsers(Event event) {
    Context after = historyView.at(event.revision());
    Context before = historyView.at(event.revision() - 1);
    for (Event.Change change : event.changes()) {
      if (!isManaged(change.op() == Event.Op.DELETE ? before : after, change.key())) {
        return true;
      }
    }
    return false;
  }

  private boolean isManaged(Context tree, Key changed) {
    for (int size = changed.size(); size >= Math.max(key.size(), changed.size() - 2); size--) {
      LiveNode node = tree.find(changed.prefix(size));
      if (node != null && guard.isManaged(node)) {
        return true;
      }
    }
    return false;
  }

  /** Returns whether the plan takes members out of an object. */
  public boolean removesMembers() {
    return plan != null && plan.removesMembers;
  }

  /** Makes the planned changes. */
  public void apply() {
    if (plan != null && !plan.isEmpty()) {
      plan.apply();
    }
  }
}
