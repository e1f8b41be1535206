package dev.loam.internal.storage.tree;

import dev.loam.internal.storage.layer.Names;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Counts the holes that removals have left among a list's indexes, so that the item at any position
 * is found in a few look-ups. A list without holes has none of these records and reads none.
 *
 * <p>The counts are hidden members of the list, named {@code 0xFF | level:1 | block:8}. A block of
 * level 0 spans 64 indexes and holds a bit for each. A higher one spans 16 blocks of the level
 * below, and holds their number of holes. Only holes between the list's ends are counted, and a
 * block without any has no record.
 */
public final class Holes {
  private static final int LEVELS = 7;
  private static final int LEAF_BITS = 6;
  private static final int FAN_OUT_BITS = 4;

  /** Finds a list's members. */
  interface Finder {
    @Nullable Member find(Branch list, byte[] name);
  }

  private final Finder finder;
  private final Branch list;

  Holes(Finder finder, Branch list) {
    this.finder = finder;
    this.list = list;
  }

  /** Returns the index of the item at a position, which counts from 0 and is below the size. */
  public static long indexAt(Draft draft, Branch list, long position) {
    if (!list.hasHoles() || position == 0) {
      return list.head + position;
    }
    return position == list.size - 1
        ? list.tail - 1
        : new Holes(finderOf(draft), list).select(position);
  }

  /** Returns the position of the item with an index. */
  public static long positionOf(Draft draft, Branch list, long index) {
    if (!list.hasHoles() || index == list.head) {
      return index - list.head;
    }
    return index == list.tail - 1 ? list.size - 1 : new Holes(finderOf(draft), list).rank(index);
  }

  private static Finder finderOf(Draft draft) {
    return new Finder() {
      @Override
      public @Nullable Member find(Branch list, byte[] name) {
        return draft.find(list, name);
      }
    };
  }

  /** Tells a count from a due mark, which has no content. */
  static boolean isCount(Member member) {
    return DueIndex.isMark(member) && member.length() > 0;
  }

  long select(long position) {
    long index = list.head;
    long left = position;
    for (int level = LEVELS - 1; level >= 0 && !list.hasUncountedHoles; level--) {
      for (long items; left >= (items = itemsInRestOfBlock(level, index)); left -= items) {
        index = endOfBlock(level, index);
      }
    }
    long bits = read(0, index);
    while ((list.hasUncountedHoles ? isHole(index) : (bits >>> index & 1) != 0) || left-- > 0) {
      index++;
    }
    return index;
  }

  private long rank(long wanted) {
    long index = list.head;
    long position = 0;
    for (int level = LEVELS - 1; level >= 0 && !list.hasUncountedHoles; level--) {
      for (; endOfBlock(level, index) <= wanted; index = endOfBlock(level, index)) {
        position += itemsInRestOfBlock(level, index);
      }
    }
    for (long bits = read(0, index); index < wanted; index++) {
      position += (list.hasUncountedHoles ? isHole(index) : (bits >>> index & 1) != 0) ? 0 : 1;
    }
    return position;
  }

  /** The index is the list's head or the block's start, so no hole of the block lies before it. */
  private long itemsInRestOfBlock(int level, long index) {
    long stored = read(level, index);
    return endOfBlock(level, index) - index - (level == 0 ? Long.bitCount(stored) : stored);
  }

  boolean isHole(long index) {
    return finder.find(list, Items.name(index)) == null;
  }

  /** Counts the indexes from one up to another as holes (a sign of 1), or no longer (-1). */
  void adjust(RecordWriter records, long from, long to, int sign) {
    for (int level = 0; level < LEVELS; level++) {
      for (long index = from; index < to; index = endOfBlock(level, index)) {
        long count = Math.min(to, endOfBlock(level, index)) - index;
        long old = read(level, index);
        long now = level == 0 ? old ^ (-1L >>> -count << index) : old + sign * count;
        if (now == 0) {
          records.putTombstone(list.number, name(level, index), false);
        } else {
          Member member = new Member(name(level, index)).holding(Names.ofNumber(now), 0, 8);
          records.put(list.number, member, Records.endBeneath(list, list.inheritedEndMillis));
        }
      }
    }
  }

  private long read(int level, long index) {
    Member count = finder.find(list, name(level, index));
    return count == null ? 0 : Names.number(count.bytes(), 0);
  }

  private static long endOfBlock(int level, long index) {
    return ((index >>> shift(level)) + 1) << shift(level);
  }

  private static int shift(int level) {
    return LEAF_BITS + level * FAN_OUT_BITS;
  }

  private static byte[] name(int level, long index) {
    ByteBuffer name = ByteBuffer.allocate(2 + Long.BYTES).put((byte) 0xFF).put((byte) level);
    return name.putLong(index >>> shift(level)).array();
  }
}
