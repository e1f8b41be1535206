package dev.loam.internal.value;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Searches through bytes, eight at a time. */
public final class ByteScan {
  private static final long LOW_BITS = 0x0101010101010101L;
  private static final long HIGH_BITS = 0x8080808080808080L;

  private ByteScan() {}

  public static boolean isAscii(byte[] bytes) {
    long bits = 0;
    int at = 0;
    if (bytes.length >= 2 * Long.BYTES) {
      for (ByteBuffer words = ByteBuffer.wrap(bytes);
          at <= bytes.length - Long.BYTES;
          at += Long.BYTES) {
        bits |= words.getLong(at);
      }
    }
    for (; at < bytes.length; at++) {
      bits |= bytes[at];
    }
    return (bits & HIGH_BITS) == 0;
  }

  /**
   * Returns the first place in a range with a byte below a bound or one of three others, or else
   * the range's end. All four must be ASCII.
   */
  public static int find(byte[] bytes, int from, int to, int below, char a, char b, char c) {
    int at = from;
    ByteBuffer words = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    for (; at <= to - Long.BYTES; at += Long.BYTES) {
      long word = words.getLong(at);
      long found = below(word, below) | equal(word, a) | equal(word, b) | equal(word, c);
      if (found != 0) {
        return at + Long.numberOfTrailingZeros(found) / Byte.SIZE;
      }
    }
    for (; at < to; at++) {
      int next = bytes[at] & 0xFF;
      if (next < below || next == a || next == b || next == c) {
        break;
      }
    }
    return at;
  }

  /** The lowest bit that is set lies in the first such byte. Higher ones may be wrong. */
  private static long below(long word, int bound) {
    return (word - bound * LOW_BITS) & ~word & HIGH_BITS;
  }

  private static long equal(long word, char wanted) {
    return below(word ^ (wanted * LOW_BITS), 1);
  }
}
