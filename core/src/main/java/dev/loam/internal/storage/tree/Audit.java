package dev.loam.internal.storage.tree;

import dev.loam.LoamException;

/** Walks a whole tree and checks that each branch's totals and due index agree with its members. */
public final class Audit {
  private final String store;
  private long nodes;

  private Audit(String store) {
    this.store = store;
  }

  /** Returns the number of users' nodes, or throws if the tree of the named store is unsound. */
  public static long countNodes(Tree tree, String store) {
    Audit audit = new Audit(store);
    if (tree.spaces().find(Tree.SYSTEM_SPACE) instanceof Branch system) {
      audit.check(system);
    }
    audit.nodes = 0;
    if (tree.spaces().find(Tree.USER_SPACE) instanceof Branch root) {
      audit.check(root);
    }
    return audit.nodes;
  }

  private void check(Branch branch) {
    long size = 0;
    long weight = 0;
    long expiring = 0;
    long unfiled = 0;
    Members.Cursor cursor = branch.members.from(Member.NO_BYTES);
    for (Member member = cursor.next(); member != null; member = cursor.next()) {
      if (member.isTombstone()) {
        continue;
      } else if (DueIndex.isMark(member)) {
        unfiled--;
        continue;
      }
      size++;
      weight += member.weight();
      if (member instanceof Node node) {
        nodes++;
        expiring += node.expiringCount();
        if (node.expiringCount() > 0) {
          unfiled++;
          Member mark = branch.members.find(DueIndex.markName(node.dueMillis, node.name));
          require(mark != null && !mark.isTombstone(), "a deadline is not filed");
          require(
              branch.dueMillis <= node.dueMillis && node.dueMillis <= node.deadlineMillis(),
              "a deadline is filed late");
        }
        require(node.revision <= branch.revision, "a member is newer than its parent");
      }
      if (member instanceof Branch child) {
        check(child);
      }
    }
    require(size == branch.size && weight == branch.weightBeneath, "a size is wrong");
    require(expiring == branch.expiringBeneath && unfiled == 0, "the count of deadlines is wrong");
  }

  private void require(boolean holds, String problem) {
    if (!holds) {
      throw new LoamException(
          LoamException.Kind.DAMAGED,
          "the store is damaged: in "
              + store
              + " "
              + problem
              + "; export it and import it into a new store");
    }
  }
}
