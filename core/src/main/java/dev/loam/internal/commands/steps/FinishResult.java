package dev.loam.internal.commands.steps;

import dev.loam.Key;
import dev.loam.LoamException;

/** The result of reporting that a run has ended. In each case the lease is released. */
public enum FinishResult {
  RECORDED,
  /**
   * The claimed item has used up its attempts, and is now in the list of failures, which is the
   * queue's dead-letter list.
   */
  BURIED,
  /** Other data has been put at the step's key meanwhile, so nothing was recorded. */
  DISPLACED,
  /** Like {@link #BURIED}, but in {@link StepRequest#expiringFailures}. */
  BURIED_APART,
  /**
   * The claimed item has failed, and is gone because its list has expired or been removed
   * meanwhile.
   */
  ENDED;

  /** Returns whether the item has moved to a list of failures. */
  public boolean isBurial() {
    return this == BURIED || this == BURIED_APART;
  }

  /**
   * Returns this result, unless the run was not recorded, which the caller must take as a refusal.
   */
  public FinishResult orRefuse(Key key) {
    if (this == DISPLACED) {
      throw new LoamException(
          LoamException.Kind.WRONG_TYPE,
          "the run of "
              + key
              + " was not recorded: other data was put at that key meanwhile; give the step a key"
              + " of its own");
    }
    return this;
  }
}
