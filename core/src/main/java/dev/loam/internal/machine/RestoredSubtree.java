package dev.loam.internal.machine;

import dev.loam.Key;
import dev.loam.internal.storage.tree.Branch;
import dev.loam.internal.storage.tree.Change;
import dev.loam.internal.storage.tree.Member;
import dev.loam.internal.storage.tree.Node;
import dev.loam.internal.value.Packed;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Takes out of a subtree that has come back whole what must not come back with it: the markers of
 * leases, whose holders may be long gone, and indexes that a policy has dropped since.
 */
final class RestoredSubtree {
  private final Context context;
  private final List<Key> indexed = new ArrayList<>();
  private final List<Key> leases = new ArrayList<>();

  private RestoredSubtree(Context context) {
    this.context = context;
  }

  static void tidy(Context context, Key key) {
    RestoredSubtree subtree = new RestoredSubtree(context);
    subtree.collect(key, context.draft.node(key));
    for (Key each : subtree.indexed) {
      IndexPolicies.adjust(context, each, Long.MAX_VALUE);
    }
    for (Key each : subtree.leases) {
      context.edit().emit(Change.of(Change.Kind.DELETE, each));
    }
  }

  private void collect(Key at, @Nullable Member member) {
    if (isLease(member)) {
      leases.add(at);
    } else if (member instanceof Branch branch) {
      if (!branch.indexes().isEmpty()) {
        indexed.add(at);
      }
      Member.Cursor members =
          needsWalk(branch) ? context.draft.members(branch, Member.NO_BYTES) : null;
      for (Member next; members != null && (next = members.next()) != null; ) {
        if (isLease(next)
            || (next instanceof Branch child && (needsWalk(child) || !child.indexes().isEmpty()))) {
          collect(Packed.child(at, next.name), next);
        }
      }
    }
  }

  private static boolean needsWalk(Branch branch) {
    return branch.hasNumberedMembers || branch.expiringBeneath > 0;
  }

  private static boolean isLease(@Nullable Member member) {
    return member instanceof Node node && node.isHousekeeping();
  }
}
