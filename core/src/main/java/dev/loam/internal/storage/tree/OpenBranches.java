package dev.loam.internal.storage.tree;

import dev.loam.internal.storage.layer.Names;
import org.jspecify.annotations.Nullable;

/**
 * The numbered branches that a memtable's writer keeps decoded, by their keys. Their totals change
 * in place, and are written to the memtable only once for a batch of commits.
 */
final class OpenBranches {
  private static final int MOST_BRANCHES = 24_000;
  private static final int FIRST_SLOTS = 16;

  /**
   * Counts the savepoints. A branch that was opened before the last one is copied to be changed.
   */
  long savepoint = 1;

  private @Nullable Branch[] branches = new Branch[FIRST_SLOTS];

  /** Part of each branch's hash, never 0, so that a look-up seldom touches another branch. */
  private int[] tags = new int[FIRST_SLOTS];

  private int count;

  boolean isFull() {
    return count >= MOST_BRANCHES;
  }

  @Nullable Branch find(long hash, long parent, byte[] name) {
    Branch branch = branches[slot(hash, parent, name)];
    return branch == null || branch.isRemoved ? null : branch;
  }

  /** Adds a branch, in place of any with the same key. */
  void put(long hash, long parent, Branch branch) {
    branch.hash = hash;
    branch.parent = parent;
    int slot = slot(hash, parent, branch.name);
    branches[slot] = branch;
    if (tags[slot] == 0) {
      tags[slot] = tag(hash);
      if (++count > tags.length / 2) {
        grow();
      }
    }
  }

  void clear() {
    resize(FIRST_SLOTS);
    savepoint++;
  }

  private int slot(long hash, long parent, byte[] name) {
    int mask = tags.length - 1;
    int slot = (int) hash & mask;
    while (tags[slot] != 0 && (tags[slot] != tag(hash) || !hasKey(branches[slot], parent, name))) {
      slot = (slot + 1) & mask;
    }
    return slot;
  }

  private static boolean hasKey(@Nullable Branch branch, long parent, byte[] name) {
    return branch != null
        && branch.parent == parent
        && Names.equal(branch.name, 0, branch.name.length, name, 0, name.length);
  }

  private static int tag(long hash) {
    return (int) (hash >>> 32) | 1;
  }

  private void grow() {
    @Nullable Branch[] old = branches;
    resize(2 * old.length);
    for (Branch branch : old) {
      if (branch != null) {
        put(branch.hash, branch.parent, branch);
      }
    }
  }

  private void resize(int slots) {
    branches = new Branch[slots];
    tags = new int[slots];
    count = 0;
  }
}
