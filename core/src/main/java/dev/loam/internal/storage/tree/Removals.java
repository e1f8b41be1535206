package dev.loam.internal.storage.tree;

import static java.util.Objects.requireNonNull;

import dev.loam.Key;
import dev.loam.internal.value.Packed;
import org.jspecify.annotations.Nullable;

/**
 * Takes nodes out of a draft, and decides what must be erased after them. What was meant to expire
 * must leave the disk even if something else removed it first.
 *
 * <p>Some data has no deadline of its own and yet must not outlast another's: a branch beneath an
 * expiring one, a due mark, or one of Loam's records, which may quote a user's key or item. It gets
 * an {@link ErasureOrder} too, but that waits for whichever erasure comes next.
 */
final class Removals {
  private final RecordWriter records;

  /** See {@link Tree#erasureSinceMillis}. */
  long erasureSinceMillis;

  Removals(RecordWriter records) {
    this.records = records;
  }

  /** Removes the node at a level of a change's trail. Its ancestors have been opened. */
  void remove(@Nullable Node[] trail, int level, Change change, long nowMillis) {
    boolean isToBeErased = retire(trail, level, change, nowMillis);
    records.putTombstone(parentAt(trail, level), requireNonNull(trail[level]).name, isToBeErased);
  }

  /**
   * Unlinks the node that a move takes away. It may be given a lifetime later, when nobody knows
   * its old key any more, so the versions there are left to whichever erasure comes next.
   */
  void moveOut(@Nullable Node[] trail) {
    int level = trail.length - 1;
    Node node = requireNonNull(trail[level]);
    if (node instanceof Branch branch && !branch.isPacked()) {
      records.close(parentAt(trail, level), branch);
    }
    records.putTombstone(parentAt(trail, level), node.name, node.expiringCount() > 0);
    if (records.mayBeStored(node)) {
      orderVersions(trail, level, node);
    }
  }

  /** Lets go of the node that a put is about to replace. */
  void overwrite(@Nullable Node[] trail, Change put, long nowMillis) {
    retire(trail, trail.length - 1, put, nowMillis);
  }

  void removeMark(Branch parent, byte[] mark) {
    records.putTombstone(parent.number, mark, true);
    if (records.mayBeStored(parent)) {
      records.put(new ErasureOrder(ErasureOrder.Kind.VERSIONS, parent.number, mark));
    }
  }

  /** Cuts a node off, and returns whether it is to be erased. */
  private boolean retire(@Nullable Node[] trail, int level, Change change, long nowMillis) {
    Node node = requireNonNull(trail[level]);
    boolean isSystem = isLoams(change.key());
    boolean isToBeErased =
        hasLifetime(node, change) || (Packed.isSystem(change.key()) && change.kind().isRemoval());
    if (startsErasure(node, requireNonNull(trail[trail.length - 1]), change)) {
      erasureSinceMillis = Math.min(erasureSinceMillis, Math.min(nowMillis, node.deadlineMillis()));
      isToBeErased = true;
    }
    if (node instanceof Branch branch && !branch.isPacked()) {
      records.remove(parentAt(trail, level), branch);
      isToBeErased |= isSystem || inheritsDeadline(trail, level);
    }

    if (isToBeErased && records.mayBeStored(node)) {
      order(trail, level, node);
    }
    return isToBeErased;
  }

  /** The target is the node that the change names, with which an implicit ancestor may go. */
  private static boolean startsErasure(Node node, Node target, Change change) {
    if (isLoams(change.key())) {
      return node.deadline != null && !node.isHousekeeping();
    }
    return (hasLifetime(node, change) && !node.isHousekeeping())
        || (change.kind().isEnding() && !target.isHousekeeping());
  }

  /** What lies in the trash is a user's data still. */
  private static boolean isLoams(Key key) {
    return Packed.isSystem(key) && !Trash.holds(key);
  }

  private static boolean hasLifetime(Node node, Change change) {
    return change.replacesOnlyHousekeeping() ? node.deadline != null : node.expiringCount() > 0;
  }

  private static boolean inheritsDeadline(@Nullable Node[] trail, int level) {
    for (int above = 0; above < level; above++) {
      if (requireNonNull(trail[above]).deadline != null) {
        return true;
      }
    }
    return false;
  }

  private void order(@Nullable Node[] trail, int level, Node node) {
    orderVersions(trail, level, node);
    if (node instanceof Branch branch && !branch.isPacked()) {
      ErasureOrder.Kind kind =
          branch.hasNumberedMembers ? ErasureOrder.Kind.SUBTREE : ErasureOrder.Kind.MEMBERS;
      records.put(new ErasureOrder(kind, branch.number, Member.NO_BYTES));
    }
  }

  private void orderVersions(@Nullable Node[] trail, int level, Node node) {
    records.put(new ErasureOrder(ErasureOrder.Kind.VERSIONS, parentAt(trail, level), node.name));
    for (int above = 0; above < level; above++) {
      Branch ancestor = (Branch) requireNonNull(trail[above]);
      if (ancestor.packedRevision != 0 && ancestor.packedRevision >= node.bornRevision) {
        records.put(
            new ErasureOrder(
                ErasureOrder.Kind.PACKED_VERSIONS, parentAt(trail, above), ancestor.name));
      }
    }
  }

  private static long parentAt(@Nullable Node[] trail, int level) {
    return level == 0 ? Records.ROOT : ((Branch) requireNonNull(trail[level - 1])).number;
  }
}
