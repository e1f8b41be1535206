package dev.loam.internal.steps;

import dev.loam.internal.commands.steps.Decision;
import dev.loam.internal.commands.steps.Lease;
import dev.loam.internal.commands.steps.QueueCounts;
import dev.loam.internal.value.Limits;

/**
 * How long a claim waits when no item is ready.
 *
 * @param itemMillis how long it waits in any case
 * @param pauseMillis how long it waits while some item pauses after a failure
 */
public record ClaimPatience(long itemMillis, long pauseMillis) {
  /** It waits for items that pause, however long that takes, and for no others. */
  public static final ClaimPatience DEFAULT = new ClaimPatience(0, Limits.DURATION_MILLIS);

  /** What {@link #sleepMillis} returns when the claim is to wait no longer. */
  public static final long OVER = -1;

  /** Returns the patience of a claim that waits so long for an item of any kind. */
  public static ClaimPatience upTo(long millis) {
    return new ClaimPatience(millis, millis);
  }

  boolean isNone() {
    return itemMillis == 0 && pauseMillis == 0;
  }

  /**
   * Returns how long a claim that has found nothing may sleep unless the list changes, or {@link
   * #OVER}.
   *
   * @param backlog counted after the decision, so an item may have become ready
   */
  public long sleepMillis(Decision empty, QueueCounts backlog, long waitedMillis) {
    long millis = Math.max(itemMillis, backlog.paused() > 0 ? pauseMillis : 0) - waitedMillis;
    if (millis <= 0) {
      return OVER;
    } else if (backlog.ready() > 0 || backlog.delayed() > 0) {
      millis = Math.min(millis, backlog.dueInMillis());
    }
    for (Lease held : empty.leases()) {
      millis = Math.min(millis, untilLookAt(held));
    }
    return millis;
  }

  /** The store's clock need not be ours, so the time that is left counts only within bounds. */
  static long untilLookAt(Lease held) {
    long leaseMillis = held.holder().leaseMillis();
    long leftMillis = held.expiresMillis() - System.currentTimeMillis();
    return Math.max(leaseMillis / 16, Math.min(leftMillis, leaseMillis));
  }
}
