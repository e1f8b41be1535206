package dev.loam.internal.machine;

import static java.util.Objects.requireNonNull;

import dev.loam.Key;
import dev.loam.Policy;
import dev.loam.Value;
import dev.loam.internal.storage.tree.Change;
import dev.loam.internal.storage.tree.Deadline;
import dev.loam.internal.storage.tree.Node;
import dev.loam.internal.value.Limits;
import dev.loam.internal.value.Packed;
import dev.loam.internal.value.codec.Encoder;
import org.jspecify.annotations.Nullable;

/** Applies the lifetime policies to what an edit has stored: gives it deadlines, and evicts. */
final class PolicyEnforcer {
  private PolicyEnforcer() {}

  /** Follows a put, which has created the parents of its key from a level on. */
  static void afterPut(
      Context context, Key key, Value value, int firstNewLevel, @Nullable Policy[] policies) {
    for (int level = firstNewLevel; level < key.size(); level++) {
      giveDeadline(context, key.prefix(level), policies[level - 1]);
    }
    applyInsideValue(context, key, value);
    keepWithinCapacity(context, key, policies);
  }

  /**
   * Each member that a policy gives a deadline to is a change of its own, with the whole key in it.
   */
  static void holdDeadlinesInside(Context context, Key key, Value value) {
    if (value.type() != Value.Type.OBJECT
        || Packed.isSystem(key)
        || !Policies.existAtOrBeneath(context, key)) {
      return;
    }
    Value[] members = Packed.children(value);
    long keyBytes = new Encoder().key(key).size();
    context.holdBytes(members.length * (Limits.HEAP_BYTES_PER_VALUE + 3 * keyBytes));
    for (int i = 0; i < members.length; i++) {
      holdDeadlinesInside(context, Packed.child(key, Packed.name(value, i)), members[i]);
    }
  }

  /** The members of an object that was just put are new members too. */
  private static void applyInsideValue(Context context, Key key, Value value) {
    if (value.type() != Value.Type.OBJECT || !Policies.existAtOrBeneath(context, key)) {
      return;
    }
    Policy policy = requireNonNull(Policies.onTheWayTo(context, key))[key.size()];
    Value[] members = Packed.children(value);
    for (int i = 0; i < members.length; i++) {
      Key member = Packed.child(key, Packed.name(value, i));
      giveDeadline(context, member, policy);
      applyInsideValue(context, member, members[i]);
    }
    if (policy != null) {
      Sweep.toCapacity(context, key, policy);
    }
  }

  private static void giveDeadline(Context context, Key key, @Nullable Policy ofParent) {
    Deadline deadline = Policies.deadline(context, key, null, ofParent);
    if (deadline != null) {
      context.edit().emit(Change.ofDeadline(Change.Kind.SET_DEADLINE, key, deadline));
    }
  }

  /** Evicts from each of a key's ancestors what no longer fits its capacity. */
  static void keepWithinCapacity(Context context, Key key) {
    keepWithinCapacity(context, key, Policies.onTheWayTo(context, key));
  }

  static void keepWithinCapacity(Context context, Key key, @Nullable Policy @Nullable [] policies) {
    for (int level = key.size() - 1; policies != null && level >= 0; level--) {
      Policy policy = policies[level];
      if (policy != null) {
        Sweep.toCapacity(context, key.prefix(level), policy);
      }
    }
  }

  /** What arrives is new to the policies at the target, but keeps any deadline that it has. */
  static void afterArrival(Context context, Key to, int firstNewLevel) {
    @Nullable Policy[] policies = Policies.onTheWayTo(context, to);
    if (policies == null) {
      return;
    }
    for (int level = Math.min(firstNewLevel, to.size()); level <= to.size(); level++) {
      giveDeadlineIfNone(context, to.prefix(level), policies[level - 1]);
    }
    applyInsideArrival(context, to);
    keepWithinCapacity(context, to, policies);
  }

  private static void applyInsideArrival(Context context, Key key) {
    LiveNode node = Policies.existAtOrBeneath(context, key) ? context.find(key) : null;
    if (node == null || node.type() != Value.Type.OBJECT) {
      return;
    }
    Policy policy = requireNonNull(Policies.onTheWayTo(context, key))[key.size()];
    if (policy != null && policy.lifetime().millis() > 0) {
      for (byte[] name : node.names()) {
        giveDeadlineIfNone(context, Packed.child(key, name), policy);
      }
    }
    for (byte[] mirrored : requireNonNull(Policies.mirror(context, key)).names()) {
      byte[] name = SystemKeys.unmirrored(mirrored);
      if (name != null) {
        applyInsideArrival(context, Packed.child(key, name));
      }
    }
    if (policy != null) {
      Sweep.toCapacity(context, key, policy);
    }
  }

  private static void giveDeadlineIfNone(Context context, Key key, @Nullable Policy ofParent) {
    Node node = context.draft.node(key);
    if (node != null && node.deadline == null) {
      giveDeadline(context, key, ofParent);
    }
  }
}
