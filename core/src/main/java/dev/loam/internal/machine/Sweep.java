package dev.loam.internal.machine;

import static java.util.Objects.requireNonNull;

import dev.loam.Key;
import dev.loam.Policy;
import dev.loam.internal.storage.tree.Branch;
import dev.loam.internal.storage.tree.Change;
import dev.loam.internal.storage.tree.DueIndex;
import dev.loam.internal.storage.tree.Node;
import dev.loam.internal.value.Packed;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Removes nodes in the order of their deadlines: the expired, and those beyond a capacity. */
public final class Sweep {
  /** Names taken from a due index at a time, because a walk does not survive an edit. */
  private static final int NAMES_AT_A_TIME = 256;

  private final Context context;
  private final long untilMillis;
  private long stepsLeft;

  private Sweep(Context context, long untilMillis, long steps) {
    this.context = context;
    this.untilMillis = untilMillis;
    this.stepsLeft = steps;
  }

  /**
   * Removes what has expired beneath a key, in at most so many steps; returns whether that is all.
   */
  public static boolean expired(Context context, Key key, long steps) {
    Sweep sweep = new Sweep(context, context.nowMillis(), steps);
    sweep.beneath(key);
    return sweep.stepsLeft > 0;
  }

  /** Evicts the expiring nodes that are closest to expiry until the key is within capacity. */
  static void toCapacity(Context context, Key key, Policy policy) {
    while (policy.capacity() > 0
        && node(context, key) instanceof Branch object
        && object.expiringBeneath > policy.capacity()) {
      // Either the first entry of the due index is accurate and its node is evicted, or the node
      // has been renewed and its entry is moved later.
      new Sweep(context, context.draft.dueIndex(object).advance(), 1).beneath(key);
    }
  }

  private void beneath(Key key) {
    boolean mayBeMore = true;
    while (mayBeMore && stepsLeft > 0) {
      List<byte[]> names = dueNames(key);
      for (int i = 0; i < names.size() && stepsLeft > 0; i++) {
        visit(Packed.child(key, names.get(i)));
      }
      mayBeMore = names.size() == NAMES_AT_A_TIME;
    }
    Node node = node(context, key);
    if (node != null && node.dueMillis <= untilMillis) {
      context.edit().emit(Change.of(Change.Kind.REFILE, key));
    }
  }

  private List<byte[]> dueNames(Key key) {
    List<byte[]> names = new ArrayList<>();
    if (node(context, key) instanceof Branch object && object.expiringBeneath > 0) {
      DueIndex due = context.draft.dueIndex(object);
      while (names.size() < Math.min(stepsLeft, NAMES_AT_A_TIME) && due.advance() <= untilMillis) {
        names.add(due.memberName());
      }
    }
    return names;
  }

  private void visit(Key key) {
    long deadline = requireNonNull(node(context, key)).deadlineMillis();
    if (deadline <= untilMillis) {
      context
          .edit()
          .emit(
              Change.of(
                  deadline <= context.nowMillis() ? Change.Kind.EXPIRE : Change.Kind.EVICT, key));
      // A long key counts for more, so that a sweep of so many steps is of bounded size.
      stepsLeft -= 1 + Packed.nameBytes(key) / 1024;
    } else {
      long before = stepsLeft;
      beneath(key);
      stepsLeft = Math.min(stepsLeft, before - 1);
    }
  }

  private static @Nullable Node node(Context context, Key key) {
    return context.draft.node(key);
  }
}
