package dev.loam.internal.storage.tree;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The members that a draft has changed: a B-tree that is copied on write, so that a savepoint costs
 * nothing. Pages made since the last savepoint are changed in place. Nothing is ever taken out,
 * because a deletion is a tombstone.
 */
final class Page implements Members {
  static final Page EMPTY = new Page(null, new long[0], new Object[0], 0, 0);
  private static final int MAX_SLOTS = 32;

  private final @Nullable Object owner;

  /** 0 if the slots hold members, and else one more than the height of the pages in them. */
  private final int height;

  /** The first bytes of each slot's lowest name, which settle most comparisons without a fetch. */
  private long[] prefixes;

  private Object[] slots;
  private int count;

  private Page(@Nullable Object owner, long[] prefixes, Object[] slots, int count, int height) {
    this.owner = owner;
    this.prefixes = prefixes;
    this.slots = slots;
    this.count = count;
    this.height = height;
  }

  /** Returns a tree of members that are already in order. */
  static Page ofSorted(Object[] members, @Nullable Object owner) {
    Object[] level = members;
    int height = 0;
    for (; level.length > MAX_SLOTS; height++) {
      Object[] pages = new Object[(level.length + MAX_SLOTS - 1) / MAX_SLOTS];
      for (int i = 0; i < pages.length; i++) {
        int end = Math.min(level.length, (i + 1) * MAX_SLOTS);
        pages[i] = of(Arrays.copyOfRange(level, i * MAX_SLOTS, end), height, owner);
      }
      level = pages;
    }
    return level.length == 0 ? EMPTY : of(level, height, owner);
  }

  private static Page of(Object[] slots, int height, @Nullable Object owner) {
    long[] prefixes = new long[slots.length];
    for (int i = 0; i < slots.length; i++) {
      prefixes[i] = prefix(lowestName(slots[i]));
    }
    return new Page(owner, prefixes, slots, slots.length, height);
  }

  @Override
  public @Nullable Member find(byte[] name) {
    long prefix = prefix(name);
    Page page = this;
    while (true) {
      int index = page.search(prefix, name);
      if (page.height == 0 || index == -1) {
        return index >= 0 ? (Member) page.slots[index] : null;
      }
      page = (Page) page.slots[covering(index)];
    }
  }

  /** Returns the tree with this member added or replaced. It is this one if the owner has it. */
  Page with(Member member, Object newOwner) {
    if (count == 0) {
      return of(new Object[] {member}, 0, newOwner);
    }
    Page root = editable(newOwner);
    Page split = root.put(prefix(member.name), member, newOwner);
    return split == null ? root : of(new Object[] {root, split}, height + 1, newOwner);
  }

  private Page editable(Object newOwner) {
    return owner == newOwner ? this : copy(newOwner, 0, count + 1);
  }

  private Page copy(@Nullable Object newOwner, int from, int capacity) {
    return new Page(
        newOwner,
        Arrays.copyOfRange(prefixes, from, from + capacity),
        Arrays.copyOfRange(slots, from, from + capacity),
        count - from,
        height);
  }

  /** Returns the page that had to be split off, if any. */
  private @Nullable Page put(long prefix, Member member, Object newOwner) {
    int index = search(prefix, member.name);
    if (height == 0) {
      if (index < 0) {
        return insert(-index - 1, prefix, member);
      }
      slots[index] = member;
      return null;
    }
    int slot = covering(index);
    Page child = ((Page) slots[slot]).editable(newOwner);
    slots[slot] = child;
    if (index == -1) {
      prefixes[0] = prefix;
    }
    Page split = child.put(prefix, member, newOwner);
    return split == null ? null : insert(slot + 1, split.prefixes[0], split);
  }

  private @Nullable Page insert(int at, long prefix, Object slot) {
    if (count == MAX_SLOTS && at == count) {
      // Names that arrive in order leave full pages behind them.
      return new Page(owner, new long[] {prefix}, new Object[] {slot}, 1, height);
    } else if (count == slots.length) {
      int capacity = Math.min(4 * count, MAX_SLOTS + 1);
      prefixes = Arrays.copyOf(prefixes, capacity);
      slots = Arrays.copyOf(slots, capacity);
    }
    if (at < count) {
      System.arraycopy(prefixes, at, prefixes, at + 1, count - at);
      System.arraycopy(slots, at, slots, at + 1, count - at);
    }
    prefixes[at] = prefix;
    slots[at] = slot;
    if (++count <= MAX_SLOTS) {
      return null;
    }
    Page upperHalf = copy(owner, count / 2, MAX_SLOTS + 1);
    count /= 2;
    return upperHalf;
  }

  /** Searches the slots' lowest names, with a result as {@link Arrays#binarySearch} gives it. */
  private int search(long prefix, byte[] name) {
    // Counting has no branch to mispredict.
    int low = 0;
    for (int i = 0; i < count; i++) {
      low += (int) ((prefixes[i] - prefix) >>> 63);
    }
    int high = low - 1;
    while (high + 1 < count && prefixes[high + 1] == prefix) {
      high++;
    }
    while (low <= high) {
      int middle = (low + high) >>> 1;
      int order = Arrays.compareUnsigned(lowestName(slots[middle]), name);
      if (order == 0) {
        return middle;
      } else if (order < 0) {
        low = middle + 1;
      } else {
        high = middle - 1;
      }
    }
    return -low - 1;
  }

  /** Returns the slot of the page in which a name belongs, given the result of its search. */
  private static int covering(int index) {
    return index >= 0 ? index : Math.max(0, -index - 2);
  }

  private static byte[] lowestName(Object slot) {
    Object first = slot;
    while (first instanceof Page page) {
      first = page.slots[0];
    }
    return ((Member) first).name;
  }

  /** Returns a name's first 63 bits, so that the difference of two prefixes cannot overflow. */
  static long prefix(byte[] bytes, int from, int length) {
    long prefix = 0;
    for (int i = 0; i < Math.min(length, Long.BYTES); i++) {
      prefix |= (bytes[from + i] & 0xFFL) << (56 - 8 * i);
    }
    return prefix >>> 1;
  }

  private static long prefix(byte[] name) {
    return prefix(name, 0, name.length);
  }

  @Override
  public Cursor from(byte[] name) {
    return new Walk(this, name);
  }

  private static final class Walk implements Cursor {
    /** The page and the next slot at each height. */
    private final Page[] pages;

    private final int[] next;

    Walk(Page root, byte[] name) {
      pages = new Page[root.height + 1];
      next = new int[root.height + 1];
      long prefix = prefix(name);
      Page page = root;
      while (page.height > 0) {
        int slot = covering(page.search(prefix, name));
        pages[page.height] = page;
        next[page.height] = slot + 1;
        page = (Page) page.slots[slot];
      }
      int index = page.search(prefix, name);
      pages[0] = page;
      next[0] = index >= 0 ? index : -index - 1;
    }

    @Override
    public @Nullable Member next() {
      int height = 0;
      while (next[height] == pages[height].count) {
        if (++height == pages.length) {
          return null;
        }
      }
      for (; height > 0; height--) {
        pages[height - 1] = (Page) pages[height].slots[next[height]++];
        next[height - 1] = 0;
      }
      return (Member) pages[0].slots[next[0]++];
    }
  }
}
