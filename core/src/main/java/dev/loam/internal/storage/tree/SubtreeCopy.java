package dev.loam.internal.storage.tree;

import dev.loam.Value;

/**
 * Writes a subtree's records again under new numbers, without building its values. The new nodes
 * are born in the present commit, and have the deadlines of the old.
 */
final class SubtreeCopy {
  private final Rewriter rewriter;
  private final RecordWriter records;

  /** All walks read this one snapshot, so that none has to sort what the copy has added. */
  private final int snapshot;

  SubtreeCopy(Rewriter rewriter) {
    this.rewriter = rewriter;
    this.records = rewriter.records;
    this.snapshot = records.snapshot();
  }

  /**
   * Returns the copy of a node, after storing all that lies beneath it. The caller links it to a
   * parent.
   *
   * @param from the name of the first member to copy; see {@link Member#NO_BYTES} for all
   */
  Node of(Node source, byte[] from, long inheritedEnd) {
    Node copy = rewriter.born(source.copy());
    copy.version = 0;
    if (copy instanceof Branch branch) {
      branch.arrivedRevision = 0;
      if (branch.isPacked() && from.length == 0) {
        PackedMembers.describe(branch);
      } else {
        copyMembers((Branch) source, from, branch, Records.endBeneath(branch, inheritedEnd));
      }
    }
    return copy;
  }

  private void copyMembers(Branch source, byte[] from, Branch copy, long end) {
    boolean isList = source.type == Value.Type.LIST;
    copy.startAfresh(rewriter.takeNumber());
    copy.height = Heights.of(source);
    Member.Cursor members = records.members(snapshot, source, from);
    for (Member member = members.next(); member != null; member = members.next()) {
      if (DueIndex.isMark(member)) {
        // A list's copy has no holes to count.
        if (!isList) {
          records.put(copy.number, member, end);
        }
        continue;
      }
      Member added =
          member instanceof Node node
              ? of(node, Member.NO_BYTES, end)
              : new Member(Items.name(copy.tail++)).holdingThatOf(member);
      if (added instanceof Branch child && !child.isPacked()) {
        records.link(copy, child);
      }
      records.put(copy.number, added, end);
      copy.size++;
      copy.weightBeneath += added.weight();
    }
  }
}
