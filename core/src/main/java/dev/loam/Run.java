package dev.loam;

/** What the work of a {@linkplain Steps step} can know about its run. */
public interface Run {
  /** Returns an id that stays the same until the step succeeds. Use it as an idempotency key. */
  String id();

  /**
   * Returns a fencing token: a number that is higher for each new holder of the lease. A system
   * that refuses a lower number than the highest it has seen is safe from a holder that has lost
   * its lease without noticing.
   */
  long fence();

  /** Returns which attempt this is since the last success, counted from 1. */
  long attempt();

  /** Returns false once the lease has been lost. The thread is then interrupted too. */
  boolean isHeld();
}
