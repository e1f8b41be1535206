package dev.loam.internal.storage.tree;

import dev.loam.internal.storage.layer.Names;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The numbered branches that a memtable's writer keeps decoded, by their keys. Their totals change
 * in place, and are written to the memtable only once for a batch of commits.
 */
final class OpenBranches {
  private static final int MOST_BYTES = 5 << 20;
  private static final int BRANCH_BYTES = 220;
  private static final int FIRST_SLOTS = 16;

  /**
   * Counts the savepoints. A branch that was opened before the last one is copied to be changed.
   */
  long savepoint = 1;

  private @Nullable Branch[] branches = new Branch[FIRST_SLOTS];

  /** Part of each branch's hash, never 0, so that a look-up seldom touches another branch. */
  private int[] tags = new int[FIRST_SLOTS];

  private int count;
  private int bytes;

  /** Near the root, most keys pass through the same branches. */
  private final @Nullable Branch[] firstFound = new Branch[Tree.SHARED_LEVELS];

  boolean isFull() {
    return bytes >= MOST_BYTES;
  }

  /**
   * Returns the branch that was first found at a level, if it has this key. It saves the hashing.
   */
  @Nullable Branch findAgain(int level, long parent, byte[] name) {
    Branch branch = level < firstFound.length ? firstFound[level] : null;
    return branch != null && !branch.isStale && hasKey(branch, parent, name) ? branch : null;
  }

  void noteFound(int level, Branch branch) {
    Branch known = level < firstFound.length ? firstFound[level] : branch;
    if (known == null || known.isStale) {
      firstFound[level] = branch;
    }
  }

  @Nullable Branch find(long hash, long parent, byte[] name) {
    Branch branch = branches[slot(hash, parent, name)];
    return branch == null || branch.isStale ? null : branch;
  }

  /** See {@link BranchCache#touch}. */
  int touch(long hash) {
    int slot = (int) hash & (tags.length - 1);
    Branch branch = branches[slot];
    return branch == null ? 0 : branch.touch() + tags[slot];
  }

  /** Adds a branch, in place of any with the same key. */
  void put(long hash, long parent, Branch branch) {
    branch.hash = hash;
    branch.parent = parent;
    int slot = slot(hash, parent, branch.name);
    Branch replaced = branches[slot];
    if (replaced != null) {
      replaced.isStale = true;
    }
    branches[slot] = branch;
    if (tags[slot] == 0) {
      tags[slot] = tag(hash);
      bytes += BRANCH_BYTES + branch.name.length;
      if (++count > tags.length / 2) {
        grow();
      }
    }
  }

  void clear() {
    resize(FIRST_SLOTS);
    Arrays.fill(firstFound, null);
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
    return branch != null && branch.parent == parent && Names.equal(branch.name, name);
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
    bytes = 0;
  }
}
