package dev.loam.internal.storage.tree;

import java.time.Duration;

/**
 * Expired data that is gone from the tree and may still be in files.
 *
 * @param fromRevision no layer that ends before this revision holds any of it
 * @param sinceMillis when the oldest of it ended
 */
public record PendingErasure(long fromRevision, long sinceMillis) {
  public static final PendingErasure NONE = new PendingErasure(Long.MAX_VALUE, Node.NEVER);

  /** Erasure starts this long before it must be done, or half-way if that is later. */
  private static final long ERASURE_LEAD_MILLIS = 60_000;

  /** Returns whether it is time to start erasing what ended at the first time. */
  public static boolean isErasureDue(long sinceMillis, long nowMillis, Duration within) {
    long millis = within.toMillis();
    // A time well in the future comes from a clock that was wrong, and must not put erasure off.
    return sinceMillis != Node.NEVER
        && Math.abs(nowMillis - sinceMillis) >= Math.max(millis / 2, millis - ERASURE_LEAD_MILLIS);
  }

  public boolean exist() {
    return sinceMillis != Node.NEVER;
  }

  public PendingErasure plus(PendingErasure other) {
    return new PendingErasure(
        Math.min(fromRevision, other.fromRevision), Math.min(sinceMillis, other.sinceMillis));
  }
}
