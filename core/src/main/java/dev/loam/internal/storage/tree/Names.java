package dev.loam.internal.storage.tree;

/** The hash of a member's name. Runs are stored with it, so it must never change. */
public final class Names {
  private Names() {}

  public static long hash(long seed, byte[] name) {
    return hash(seed, name, 0, name.length);
  }

  static long hash(long seed, byte[] bytes, int from, int to) {
    long hash = seed;
    for (int i = from; i < to; i++) {
      hash = (hash ^ (bytes[i] & 0xFF)) * 0x100000001B3L;
    }
    hash = (hash ^ (hash >>> 32)) * 0x9E3779B97F4A7C15L;
    return hash ^ (hash >>> 29);
  }
}
