package dev.loam.internal.storage.layer;

import java.util.Arrays;

/**
 * Sorts a memtable's entries by their keys. Comparing two entries would fetch both from memory, so
 * it is a radix sort: by the parent, and then ties by seven bytes of the name at a time.
 */
final class EntrySorter {
  private static final int DIGIT_BYTES = 7;
  private static final int PARENT = -DIGIT_BYTES;
  private static final int FEWEST_TO_COUNT = 32;

  /** The entries lie anywhere in memory, so this many are fetched at once. */
  static final int FETCHED_ENTRIES = 32;

  private final Memtable memtable;
  private final LayerRecord record = new LayerRecord();
  private final int[] addresses;
  private final long[] digits;
  private int[] spareAddresses = {};
  private long[] spareDigits = {};
  private int[] starts = {};

  /**
   * Sorts the entries in place by their parents. Each parent's are then sorted when it is asked.
   */
  EntrySorter(Memtable memtable, int[] addresses) {
    this.memtable = memtable;
    this.addresses = addresses;
    this.digits = new long[addresses.length];
    sortByDigit(0, addresses.length, PARENT);
  }

  /** Returns one parent's entries in order, with only one for each key. It uses the array up. */
  static int[] sort(Memtable memtable, int[] addresses) {
    new EntrySorter(memtable, addresses).sortParentAt(0);
    int kept = 0;
    for (int address : addresses) {
      if (address != 0) {
        addresses[kept++] = address;
      }
    }
    return kept == addresses.length ? addresses : Arrays.copyOf(addresses, kept);
  }

  /** Sorts the entries of the parent that starts at an index, and returns where the next starts. */
  int sortParentAt(int from) {
    int to = endOfTie(from, addresses.length);
    if (to - from < FEWEST_TO_COUNT) {
      sortByName(from, to, 0);
    } else {
      sortByTwoDigits(from, to);
    }
    return to;
  }

  /**
   * Sorts one parent's entries by name. They still lie in the order of their addresses, which is
   * the quickest to read, so the digit that settles most ties is read now too.
   */
  private void sortByTwoDigits(int from, int to) {
    int[] unsorted = Arrays.copyOfRange(addresses, from, to);
    long[] secondDigits = new long[unsorted.length];
    for (int i = 0; i < unsorted.length; i++) {
      if (i % FETCHED_ENTRIES == 0) {
        memtable.touch(unsorted, i, Math.min(unsorted.length, i + FETCHED_ENTRIES));
      }
      digits[from + i] = digit(memtable.read(unsorted[i], record), 0);
      secondDigits[i] = isLast(digits[from + i]) ? 0 : digit(record, DIGIT_BYTES);
      addresses[from + i] = i;
    }
    sortDigits(from, to);
    for (int start = from, stop; start < to; start = stop) {
      stop = endOfTie(start, to);
      for (int i = start; i < stop; i++) {
        digits[i] = secondDigits[addresses[i]];
        addresses[i] = unsorted[addresses[i]];
      }
      if (stop - start > 1) {
        sortDigits(start, stop);
        sortTies(start, stop, DIGIT_BYTES);
      }
    }
  }

  /** Returns whether a name ends within a digit. */
  private static boolean isLast(long digit) {
    return (digit & 0xFF) <= DIGIT_BYTES;
  }

  private int endOfTie(int from, int limit) {
    int to = from + 1;
    while (to < limit && digits[to] == digits[from]) {
      to++;
    }
    return to;
  }

  /** Sorts entries whose keys are equal before a place in the name, and zeroes repeated ones. */
  private void sortByName(int from, int to, int depth) {
    sortByDigit(from, to, depth);
    sortTies(from, to, depth);
  }

  private void sortTies(int from, int to, int depth) {
    for (int start = from, stop; start < to; start = stop) {
      stop = endOfTie(start, to);
      if (isLast(digits[start])) {
        Arrays.fill(addresses, start + 1, stop, 0);
      } else if (stop - start > 1) {
        sortByName(start, stop, depth + DIGIT_BYTES);
      }
    }
  }

  private void sortByDigit(int from, int to, int depth) {
    for (int i = from; i < to; i++) {
      if (depth != PARENT && (i - from) % FETCHED_ENTRIES == 0) {
        memtable.touch(addresses, i, Math.min(to, i + FETCHED_ENTRIES));
      }
      digits[i] = digit(memtable.read(addresses[i], record), depth);
    }
    sortDigits(from, to);
  }

  private void sortDigits(int from, int to) {
    if (to - from < FEWEST_TO_COUNT) {
      sortByInsertion(from, to);
    } else {
      sortByCounting(from, to);
    }
  }

  /** Returns some bytes of a name, and then how many there are, or one more if others follow. */
  private static long digit(LayerRecord record, int depth) {
    if (depth == PARENT) {
      return record.parent;
    }
    int from = record.nameAt + depth;
    return (Names.prefix(record.array, from, record.nameEnd) & ~0xFFL)
        | Math.min(record.nameEnd - from, DIGIT_BYTES + 1);
  }

  private void sortByInsertion(int from, int to) {
    for (int i = from + 1; i < to; i++) {
      long digit = digits[i];
      int address = addresses[i];
      int place = i;
      for (; place > from && Long.compareUnsigned(digits[place - 1], digit) > 0; place--) {
        digits[place] = digits[place - 1];
        addresses[place] = addresses[place - 1];
      }
      digits[place] = digit;
      addresses[place] = address;
    }
  }

  private void sortByCounting(int from, int to) {
    int count = to - from;
    if (spareDigits.length < count) {
      spareDigits = new long[count];
      spareAddresses = new int[count];
      starts = new int[257];
    }
    long differing = 0;
    for (int i = from; i < to; i++) {
      differing |= digits[i] ^ digits[from];
    }
    while (differing != 0 && !isSorted(from, to)) {
      int shift = Long.numberOfTrailingZeros(differing);
      sortByByte(from, count, shift);
      differing &= ~(0xFFL << shift);
    }
  }

  /** Sorted loads need no pass at all, and few distinct parents seldom need every one. */
  private boolean isSorted(int from, int to) {
    for (int i = from + 1; i < to; i++) {
      if (Long.compareUnsigned(digits[i - 1], digits[i]) > 0) {
        return false;
      }
    }
    return true;
  }

  private void sortByByte(int from, int count, int shift) {
    System.arraycopy(digits, from, spareDigits, 0, count);
    System.arraycopy(addresses, from, spareAddresses, 0, count);
    Arrays.fill(starts, 0);
    for (int i = 0; i < count; i++) {
      starts[(int) (spareDigits[i] >>> shift & 0xFF) + 1]++;
    }
    for (int value = 1; value < starts.length; value++) {
      starts[value] += starts[value - 1];
    }
    for (int i = 0; i < count; i++) {
      int place = from + starts[(int) (spareDigits[i] >>> shift & 0xFF)]++;
      digits[place] = spareDigits[i];
      addresses[place] = spareAddresses[i];
    }
  }
}
