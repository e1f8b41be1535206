package dev.loam.internal.storage.layer;

import java.util.Arrays;

/** Hashes and compares names. Runs are stored with the hash, so it must never change. */
public final class Names {
  /** Up to this length a plain loop is quicker than the JDK's vectorized comparison. */
  private static final int SHORT_BYTES = 16;

  private static final long MULTIPLIER = 0x9E3779B97F4A7C15L;

  private Names() {}

  public static long hash(long seed, long parent, byte[] name) {
    return hash(seed, parent, name, 0, name.length);
  }

  public static long hash(long seed, long parent, byte[] bytes, int from, int to) {
    long hash = mix(seed ^ parent) + (to - from);
    int at = from;
    for (; to - at >= Long.BYTES; at += Long.BYTES) {
      hash = mix(hash ^ word(bytes, at));
    }
    long rest = 0;
    for (; at < to; at++) {
      rest = rest << 8 | (bytes[at] & 0xFF);
    }
    return mix(mix(hash ^ rest));
  }

  /** Returns the hash under which a run lists the first member of a parent. */
  public static long hashOfFirstMember(long seed, long parent) {
    return mix(mix(~seed ^ parent));
  }

  private static long mix(long value) {
    long product = value * MULTIPLIER;
    return product ^ (product >>> 32);
  }

  /** Returns a name's first eight bytes, filled up with zeros, the first of them highest. */
  static long prefix(byte[] bytes, int from, int to) {
    if (to - from >= Long.BYTES) {
      return word(bytes, from);
    }
    long prefix = 0;
    for (int at = from; at < to; at++) {
      prefix |= (bytes[at] & 0xFFL) << (56 - 8 * (at - from));
    }
    return prefix;
  }

  private static long word(byte[] bytes, int at) {
    return (long) half(bytes, at) << 32 | (half(bytes, at + 4) & 0xFFFFFFFFL);
  }

  private static int half(byte[] bytes, int at) {
    return bytes[at] << 24
        | (bytes[at + 1] & 0xFF) << 16
        | (bytes[at + 2] & 0xFF) << 8
        | (bytes[at + 3] & 0xFF);
  }

  @SuppressWarnings("ReferenceEquality") // It is only a short cut.
  public static boolean equal(byte[] a, byte[] b) {
    return a == b || equal(a, 0, a.length, b, 0, b.length);
  }

  public static boolean equal(byte[] a, int aFrom, int aTo, byte[] b, int bFrom, int bTo) {
    return aTo - aFrom == bTo - bFrom && compare(a, aFrom, aTo, b, bFrom, bTo) == 0;
  }

  public static int compare(byte[] a, int aFrom, int aTo, byte[] b, int bFrom, int bTo) {
    int common = Math.min(aTo - aFrom, bTo - bFrom);
    if (common > SHORT_BYTES) {
      return Arrays.compareUnsigned(a, aFrom, aTo, b, bFrom, bTo);
    }
    for (int i = 0; i < common; i++) {
      if (a[aFrom + i] != b[bFrom + i]) {
        return (a[aFrom + i] & 0xFF) - (b[bFrom + i] & 0xFF);
      }
    }
    return (aTo - aFrom) - (bTo - bFrom);
  }

  /** Returns a number that is not negative as a name. Such names sort as their numbers do. */
  public static byte[] ofNumber(long number) {
    byte[] name = new byte[Long.BYTES];
    for (int i = 0; i < Long.BYTES; i++) {
      name[i] = (byte) (number >>> (56 - 8 * i));
    }
    return name;
  }

  /** Reads what {@link #ofNumber} made. */
  public static long number(byte[] bytes, int at) {
    return word(bytes, at);
  }
}
