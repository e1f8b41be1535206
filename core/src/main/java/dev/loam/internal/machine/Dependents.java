package dev.loam.internal.machine;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

import dev.loam.Key;
import dev.loam.internal.storage.tree.Branch;
import dev.loam.internal.storage.tree.Change;
import dev.loam.internal.storage.tree.Deadline;
import dev.loam.internal.storage.tree.Node;
import dev.loam.internal.value.Packed;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Data that is stored outside a key and yet must expire with it, such as an item that was claimed
 * from a list.
 *
 * <p>A dependent is a system record, or a {@link BoundSibling}. A record has no deadline of its
 * own, since its owner's may be inherited, renewed or changed. It is removed by the commit that
 * expires or evicts its owner, and the owner's erasure covers it too. Deleting or replacing an
 * owner removes the records only if they would otherwise outlive the deadline that it had.
 */
public final class Dependents {
  /** What the names of the records that hold claimed items start with. */
  public static final String CLAIMED_ITEM = "item ";

  private static final String AREA = "dependents";
  private static final byte[] AREA_NAME = AREA.getBytes(US_ASCII);

  private Dependents() {}

  /** Returns the key of a system record that ends with its owner. */
  public static Key recordKey(Key owner, String name) {
    return SystemKeys.recordOf(AREA, owner).child(name);
  }

  /** Returns a record, unless its owner has ended, whether or not that has been swept. */
  public static @Nullable LiveNode find(Context context, Key owner, String name) {
    return deadlineOf(context, owner) <= context.nowMillis()
        ? null
        : context.inspect(recordKey(owner, name));
  }

  /**
   * Updates or removes the dependents at and beneath a change's key, just before the change is
   * applied.
   */
  static void prepareFor(Context context, Change change, List<Change> deadlinesInside) {
    Key key = change.key();
    Node node = existAtOrBeneath(context, AREA_NAME, key) ? context.draft.node(key) : null;
    if (node == null) {
      return;
    }
    Deadline deadline = node.deadline;
    switch (change.kind()) {
      case EXPIRE, EVICT, DELETE, PUT, MOVE_OUT, MOVE_IN, COPY, RESTORE ->
          removeOrReplace(context, change, deadline, deadlinesInside);
      case LIFETIME, SET_DEADLINE -> BoundSibling.follow(context, key, change.deadline());
      case APPEND, PREPEND, SHIFT, POP, REMOVE, SET_ITEM, DELETE_ITEM -> {
        if (deadline != null && deadline.isIdle()) {
          BoundSibling.follow(context, key, deadline.visitedAt(context.nowMillis()));
        }
        ItemNotes.prepareFor(context, change);
      }
      default -> {}
    }
  }

  static boolean existAtOrBeneath(Context context, Key key) {
    return existAtOrBeneath(context, AREA_NAME, key);
  }

  /** Every write asks this, so it builds no key and leaves the draft's last look-up alone. */
  static boolean existAtOrBeneath(Context context, byte[] area, Key key) {
    Branch place = Packed.isSystem(key) ? null : context.draft.systemArea(area);
    for (int level = 0; place != null && level < key.size(); level++) {
      place = Policies.branch(context.draft, place, SystemKeys.mirrored(Packed.name(key, level)));
    }
    return place != null;
  }

  private static void removeOrReplace(
      Context context, Change change, @Nullable Deadline before, List<Change> deadlinesInside) {
    Key key = change.key();
    if (change.kind().isEnding()) {
      if (change.kind() == Change.Kind.EVICT) {
        BoundSibling.evictWith(context, key);
      }
      context.edit().delete(SystemKeys.mirror(AREA, key));
      return;
    }
    context.edit().mayBeLong();
    boolean isPut = change.kind().replaces();
    Deadline after = change.deadline();
    for (Key owner : ownersAtOrBeneath(context, key)) {
      ItemNotes.forgetAll(context, owner);
      long deadlineMillis = deadlineOf(context, owner);
      if (keepsDeadline(owner, deadlineMillis, deadlinesInside)) {
        continue;
      }
      if (isPut && owner.size() == key.size() && continues(before, after)) {
        BoundSibling.follow(context, key, after);
      } else if (deadlineMillis <= context.nowMillis()
          || deadlineMillis < deadlineAfter(context, change)) {
        context.edit().delete(SystemKeys.recordOf(AREA, owner));
      } else {
        BoundSibling.release(context, owner);
      }
    }
  }

  /** Returns whether a conditional write of an ancestor gives the owner its deadline back. */
  private static boolean keepsDeadline(
      Key owner, long deadlineMillis, List<Change> deadlinesInside) {
    for (Change kept : deadlinesInside) {
      if (owner.startsWith(kept.key())
          && requireNonNull(kept.deadline()).deadlineMillis() == deadlineMillis) {
        return true;
      }
    }
    return false;
  }

  /** An edit in place is a put too, whose deadline is the old one, or the old one renewed. */
  static boolean continues(@Nullable Deadline before, @Nullable Deadline after) {
    if (before == null || after == null) {
      return before == null && after == null;
    }
    return before.isIdle()
        ? after.isIdle() && after.spanMillis() == before.spanMillis()
        : !after.isIdle() && after.deadlineMillis() <= before.deadlineMillis();
  }

  /** Returns when all that is later stored at the change's key will have ended, at the latest. */
  private static long deadlineAfter(Context context, Change change) {
    Deadline deadline = change.deadline();
    if (!change.kind().replaces() || change.key().isRoot()) {
      // The ancestor that has the deadline may go with its last member.
      return Node.NEVER;
    }
    long inherited = deadlineOf(context, change.key().parent());
    return deadline == null ? inherited : Math.min(inherited, deadline.deadlineMillis());
  }

  /** Returns the keys that have records. */
  static List<Key> ownersAtOrBeneath(Context context, Key key) {
    List<Key> owners = new ArrayList<>();
    SystemKeys.collectKeys(context, context.find(SystemKeys.mirror(AREA, key)), key, owners);
    return owners;
  }

  /** Returns whether some item of a list is claimed. */
  static boolean hasClaimedItems(Context context, Key list) {
    LiveNode records = context.find(SystemKeys.recordOf(AREA, list));
    LiveNode.Walk walk =
        records == null ? null : records.membersAfter(CLAIMED_ITEM.getBytes(US_ASCII));
    return walk != null
        && walk.next()
        && new String(walk.name(), US_ASCII).startsWith(CLAIMED_ITEM);
  }

  /** Returns the earliest deadline on the way to a key, as far as that way exists. */
  private static long deadlineOf(Context context, Key key) {
    long deadlineMillis = Node.NEVER;
    for (Node step : context.draft.trail(key)) {
      deadlineMillis =
          step == null ? deadlineMillis : Math.min(deadlineMillis, step.deadlineMillis());
    }
    return deadlineMillis;
  }
}
