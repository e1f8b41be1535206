package dev.loam.internal.storage.tree;

import dev.loam.LoamException;
import dev.loam.internal.storage.layer.Layers;

/** Walks a whole tree and checks that each branch's totals and due index agree with its members. */
public final class TreeCheck {
  private final Tree tree;
  private final Layers layers;
  private final String store;
  private long nodes;

  private TreeCheck(Tree tree, String store) {
    this.tree = tree;
    this.layers = tree.layers();
    this.store = store;
  }

  /** Returns the number of users' nodes, or throws if the tree of the named store is unsound. */
  public static long countNodes(Tree tree, String store) {
    TreeCheck check = new TreeCheck(tree, store);
    check.check(Records.ROOT, tree.space(true));
    check.nodes = 0;
    check.check(Records.ROOT, tree.space(false));
    return check.nodes;
  }

  private void check(long parent, Branch branch) {
    // Without its back link, the next merge would drop the branch's members.
    require(
        branch.isPacked() || Orphans.parentOf(layers, branch.number) == parent,
        "a branch has lost its link to its parent");
    long size = 0;
    long weight = 0;
    long expiring = 0;
    long unfiled = 0;
    Member.Cursor cursor = tree.members(branch, Member.NO_BYTES);
    for (Member member = cursor.next(); member != null; member = cursor.next()) {
      if (DueIndex.isMark(member)) {
        unfiled -= Holes.isCount(member) ? 0 : 1;
        continue;
      }
      size++;
      weight += member.weight();
      if (member instanceof Node node) {
        nodes++;
        expiring += node.expiringCount();
        if (node.expiringCount() > 0) {
          unfiled++;
          checkFiling(branch, node);
        }
        require(node.revision <= branch.revision, "a member is newer than its parent");
      }
      if (member instanceof Branch child) {
        require(child.isPacked() || branch.hasNumberedMembers, "a branch is not flagged");
        check(branch.number, child);
      }
    }
    require(size == branch.size && weight == branch.weightBeneath, "a size is wrong");
    require(expiring == branch.expiringBeneath && unfiled == 0, "the count of deadlines is wrong");
    for (Index index : branch.indexes()) {
      require(
          branch.hasNumberedMembers && IndexCheck.isSound(tree, branch, index),
          "the index on " + index.definition.fieldNames() + " disagrees with its members");
    }
  }

  private void checkFiling(Branch parent, Node node) {
    require(
        tree.find(parent, DueIndex.markName(node.dueMillis, node.name)) != null,
        "a deadline is not filed");
    require(
        parent.dueMillis <= node.dueMillis && node.dueMillis <= node.deadlineMillis(),
        "a deadline is filed late");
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
