package dev.loam.internal.machine;

import static java.util.Objects.requireNonNull;

import dev.loam.Key;
import dev.loam.Lifetime;
import dev.loam.LoamException;
import dev.loam.Policy;
import dev.loam.Value;
import dev.loam.internal.storage.tree.Change;
import dev.loam.internal.storage.tree.Deadline;
import dev.loam.internal.storage.tree.Node;
import org.jspecify.annotations.Nullable;

/**
 * The edits that set or renew a node's deadline in some other way than a plain put does. Like the
 * {@link Editor}'s, each refuses before it changes anything.
 */
public final class LifetimeEdits {
  private LifetimeEdits() {}

  /** Gives a node another lifetime, counted from now, and returns whether there is such a node. */
  public static boolean setLifetime(Context context, Key key, Lifetime lifetime) {
    context.access().checkWrite(key);
    if (key.isRoot()) {
      throw LoamException.invalid("the root has no lifetime; give a key");
    } else if (!context.exists(key)) {
      return false;
    }
    refuseLifetimeOfItem(context, key);
    @Nullable Policy[] policies = Policies.onTheWayTo(context, key);
    Policy ofParent = policies == null ? null : policies[key.size() - 1];
    context
        .edit()
        .emit(
            Change.ofDeadline(
                Change.Kind.LIFETIME, key, Policies.deadline(context, key, lifetime, ofParent)));
    PolicyEnforcer.keepWithinCapacity(context, key, policies);
    return true;
  }

  /**
   * Gives a node a lifetime, with the jitter and fading of a policy, without counting as a write.
   */
  public static void applyPolicy(
      Context context, Key key, @Nullable Lifetime given, Policy policy) {
    context.access().checkWrite(key);
    if (context.find(key) != null) {
      refuseLifetimeOfItem(context, key);
      context
          .edit()
          .emit(
              Change.ofDeadline(
                  Change.Kind.SET_DEADLINE, key, Policies.deadline(context, key, given, policy)));
      PolicyEnforcer.keepWithinCapacity(context, key);
    }
  }

  private static void refuseLifetimeOfItem(Context context, Key key) {
    ItemEditor items = context.edit().itemEditor(key);
    if (items != null) {
      throw items.noLifetime(key);
    }
  }

  /** Stores a value under a policy found elsewhere. The parents that it creates get no lifetime. */
  public static void putUnder(
      Context context, Key key, Value value, @Nullable Lifetime given, Policy policy) {
    context.edit().admit(key, value);
    context.edit().preparePath(key);
    context
        .edit()
        .emit(
            new Change(
                Change.Kind.PUT, key, value, 0, Policies.deadline(context, key, given, policy)));
    PolicyEnforcer.keepWithinCapacity(context, key);
  }

  /** Stores a system record that holds users' data, and so is erased from disk when it ends. */
  public static void putErasable(Context context, Key systemKey, Value value, long deadlineMillis) {
    context.edit().preparePath(systemKey);
    long span = Math.max(1, deadlineMillis - context.nowMillis());
    context
        .edit()
        .emit(
            new Change(
                Change.Kind.PUT,
                systemKey,
                value,
                0,
                new Deadline(Deadline.Kind.TTL, span, deadlineMillis)));
  }

  /**
   * Keeps a value of Loam's own in the tree for some time, in one change. Its end starts no
   * erasure, and policies give it no other lifetime. If the key exists, only its deadline changes.
   */
  public static void keepHousekeeping(Context context, Key key, Value value, long millis) {
    Deadline deadline =
        new Deadline(Deadline.Kind.HOUSEKEEPING, millis, context.nowMillis() + millis);
    if (context.find(key) == null) {
      context.edit().write(key, value, null, deadline);
    } else {
      context.access().checkWrite(key);
      context.edit().emit(Change.ofDeadline(Change.Kind.SET_DEADLINE, key, deadline));
    }
  }

  /** Like {@link Editor#update}, for an object in which only housekeeping has a deadline. */
  public static void updateOverHousekeeping(Context context, Key key, Value value) {
    context.edit().admit(key, value);
    Deadline deadline = context.edit().visited(requireNonNull(context.find(key)).deadline());
    context
        .edit()
        .emit(new Change(Change.Kind.PUT, key, value, Change.OVER_HOUSEKEEPING, deadline));
  }

  /**
   * Stores a read of an idle node. A read that came in time counts even if it is stored late, as
   * long as the node has not been swept.
   */
  public static void renew(Context context, Key key, long readMillis) {
    context.access().checkRead(key);
    visit(context, key, readMillis);
  }

  static void visit(Context context, Key key, long readMillis) {
    Node node = context.draft.node(key);
    Deadline deadline = node == null ? null : node.deadline;
    if (deadline != null && deadline.isIdle() && readMillis < deadline.deadlineMillis()) {
      long lastVisit = deadline.deadlineMillis() - deadline.spanMillis();
      long visit = Math.min(Math.max(lastVisit, readMillis), context.nowMillis());
      Deadline renewed = context.draft.visit(deadline, visit);
      if (renewed.deadlineMillis() != deadline.deadlineMillis()) {
        context.edit().emit(Change.ofDeadline(Change.Kind.SET_DEADLINE, key, renewed));
      }
    }
  }
}
