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

  private final Memtable memtable;
  private final LayerRecord record = new LayerRecord();
  private final int[] addresses;
  private final long[] digits;
  private int[] spareAddresses = {};
  private long[] spareDigits = {};
  private int[] starts = {};

  private EntrySorter(Memtable memtable, int[] addresses) {
    this.memtable = memtable;
    this.addresses = addresses;
    this.digits = new long[addresses.length];
  }

  /** Returns the entries in order, with only one for each key. It uses the array up. */
  static int[] sort(Memtable memtable, int[] addresses) {
    new EntrySorter(memtable, addresses).sort(0, addresses.length, PARENT);
    int kept = 0;
    for (int address : addresses) {
      if (address != 0) {
        addresses[kept++] = address;
      }
    }
    return kept == addresses.length ? addresses : Arrays.copyOf(addresses, kept);
  }

  /** Sorts entries whose keys are equal before a place in the name, and zeroes repeated ones. */
  private void sort(int from, int to, int depth) {
    for (int i = from; i < to; i++) {
      digits[i] = digit(memtable.read(addresses[i], record), depth);
    }
    if (to - from < FEWEST_TO_COUNT) {
      sortByInsertion(from, to);
    } else {
      sortByCounting(from, to);
    }
    for (int start = from, stop; start < to; start = stop) {
      stop = start + 1;
      while (stop < to && digits[stop] == digits[start]) {
        stop++;
      }
      if (depth != PARENT && (digits[start] & 0xFF) <= DIGIT_BYTES) {
        Arrays.fill(addresses, start + 1, stop, 0);
      } else if (stop - start > 1) {
        sort(start, stop, depth + DIGIT_BYTES);
      }
    }
  }

  /** Returns some bytes of a name, and then how many there are, or one more if others follow. */
  private static long digit(LayerRecord record, int depth) {
    if (depth == PARENT) {
      return record.parent;
    }
    int from = record.nameAt + depth;
    int left = record.nameEnd - from;
    long digit = Math.min(left, DIGIT_BYTES + 1);
    for (int i = 0; i < Math.min(left, DIGIT_BYTES); i++) {
      digit |= (record.array[from + i] & 0xFFL) << (56 - 8 * i);
    }
    return digit;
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
    for (int shift = 0; shift < Long.SIZE; shift += 8) {
      if ((differing >>> shift & 0xFF) != 0) {
        sortByByte(from, count, shift);
      }
    }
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
