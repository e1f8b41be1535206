package dev.loam.internal.storage.tree;

import static java.util.Objects.requireNonNull;

import dev.loam.Key;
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

  /** Returns the key in the trash that holds just what a key did, if one does. */
  public static @Nullable Key placeInTrash(PastTree tree, Key key) {
    if (!(tree.node(key) instanceof Branch old)
        || old.past == null
        || old.past.source == null
        || old.revision > tree.revision()
        || old.weight() < LEAST_LINKED_WEIGHT
        || key.isRoot()) {
      return null;
    }
    Key place = Trash.keyOf(old.past.source, key);
    return new Draft(tree.past.tree).trail(place)[place.size()] instanceof Branch kept
            && kept.number == old.number
            && kept.expiringBeneath == 0
        ? place
        : null;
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
