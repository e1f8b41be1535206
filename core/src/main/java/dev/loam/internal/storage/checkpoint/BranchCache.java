package dev.loam.internal.storage.checkpoint;

import static java.util.Objects.requireNonNull;

import dev.loam.internal.storage.tree.Branch;
import dev.loam.internal.storage.tree.Member;
import dev.loam.internal.storage.tree.Members;
import dev.loam.internal.storage.tree.Names;
import dev.loam.internal.storage.tree.Prefetch;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Remembers the large branches that look-ups pass through, merged over all runs, so that reaching a
 * key costs one probe for each ancestor however many runs there are. Threads race on it freely: a
 * lost entry is only looked up again.
 */
final class BranchCache implements Members {
  private static final int MAX_BRANCHES = 16_384;
  private static final int MAX_SLOTS = 16_384;

  /** Beneath a lighter branch, a look-up is cheap and there may be millions like it. */
  private static final long MIN_WEIGHT = 1024;

  private final Members members;
  private final BranchCache root;
  private final int slotCount;
  private @Nullable Entry @Nullable [] slots;

  /** In the root: the room that the whole cache has taken, in branches. */
  private int used;

  /** The final field publishes the branch safely to threads that read the slot without a lock. */
  private record Entry(int hash, Branch branch) {}

  BranchCache(Members members) {
    this.members = members;
    this.root = this;
    this.slotCount = 8;
  }

  private BranchCache(Branch branch, BranchCache root) {
    this.members = branch.members;
    this.root = root;
    this.slotCount = (int) Math.min(MAX_SLOTS, Long.highestOneBit(branch.size + 1) * 8);
  }

  @Override
  public @Nullable Member find(byte[] name) {
    @Nullable Entry[] table = slots;
    int hash = table == null ? 0 : (int) Names.hash(0, name);
    for (int way = 0; table != null && way < 2; way++) {
      Entry entry = table[(hash ^ way) & (table.length - 1)];
      if (entry != null && entry.hash == hash && Arrays.equals(entry.branch.name, name)) {
        return entry.branch;
      }
    }
    Member member = members.find(name);
    boolean isWorthIt =
        member instanceof Branch branch && (this == root || branch.weightBeneath >= MIN_WEIGHT);
    return isWorthIt ? remember((Branch) requireNonNull(member)) : member;
  }

  @Override
  public void foresee(byte[] name, Prefetch prefetch) {
    // Where there are large branches, the look-up will most likely end in here.
    if (slots == null) {
      members.foresee(name, prefetch);
    }
  }

  private Branch remember(Branch branch) {
    if (++root.used > MAX_BRANCHES) {
      root.slots = null;
      root.used = 0;
    }
    @Nullable Entry[] table = slots;
    if (table == null) {
      table = new Entry[slotCount];
      slots = table;
      root.used += slotCount / 64;
    }
    Branch cached = branch.with(new BranchCache(branch, root));
    int hash = (int) Names.hash(0, branch.name);
    int slot = hash & (table.length - 1);
    table[table[slot] == null ? slot : slot ^ 1] = new Entry(hash, cached);
    return cached;
  }

  @Override
  public Cursor from(byte[] name) {
    return members.from(name);
  }

  @Override
  public Cursor toCopy() {
    return members.toCopy();
  }
}
