package dev.loam.internal.machine;

import dev.loam.Key;
import dev.loam.internal.storage.tree.Branch;
import dev.loam.internal.storage.tree.Draft;
import dev.loam.internal.storage.tree.Node;
import dev.loam.internal.storage.tree.Tree;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Runs a transaction's commands on a private copy of a snapshot, at one time, and notes what their
 * results depend on. If none of that has changed, running the writes again gives the same results.
 */
public final class TransactionDraft {
  /** The revision in {@link #dependencies} of a key that only has to hold some value. */
  public static final long PRESENT = -1;

  private final Draft draft;
  private final Context snapshot;
  private final long timeMillis;
  private final boolean isSwept;
  private final Map<Key, Long> dependencies = new LinkedHashMap<>();
  private final List<Command<?>> checks = new ArrayList<>(0);
  private final Set<Key> replaced = new HashSet<>();
  private final KeptDeadlines keptDeadlines = new KeptDeadlines();

  /**
   * Starts from a tree from which all that has expired was swept, unless no sweep can be stored.
   */
  public TransactionDraft(Tree base, long timeMillis) {
    this.draft = new Draft(base.frozen());
    this.snapshot = Context.reading(base, timeMillis);
    this.timeMillis = timeMillis;
    this.isSwept = base.dueMillis() > timeMillis;
    draft.begin(timeMillis);
  }

  /** Runs a command, and adds the idle nodes that it read to the list. */
  public <R> R run(Command<R> command, List<Renewal> renewals) {
    CommandObserver observer = new CommandObserver();
    Context context = Context.writing(draft, timeMillis, observer);
    context.edit().keptDeadlines = keptDeadlines;
    context.canSweep = isSwept;
    R result = command.writes() ? NestedCommand.run(command, context) : command.run(context);
    replaced.addAll(observer.replacedKeys);
    renewals.addAll(context.takeRenewals());
    return result;
  }

  /** Returns the revision that each key had in the snapshot, 0 if missing, or {@link #PRESENT}. */
  public Map<Key, Long> dependencies() {
    return dependencies;
  }

  /** Returns the checks of the answers that the {@link #dependencies} do not vouch for. */
  public List<Command<?>> checks() {
    return checks;
  }

  /** Watches one command. What it replaces counts only once it has succeeded. */
  private final class CommandObserver implements ReadObserver {
    final Set<Key> replacedKeys = new HashSet<>();

    @Override
    public void read(Key key) {
      if (dependsOnSnapshot(key)) {
        LiveNode node = snapshot.find(key);
        dependencies.put(key, node == null ? 0 : node.revision());
        if (node != null) {
          keptDeadlines.add(key);
        }
      }
    }

    @Override
    public void tested(Key key) {
      LiveNode node = dependsOnSnapshot(key) ? snapshot.find(key) : null;
      if (node == null || isChangedHere(key)) {
        read(key);
      } else {
        dependencies.putIfAbsent(key, PRESENT);
      }
    }

    @Override
    public void replaced(Key key) {
      replacedKeys.add(key);
    }

    @Override
    public boolean isAsInSnapshot(Key key) {
      Node now = draft.node(key);
      Node before = snapshot.draft.node(key);
      return dependsOnSnapshot(key)
          && (now == null ? before == null : before != null && now.revision == before.revision);
    }

    @Override
    public void require(Command<Void> check) {
      checks.add(check);
    }

    @Override
    public Set<Key> dependencies() {
      return dependencies.keySet();
    }

    /** Whether a parent is there after this transaction's changes depends on its other members. */
    private boolean isChangedHere(Key key) {
      Node now = draft.node(key);
      return now == null
          || (now instanceof Branch parent
              && parent.implicit
              && parent.revision > snapshot.revision());
    }

    private boolean dependsOnSnapshot(Key key) {
      for (int size = 0; !replaced.isEmpty() && size <= key.size(); size++) {
        if (replaced.contains(key.prefix(size))) {
          return false;
        }
      }
      return true;
    }
  }
}
