package dev.loam.internal.value.fields;

import dev.loam.internal.value.codec.Encoder;
import java.util.Arrays;

/**
 * Turns scalars into keys whose unsigned bytes sort as a find does: numbers and text that is a JSON
 * number by value, then other text by code point, and last whatever has no scalar. No key is the
 * start of another, so keys can follow each other and a name. Indexes store them, so they must
 * never change.
 *
 * <pre>
 * negative  0x10 | exponent | digits | 0x00, with all but the first byte inverted
 * zero      0x11
 * positive  0x12 | exponent | digits | 0x00
 * text      0x20 | UTF-8, with 0x00 and 0x01 each led by 0x01 and raised by one | 0x00
 * none      0x30
 * exponent  0x80 + e, if that is within 100; else 0x01 or 0xFE | e + 2^62 in 9 bytes of 7 bits, + 1
 * </pre>
 *
 * A number is 0.digits times ten to the exponent, and its digits neither start nor end with a zero.
 */
public final class SortKeys {
  /** No number's key is less than this byte. */
  public static final byte NUMBERS = 0x10;

  /** The first byte of a text's key. */
  public static final byte TEXT = 0x20;

  /** The whole key of a field that is missing or holds no scalar. */
  public static final byte NONE = 0x30;

  /** An {@linkplain #abridge abridged} key keeps so many bytes, and then has a hash. */
  public static final int KEPT_BYTES = 128;

  private static final int HASH_BYTES = 8;
  private static final byte NEGATIVE = NUMBERS;
  private static final byte ZERO = 0x11;
  private static final byte POSITIVE = 0x12;
  private static final int SMALL_EXPONENT = 100;

  /** Larger exponents count as this one. */
  private static final long LARGEST_EXPONENT = 100_000_000_000_000_000L;

  private SortKeys() {}

  /** Writes the key of a scalar, given the text that it prints as. */
  public static void write(byte[] text, int from, int to, Encoder out) {
    if (writeNumber(text, from, to, out)) {
      return;
    }
    out.u8(TEXT);
    int plain = from;
    for (int at = from; at < to; at++) {
      if ((text[at] & 0xFE) == 0) {
        out.raw(text, plain, at - plain).u8(1).u8(text[at] + 1);
        plain = at + 1;
      }
    }
    out.raw(text, plain, to - plain).u8(0);
  }

  public static byte[] of(byte[] text) {
    Encoder out = new Encoder(text.length + 16);
    write(text, 0, text.length, out);
    return out.toByteArray();
  }

  /** Returns false, having written nothing, unless the text is a JSON number. */
  private static boolean writeNumber(byte[] text, int from, int to, Encoder out) {
    int start = from < to && text[from] == '-' ? from + 1 : from;
    int point = endOfDigits(text, start, to);
    if (point == start || (text[start] == '0' && point > start + 1)) {
      return false;
    }
    int end = point < to && text[point] == '.' ? endOfDigits(text, point + 1, to) : point;
    long exponent = end == to ? 0 : exponentOf(text, end, to);
    if (end == point + 1 || exponent == Long.MIN_VALUE) {
      return false;
    }
    int first = start;
    while (first < end && text[first] <= '0') {
      first++;
    }
    if (first == end) {
      out.u8(ZERO);
      return true;
    }
    while (text[end - 1] <= '0') {
      end--;
    }
    int inversion = start > from ? 0xFF : 0;
    out.u8(start > from ? NEGATIVE : POSITIVE);
    writeExponent(exponent + point - first + (first > point ? 1 : 0), inversion, out);
    for (int at = first; at < end; at++) {
      if (at != point) {
        out.u8(text[at] ^ inversion);
      }
    }
    out.u8(inversion);
    return true;
  }

  private static int endOfDigits(byte[] text, int from, int to) {
    int at = from;
    while (at < to && text[at] >= '0' && text[at] <= '9') {
      at++;
    }
    return at;
  }

  /** Reads a text such as {@code e-7}, and returns {@link Long#MIN_VALUE} for any other. */
  private static long exponentOf(byte[] text, int from, int to) {
    boolean hasSign = from + 1 < to && (text[from + 1] == '-' || text[from + 1] == '+');
    int start = from + (hasSign ? 2 : 1);
    if ((text[from] | 0x20) != 'e' || start >= to || endOfDigits(text, start, to) != to) {
      return Long.MIN_VALUE;
    }
    long exponent = 0;
    for (int at = start; at < to; at++) {
      exponent = Math.min(LARGEST_EXPONENT, 10 * exponent + text[at] - '0');
    }
    return text[from + 1] == '-' ? -exponent : exponent;
  }

  private static void writeExponent(long exponent, int inversion, Encoder out) {
    if (Math.abs(exponent) <= SMALL_EXPONENT) {
      out.u8((0x80 + (int) exponent) ^ inversion);
      return;
    }
    out.u8((exponent < 0 ? 0x01 : 0xFE) ^ inversion);
    for (int shift = 56; shift >= 0; shift -= 7) {
      out.u8((1 + (int) ((exponent + (1L << 62)) >>> shift & 0x7F)) ^ inversion);
    }
  }

  /** Returns whether a key that starts with this byte is a number's. */
  public static boolean isNumber(byte first) {
    return first < TEXT;
  }

  /** Returns where the key ends that starts at a place, or the array's end if it is cut short. */
  public static int end(byte[] bytes, int from) {
    if (bytes[from] == ZERO || bytes[from] == NONE) {
      return from + 1;
    }
    byte last = bytes[from] == NEGATIVE ? (byte) 0xFF : 0;
    int at = from + 1;
    while (at < bytes.length && bytes[at] != last) {
      at++;
    }
    return Math.min(at + 1, bytes.length);
  }

  /**
   * Shortens the last key in an encoder, if it is long, to its start and a hash. Abridged keys that
   * start alike are in no order among themselves, but in the right one to all others.
   */
  public static void abridge(Encoder keys, int start) {
    if (keys.size() - start <= KEPT_BYTES) {
      return;
    }
    long hash = 0xCBF29CE484222325L;
    for (int at = start + KEPT_BYTES; at < keys.size(); at++) {
      hash = (hash ^ (keys.array()[at] & 0xFF)) * 0x100000001B3L;
    }
    keys.truncate(start + KEPT_BYTES);
    // Without the highest bits, 0xFF follows all that starts with the kept bytes.
    keys.fixed(hash & 0x7F7F7F7F7F7F7F7FL, HASH_BYTES);
  }

  /** Returns a key as {@link #abridge(Encoder, int)} leaves it. */
  public static byte[] abridged(byte[] key) {
    Encoder out = new Encoder(key.length).raw(key, 0, key.length);
    abridge(out, 0);
    return out.toByteArray();
  }

  /** Returns whether some bytes have the outline of one key that may have been abridged. */
  public static boolean isAbridgedKey(byte[] bytes) {
    byte first = bytes.length == 0 ? 0 : bytes[0];
    boolean isKind = first == TEXT || first == NONE || (first >= NEGATIVE && first <= POSITIVE);
    // One more byte shows where a key that is cut short would go on.
    byte[] extended = Arrays.copyOf(bytes, bytes.length + 1);
    return isKind && endOfAbridged(extended, 0) == bytes.length;
  }

  /** Like {@link #end}, for a key that may have been abridged. */
  public static int endOfAbridged(byte[] bytes, int from) {
    int end = end(bytes, from);
    return end - from <= KEPT_BYTES ? end : from + KEPT_BYTES + HASH_BYTES;
  }
}
