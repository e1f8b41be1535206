package dev.loam.internal.machine;

/**
 * How long something is held without being renewed, by the store's clock. Steps, webhook deliveries
 * and the reservations of transactions all hold what they have for such a term.
 */
public record LeaseTerm(long renewedMillis, long lengthMillis) {
  public long expiresMillis() {
    return renewedMillis + lengthMillis;
  }

  /**
   * Returns whether the term holds others up. One that starts more than its length from now was
   * renewed before the clock was set back, and does not.
   */
  public boolean isLive(long nowMillis) {
    return nowMillis < expiresMillis() && renewedMillis - nowMillis <= lengthMillis;
  }
}
