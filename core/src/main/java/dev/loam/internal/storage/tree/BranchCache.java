package dev.loam.internal.storage.tree;

import dev.loam.internal.storage.layer.Names;
import org.jspecify.annotations.Nullable;

/**
 * The branches that readers of one memtable have passed through, decoded. Threads race on it
 * freely: a branch that is lost is only looked up again.
 */
final class BranchCache {
  private static final int FEWEST_SLOTS = 16;
  private static final int MOST_SLOTS = 1 << 14;

  /** With the slots, this bounds the cache to about 6 MB. */
  private static final int LONGEST_NAME_BYTES = 128;

  /**
   * The final fields publish the branch safely to threads that read the slot without a lock.
   *
   * @param address where its record lies in the memtable, or 0 if it lies beneath
   */
  private record Cached(long hash, int address, long parent, Branch branch) {}

  private @Nullable Cached[] slots = new Cached[FEWEST_SLOTS];
  private int additions;

  @Nullable Branch find(long hash, int address, long parent, byte[] name) {
    @Nullable Cached[] table = slots;
    int slot = (int) hash & (table.length - 1);
    Cached cached = table[slot];
    if (cached != null && cached.hash != hash) {
      cached = table[slot ^ 1];
    }
    if (cached == null
        || cached.hash != hash
        || cached.address != address
        || cached.parent != parent) {
      return null;
    }
    return Names.equal(cached.branch.name, name) ? cached.branch : null;
  }

  /**
   * Has the branch that likely has a hash fetched from memory, and returns a sum of what it read.
   */
  int touch(long hash) {
    @Nullable Cached[] table = slots;
    Cached cached = table[(int) hash & (table.length - 1)];
    return cached == null ? 0 : cached.branch.touch();
  }

  void add(long hash, int address, long parent, Branch branch) {
    if (branch.name.length > LONGEST_NAME_BYTES) {
      return;
    }
    @Nullable Cached[] table = slots;
    int slot = (int) hash & (table.length - 1);
    Cached old = table[slot];
    if (old != null && old.hash != hash) {
      table[slot ^ 1] = old;
      if (table.length < MOST_SLOTS && ++additions > table.length / 8) {
        additions = 0;
        slots = new Cached[Math.min(MOST_SLOTS, 4 * table.length)];
      }
    }
    table[slot] = new Cached(hash, address, parent, branch);
  }
}
