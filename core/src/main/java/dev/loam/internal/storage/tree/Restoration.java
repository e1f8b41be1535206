package dev.loam.internal.storage.tree;

import static java.util.Objects.requireNonNull;

import dev.loam.Key;
import dev.loam.Value;
import dev.loam.internal.storage.history.Moment;
import org.jspecify.annotations.Nullable;

/**
 * Brings a subtree of the past back, for a {@link Change.Kind#RESTORE}. One that lies unchanged in
 * the {@link Trash} is linked again, whatever its size. Any other is copied record by record.
 */
public final class Restoration {
  /** Nodes of a cluster may differ in how they store a small branch, but never a larger one. */
  private static final long LEAST_LINKED_WEIGHT = 64 << 10;

  private final Rewriter rewriter;
  private final RecordWriter records;
  private final PastTree tree;

  Restoration(Rewriter rewriter, PastTree tree) {
    this.rewriter = rewriter;
    this.records = rewriter.records;
    this.tree = tree;
  }

  /**
   * Returns a revision as of which the large subtree that a key had can be linked again, or -1. It
   * is the tree's own if the trash has just that. For an object it may be a later one.
   */
  public static long revisionInTrash(PastTree tree, Key key) {
    if (placeInTrash(tree, key) != null) {
      return tree.revision();
    }
    if (tree.node(key) instanceof Branch old
        && old.type == Value.Type.OBJECT
        && old.weight() >= LEAST_LINKED_WEIGHT) {
      for (Moment removal : Trash.removalsAfter(tree.past.tree, tree.revision())) {
        long before = removal.revision() - 1;
        if (holds(tree, Trash.keyOf(removal, key), old)) {
          return placeInTrash(tree.past.at(before), key) == null ? -1 : before;
        }
      }
    }
    return -1;
  }

  /** Returns the key in the trash that holds just what a key did, if one does. */
  static @Nullable Key placeInTrash(PastTree tree, Key key) {
    if (!(tree.node(key) instanceof Branch old)
        || old.past == null
        || old.past.source == null
        || old.revision > tree.revision()
        || old.weight() < LEAST_LINKED_WEIGHT
        || key.isRoot()) {
      return null;
    }
    Key place = Trash.keyOf(old.past.source, key);
    return holds(tree, place, old) ? place : null;
  }

  private static boolean holds(PastTree tree, Key place, Branch old) {
    return new Draft(tree.past.tree).trail(place)[place.size()] instanceof Branch kept
        && kept.number == old.number;
  }

  /** Returns the copy of a node, after storing all that lies beneath it. The caller links it. */
  Node copy(Node source, long inheritedEnd) {
    Node copy = rewriter.born(source.copy());
    copy.version = 0;
    copy.dueMillis = copy.deadlineMillis();
    if (copy instanceof Branch branch) {
      branch.arrivedRevision = 0;
      if (branch.isPacked() && ((Branch) source).past == null) {
        PackedMembers.describe(branch);
      } else {
        copyMembers((Branch) source, branch, Records.endBeneath(branch, inheritedEnd));
      }
    }
    return copy;
  }

  private void copyMembers(Branch source, Branch copy, long end) {
    copy.startAfresh(rewriter.takeNumber());
    copy.expiringBeneath = 0;
    Member.Cursor members = tree.members(source, Member.NO_BYTES);
    for (Member next = members.next(); PastTree.isReal(next); next = members.next()) {
      Member member =
          next instanceof Node node
              ? copy(node, end)
              : new Member(Items.name(copy.tail++)).holdingThatOf(requireNonNull(next));
      if (!(member instanceof Branch child && child.implicit && child.size == 0)) {
        add(copy, member, end);
      }
    }
  }

  private void add(Branch parent, Member member, long end) {
    if (member instanceof Branch child && !child.isPacked()) {
      records.link(parent, child);
    }
    if (member instanceof Node node && node.expiringCount() > 0) {
      records.put(parent.number, new Member(DueIndex.markName(node.dueMillis, node.name)), end);
      parent.dueMillis = Math.min(parent.dueMillis, node.dueMillis);
      parent.expiringBeneath += node.expiringCount();
    }
    records.put(parent.number, member, end);
    parent.size++;
    parent.weightBeneath += member.weight();
    parent.height = Math.max(parent.height, 1 + Heights.of(member));
  }
}
