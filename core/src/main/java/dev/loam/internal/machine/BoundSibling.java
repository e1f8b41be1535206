package dev.loam.internal.machine;

import dev.loam.Key;
import dev.loam.Lifetime;
import dev.loam.Policy;
import dev.loam.Value;
import dev.loam.internal.storage.tree.Change;
import dev.loam.internal.storage.tree.Deadline;
import dev.loam.internal.storage.tree.Node;
import dev.loam.internal.value.Limits;
import dev.loam.internal.value.Packed;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A node that receives data from its sibling, the owner, and so must not outlive it. An example is
 * the list {@code jobs.failed}, which receives items from {@code jobs}. The two share their
 * ancestors' deadlines, and the sibling is given a copy of the owner's own.
 *
 * <p>The bond between them is a record among the owner's {@link Dependents}. It holds a limit: the
 * deadline that the sibling's earlier content had. The sibling's deadline follows the owner's up to
 * that limit, and only until somebody gives the sibling another lifetime.
 */
public final class BoundSibling {
  private static final String BONDS = "siblings";

  private final Context context;
  private final Key owner;
  private final Key key;
  private final boolean hasOwner;
  private final long ownersDeadlineMillis;
  private final @Nullable Long storedLimit;

  /** Whether the sibling holds something that its owner did not give it. */
  private final boolean isForeign;

  private final boolean isNew;
  private final long deadlineMillis;

  /**
   * Records the state of a sibling that is about to be written. Call {@link #bind} after the write.
   */
  public BoundSibling(Context context, Key owner, Key key) {
    this.context = context;
    this.owner = owner;
    this.key = key;
    this.hasOwner = context.inspect(owner) != null;
    this.ownersDeadlineMillis = hasOwner ? ownDeadline(context, owner) : Node.NEVER;
    LiveNode bond = context.inspect(bondKey(owner, key));
    this.storedLimit = bond == null ? null : Long.valueOf(bond.value().asLong());
    LiveNode node = context.inspect(key);
    this.isNew = node == null || node.isEmpty();
    this.deadlineMillis = ownDeadline(context, key);
    this.isForeign =
        !isNew
            && (storedLimit == null
                || deadlineMillis != Math.min(storedLimit, ownersDeadlineMillis));
  }

  /** Returns whether binding the sibling would cut short the life of what it already holds. */
  public boolean outlivesOwner() {
    return isForeign && deadlineMillis > ownersDeadlineMillis;
  }

  /** Makes the sibling end no later than its owner, from now on. */
  public void bind() {
    if (!hasOwner || context.inspect(key) == null) {
      return;
    } else if (isForeign && ownersDeadlineMillis == Node.NEVER) {
      // Giving the owner a lifetime later must not end data that was never its own.
      return;
    } else if (context.inspect(owner) == null) {
      // The write has made room for itself by evicting the owner.
      context.edit().emit(Change.of(Change.Kind.EVICT, key));
      return;
    }
    long limit = limit();
    if (storedLimit == null || storedLimit != limit) {
      context.edit().put(bondKey(owner, key), Value.of(limit), null);
    }
    long wanted = Math.min(limit, ownersDeadlineMillis);
    Deadline deadline = deadlineAt(context, key);
    if (ownersDeadlineMillis != Node.NEVER
        && (deadline == null || deadline.isIdle() || deadline.deadlineMillis() != wanted)) {
      Lifetime rest = new Lifetime(Lifetime.Kind.TTL, spanUntil(context, wanted));
      LifetimeEdits.applyPolicy(context, key, rest, Policy.NONE);
    }
  }

  private long limit() {
    if (isNew) {
      // Beside a sticky owner, a new sibling keeps whatever lifetime a policy has given it.
      return ownersDeadlineMillis == Node.NEVER ? ownDeadline(context, key) : Node.NEVER;
    }
    return isForeign || storedLimit == null ? deadlineMillis : storedLimit;
  }

  private static Key bondKey(Key owner, Key key) {
    return Dependents.recordKey(owner, BONDS).child(key.name(key.size() - 1));
  }

  /** Gives the bound siblings the deadline that their owner is about to get. */
  static void follow(Context context, Key owner, @Nullable Deadline deadline) {
    for (Map.Entry<Key, Long> bond : bondsOf(context, owner).entrySet()) {
      long wanted =
          Math.min(bond.getValue(), deadline == null ? Node.NEVER : deadline.deadlineMillis());
      Deadline old = deadlineAt(context, bond.getKey());
      boolean stopsIdling = deadline != null && old != null && old.isIdle();
      if (stopsIdling) {
        context.edit().put(bondKey(owner, bond.getKey()), Value.of(bond.getValue()), null);
      }
      if (stopsIdling || wanted != ownDeadline(context, bond.getKey())) {
        Deadline copy =
            wanted == Node.NEVER
                ? null
                : new Deadline(Deadline.Kind.TTL, spanUntil(context, wanted), wanted);
        context.edit().emit(Change.ofDeadline(Change.Kind.SET_DEADLINE, bond.getKey(), copy));
      }
    }
  }

  /** Evicts the bound siblings of an owner that is about to be evicted. */
  static void evictWith(Context context, Key owner) {
    for (Key sibling : bondsOf(context, owner).keySet()) {
      context.edit().emit(Change.of(Change.Kind.EVICT, sibling));
    }
  }

  /** Leaves an owner's siblings with the deadlines that they have now. */
  static void release(Context context, Key owner) {
    context.edit().delete(Dependents.recordKey(owner, BONDS));
  }

  /** Returns the siblings that are bound to an owner, each with its limit. */
  private static Map<Key, Long> bondsOf(Context context, Key owner) {
    LiveNode bonds = context.find(Dependents.recordKey(owner, BONDS));
    if (bonds == null) {
      return Map.of();
    }
    Map<Key, Long> found = new LinkedHashMap<>();
    for (LiveNode.Walk walk = bonds.children(); walk.next(); ) {
      Key sibling = Packed.child(owner.parent(), walk.name());
      long limit = walk.member().value().asLong();
      Node node = context.draft.node(sibling);
      Deadline deadline = node == null ? null : node.deadline;
      if (deadline != null
          && deadline.isIdle()
          && limit != Node.NEVER
          && deadlineAt(context, owner) == null) {
        // A policy has made it idle beside a sticky owner, so its limit moves with each use.
        found.put(sibling, deadline.deadlineMillis());
      } else if (node != null
          && node.deadlineMillis() == Math.min(limit, ownDeadline(context, owner))) {
        found.put(sibling, limit);
      }
    }
    return found;
  }

  private static long spanUntil(Context context, long deadlineMillis) {
    return Math.max(1, Math.min(deadlineMillis - context.nowMillis(), Limits.DURATION_MILLIS));
  }

  private static long ownDeadline(Context context, Key key) {
    Deadline deadline = deadlineAt(context, key);
    return deadline == null ? Node.NEVER : deadline.deadlineMillis();
  }

  private static @Nullable Deadline deadlineAt(Context context, Key key) {
    Node node = context.draft.node(key);
    return node == null ? null : node.deadline;
  }
}
