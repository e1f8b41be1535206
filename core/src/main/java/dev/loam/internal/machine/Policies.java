package dev.loam.internal.machine;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

import dev.loam.Key;
import dev.loam.Lifetime;
import dev.loam.Policy;
import dev.loam.Value;
import dev.loam.internal.storage.tree.Branch;
import dev.loam.internal.storage.tree.Change;
import dev.loam.internal.storage.tree.Deadline;
import dev.loam.internal.storage.tree.Draft;
import dev.loam.internal.storage.tree.Node;
import dev.loam.internal.storage.tree.Tree;
import dev.loam.internal.value.Limits;
import dev.loam.internal.value.Packed;
import dev.loam.internal.value.codec.Decoder;
import dev.loam.internal.value.codec.Encoder;
import org.jspecify.annotations.Nullable;

/** Stores policies, and computes the deadlines that they give. */
public final class Policies {
  private static final String AREA = "policies";
  private static final byte[] AREA_NAME = AREA.getBytes(US_ASCII);

  /** The area of {@link IndexPolicies}, which a store without indexes need not load. */
  static final String INDEX_AREA = "indexes";

  private static final byte[] INDEX_AREA_NAME = INDEX_AREA.getBytes(US_ASCII);

  private Policies() {}

  /** Returns a key's own policy. */
  public static Policy get(Context context, Key key) {
    context.access().checkRead(key);
    LiveNode record = context.inspect(SystemKeys.recordOf(AREA, key));
    Policy lifetimes = record == null ? Policy.NONE : decode(record.bytes());
    return Retention.addTo(IndexPolicies.addTo(lifetimes, context, key), context, key);
  }

  /**
   * Replaces the groups that a policy {@linkplain Policy#sets sets}. Each kind has an area of its
   * own, so that a write decodes only what concerns it.
   */
  public static void set(Context context, Key key, Policy policy) {
    context.access().checkWrite(key);
    if (policy.sets(Policy.Group.HISTORY)) {
      Retention.setPolicy(context, key, policy.history().orElse(null));
    }
    if (policy.sets(Policy.Group.LIFETIME)) {
      setLifetimes(context, key, policy);
    }
    if (policy.sets(Policy.Group.INDEX) || policy.sets(Policy.Group.UNIQUE)) {
      IndexPolicies.set(context, key, policy);
    }
  }

  /** Sets the lifetime's group, and evicts what no longer fits. */
  private static void setLifetimes(Context context, Key key, Policy policy) {
    Key record = SystemKeys.recordOf(AREA, key);
    if (!policy.has(Policy.Group.LIFETIME)) {
      context.edit().delete(record);
      return;
    }
    Encoder out = new Encoder().lifetime(policy.lifetime());
    out.number(Double.doubleToLongBits(policy.jitter()))
        .flag(policy.fade())
        .number(policy.capacity());
    context.edit().put(record, Packed.scalar(Value.Type.BYTES, out.toByteArray()), null);
    Sweep.toCapacity(context, key, policy);
  }

  /**
   * Returns the lifetime policies on the way to a key, from the root's at 0 to its own, each null
   * if there is none. The result is null if there is none at all, which costs next to nothing to
   * find out.
   */
  public static @Nullable Policy @Nullable [] onTheWayTo(Context context, Key key) {
    Draft draft = context.draft;
    Branch place = Packed.isSystem(key) ? null : draft.systemArea(AREA_NAME);
    if (place == null) {
      return null;
    }
    @Nullable Policy[] policies = new Policy[key.size() + 1];
    for (int level = 0; place != null; level++) {
      if (draft.find(place, SystemKeys.RECORD) instanceof Node record) {
        policies[level] = decode(record.bytes());
      }
      place =
          level == key.size()
              ? null
              : branch(draft, place, SystemKeys.mirrored(Packed.name(key, level)));
    }
    return policies;
  }

  static @Nullable Branch indexArea(Draft draft) {
    return draft.systemArea(INDEX_AREA_NAME);
  }

  /**
   * Returns the first level of a change's key at which it makes a node, if that may need indexes,
   * and else -1. A scalar beneath a parent that exists needs no look at the policies.
   */
  static int levelToIndexFrom(Context context, Change change) {
    Key key = change.key();
    if (!change.kind().replaces() || Packed.isSystem(key)) {
      return -1;
    }
    @Nullable Node[] trail = context.draft.trail(key);
    int level = key.size();
    while (level > 0 && trail[level - 1] == null) {
      level--;
    }
    boolean makesBranch =
        level < key.size() || change.kind().isArrival() || !change.value().type().isScalar();
    return makesBranch && mayAskForIndexes(context, change, level) ? level : -1;
  }

  /** Returns false if no policy asks for an index on the nodes that a change makes from a level. */
  private static boolean mayAskForIndexes(Context context, Change change, int firstNewLevel) {
    Branch place = indexArea(context.draft);
    // What is moved may also bring indexes that its new key does not ask for.
    int levels = change.kind() == Change.Kind.MOVE_IN ? 0 : firstNewLevel;
    for (int level = 0; place != null && level < levels; level++) {
      // A name that is not there would be looked for in every layer, and most members have none.
      if (level == levels - 1
          && place.size == 1
          && context.draft.find(place, SystemKeys.RECORD) != null) {
        return false;
      }
      place = branch(context.draft, place, SystemKeys.mirrored(Packed.name(change.key(), level)));
    }
    return place != null;
  }

  /** Returns whether any key has a policy. */
  public static boolean exist(Tree tree) {
    return tree.find(tree.space(true), AREA_NAME) != null;
  }

  /** Returns whether the key, or any key beneath it, has a policy. */
  static boolean existAtOrBeneath(Context context, Key key) {
    return mirror(context, key) != null;
  }

  /** Returns the {@linkplain SystemKeys#mirror place} of the policies at and beneath a key. */
  static @Nullable LiveNode mirror(Context context, Key key) {
    return context.find(SystemKeys.mirror(AREA, key));
  }

  /** Returns the deadline of a node that is written now, or null if it is sticky. */
  static @Nullable Deadline deadline(
      Context context, Key key, @Nullable Lifetime given, @Nullable Policy ofParent) {
    Policy policy = ofParent == null ? Policy.NONE : ofParent;
    Lifetime lifetime = given == null ? policy.lifetime() : given;
    if (lifetime.kind() == Lifetime.Kind.STICKY) {
      return null;
    }
    long span = lifetime.millis();
    if (policy.jitter() > 0) {
      double spread = 2 * SeededRandom.fraction(context.nowMillis() * 31 + key.hashCode()) - 1;
      span += (long) ((double) span * policy.jitter() * spread);
      span = Math.max(1, Math.min(span, Limits.DURATION_MILLIS));
    }
    Deadline.Kind idle = policy.fade() ? Deadline.Kind.FADING : Deadline.Kind.IDLE;
    Deadline.Kind ttl = Packed.isSystem(key) ? Deadline.Kind.HOUSEKEEPING : Deadline.Kind.TTL;
    return new Deadline(
        lifetime.kind() == Lifetime.Kind.IDLE ? idle : ttl, span, context.nowMillis() + span);
  }

  static @Nullable Branch branch(Draft draft, Branch parent, byte[] name) {
    return draft.find(parent, name) instanceof Branch member ? member : null;
  }

  private static Policy decode(byte[] record) {
    Decoder in = Decoder.trusted(record, 0, record.length);
    return new Policy(
        requireNonNull(in.lifetime()),
        Double.longBitsToDouble(in.number()),
        in.flag(),
        in.number());
  }
}
