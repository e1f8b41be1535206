package dev.loam.internal.storage.tree;

import java.lang.invoke.VarHandle;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Sorts the names of a branch in an {@link Arena}, when somebody first wants to walk them. */
final class ArenaOrder {
  /** Fewer names are quicker sorted again than remembered. */
  private static final int WIDE_NAMES = 16;

  private static final Sorted NONE = new Sorted(0, new int[0]);

  private final Arena arena;
  private final Map<Integer, Sorted> ofWideBranches = new ConcurrentHashMap<>();

  /** For each branch, its newest name's place in {@link #names}, or 0. */
  private volatile int[] newest = new int[16];

  /** Pairs of a name's first version and the place of the name that its branch got before it. */
  private volatile int[] names = new int[32];

  private int namesEnd = 2;

  /** Keeps the compiler from dropping reads whose results are not used. */
  @SuppressWarnings("UnusedVariable")
  private int sink;

  /** The first versions of a branch's names, up to the one at a place. */
  private record Sorted(int newest, int[] names) {}

  private final class Name implements Comparable<Name> {
    final int address;
    final long prefix;

    Name(int address) {
      this.address = address;
      this.prefix = arena.namePrefix(address);
    }

    @Override
    public int compareTo(Name other) {
      return prefix == other.prefix
          ? arena.compareNames(address, other.address)
          : Long.compare(prefix, other.prefix);
    }
  }

  ArenaOrder(Arena arena) {
    this.arena = arena;
  }

  /** Notes a branch's new name, by its first version. It is for the arena's one writer. */
  void add(int branch, int address) {
    if (branch >= newest.length) {
      newest = Arrays.copyOf(newest, 2 * branch);
    }
    if (namesEnd == names.length) {
      names = Arrays.copyOf(names, 2 * namesEnd);
    }
    names[namesEnd] = address;
    names[namesEnd + 1] = newest[branch];
    VarHandle.releaseFence();
    newest[branch] = namesEnd;
    namesEnd += 2;
  }

  /** Returns the first versions of all names that a branch has had so far, in order. */
  int[] sorted(int branch) {
    int[] heads = newest;
    int last = branch < heads.length ? heads[branch] : 0;
    VarHandle.acquireFence();
    Sorted known = ofWideBranches.getOrDefault(branch, NONE);
    if (last <= known.newest) {
      return known.names;
    }
    int[] all = names;
    int sum = 0;
    // This has all entries fetched from memory at once, which sorting would do one by one.
    for (int at = last; at > known.newest; at = all[at + 1]) {
      sum += arena.byteAt(all[at]) + arena.byteAt(all[at] + 64) + arena.byteAt(all[at] + 128);
    }
    sink = sum;
    List<Name> added = new ArrayList<>();
    for (int at = last; at > known.newest; at = all[at + 1]) {
      added.add(new Name(all[at]));
    }
    added.sort(null);
    int[] sorted = merge(known.names, added);
    if (sorted.length >= WIDE_NAMES) {
      ofWideBranches.put(branch, new Sorted(last, sorted));
    }
    return sorted;
  }

  private int[] merge(int[] old, List<Name> added) {
    int[] all = new int[old.length + added.size()];
    int taken = 0;
    for (int i = 0; i < added.size(); i++) {
      int address = added.get(i).address;
      int low = taken;
      for (int high = old.length; low < high; ) {
        int middle = (low + high) >>> 1;
        if (arena.compareNames(old[middle], address) < 0) {
          low = middle + 1;
        } else {
          high = middle;
        }
      }
      System.arraycopy(old, taken, all, taken + i, low - taken);
      all[low + i] = address;
      taken = low;
    }
    System.arraycopy(old, taken, all, taken + added.size(), old.length - taken);
    return all;
  }
}
