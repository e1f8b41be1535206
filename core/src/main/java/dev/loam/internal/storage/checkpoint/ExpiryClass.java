package dev.loam.internal.storage.checkpoint;

import dev.loam.internal.storage.history.HistoryRecords;

/**
 * Sorts records into files by how soon they are likely to be erased. Class 0 is sticky, and each of
 * the others reaches 16 times as far as the one before. Erasure mostly rewrites class 1, and moves
 * what it finds in a higher class down as its time nears.
 */
final class ExpiryClass {
  static final int STICKY = 0;
  static final int LAST = 4;

  /** These two lie beyond the classes of expiry, and are sticky: see {@link HistoryParts}. */
  static final int CHUNKS = LAST + 1;

  static final int CONTENTS = CHUNKS + 1;
  static final int COUNT = CONTENTS + 1;

  private static final long FIRST_SPAN_MILLIS = 16 * 60_000;

  /** A run this many times smaller than a part is one file, which is cheap enough to rewrite. */
  private static final long MIXED_RUN_RATIO = 128;

  private ExpiryClass() {}

  static int of(long likelyEndMillis, long nowMillis) {
    if (likelyEndMillis == Long.MAX_VALUE) {
      return STICKY;
    }
    int expiryClass = 1;
    for (long span = FIRST_SPAN_MILLIS; expiryClass < LAST; span *= 16, expiryClass++) {
      if (likelyEndMillis - nowMillis <= span) {
        break;
      }
    }
    return expiryClass;
  }

  /** Returns the class that keeps a parent's sticky records apart, or else {@link #STICKY}. */
  static int apartFor(long parent) {
    if (parent == HistoryRecords.CHUNKS) {
      return CHUNKS;
    }
    return parent == HistoryRecords.CONTENTS ? CONTENTS : STICKY;
  }

  /** Returns whether a class is that of some {@link HistoryParts}. */
  static boolean isHistory(int expiryClass) {
    return expiryClass > LAST;
  }

  /** Returns the highest class that a run of about this size uses. */
  static int highestFor(long runBytes, long partBytes) {
    return runBytes < partBytes / MIXED_RUN_RATIO ? STICKY : LAST;
  }
}
