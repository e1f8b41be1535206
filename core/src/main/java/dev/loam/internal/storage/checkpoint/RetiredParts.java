package dev.loam.internal.storage.checkpoint;

import java.util.Map;

/**
 * Parts whose files are deleted but still mapped. Java unmaps only on garbage collection, and until
 * then they hold their disk space. A heap that is seldom collected must not let that grow
 * unbounded.
 */
public final class RetiredParts {
  private static final Map<Object, Long> BYTES = new java.util.WeakHashMap<>();

  private RetiredParts() {}

  static synchronized void add(Object mapping, long bytes) {
    BYTES.put(mapping, bytes);
  }

  /** Asks for a collection if such parts hold more than this much. Each part causes at most one. */
  public static void reclaimAbove(long limitBytes) {
    if (forgetIfAbove(limitBytes)) {
      System.gc();
    }
  }

  private static synchronized boolean forgetIfAbove(long limitBytes) {
    long total = 0;
    for (long bytes : BYTES.values()) {
      total += bytes;
    }
    if (total > limitBytes) {
      BYTES.clear();
    }
    return total > limitBytes;
  }
}
