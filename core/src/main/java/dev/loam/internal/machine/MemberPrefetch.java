package dev.loam.internal.machine;

import dev.loam.Value;
import dev.loam.internal.storage.tree.Branch;
import dev.loam.internal.storage.tree.Draft;
import dev.loam.internal.storage.tree.Prefetch;
import dev.loam.internal.value.Packed;

/**
 * Speeds up the look-ups of many names in one stored object, which a merge makes in their order. It
 * changes no result.
 */
public final class MemberPrefetch {
  private final Draft draft;
  private final long parent;
  private final Value object;
  private final boolean runsLackAll;

  /** Prepares to look for each of an object's names in a node. */
  public MemberPrefetch(Context context, LiveNode node, Value object) {
    this.draft = context.draft;
    this.parent = node.node() instanceof Branch branch ? branch.number : -1;
    this.object = object;
    this.runsLackAll = parent >= 0 && Prefetch.runsLack(draft, parent, object);
  }

  /** Returns whether an object is wide enough to gain by it. */
  public static boolean suits(Value object) {
    return Packed.children(object).length >= Prefetch.KEYS;
  }

  /** Is called before the look-up of each name. */
  public void next(int member) {
    if (parent < 0 || member % Prefetch.KEYS != 0) {
      return;
    } else if (runsLackAll) {
      Prefetch.newMembers(draft, parent, object, member);
    } else {
      Prefetch.members(draft, parent, object, member);
    }
  }
}
