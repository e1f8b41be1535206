package dev.loam.internal.storage.checkpoint;

/**
 * Sorts records into files by how soon they are likely to be erased. Class 0 is sticky, and each of
 * the others reaches 16 times as far as the one before. Erasure mostly rewrites class 1, and moves
 * what it finds in a higher class down as its time nears.
 */
final class ExpiryClass {
  static final int STICKY = 0;
  static final int LAST = 4;

  private static final long FIRST_SPAN_MILLIS = 16 * 60_000;

  /** A smaller run is one file, since rewriting it costs less than syncing a second one. */
  private static final long MIXED_RUN_BYTES = 128 << 10;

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

  /** Returns the highest class that a run of about this size uses. */
  static int highestFor(long runBytes) {
    return runBytes < MIXED_RUN_BYTES ? STICKY : LAST;
  }
}
