package dev.loam.internal.commands.steps;

import static java.util.Objects.requireNonNull;

import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.Value;
import org.jspecify.annotations.Nullable;

/** What became of a run's ending. In each case the lease is given up. */
public enum FinishResult {
  RECORDED,
  /** The claimed item has used up its attempts, and is now in the list of failures. */
  BURIED,
  /** Other data has been put at the step's key meanwhile, so nothing was recorded. */
  DISPLACED,
  /** Like {@link #BURIED}, but in {@link StepRequest#expiringFailures}. */
  BURIED_APART,
  /** The claimed item has failed, and is gone because its list has ended meanwhile. */
  ENDED;

  /** Returns whether the item has moved to a list of failures. */
  public boolean isBurial() {
    return this == BURIED || this == BURIED_APART;
  }

  /** Reads what {@link LeaseCommands.Finish} gave, and refuses a run that was not recorded. */
  public static FinishResult from(Key key, @Nullable Value reply) {
    FinishResult aftermath = valueOf(requireNonNull(reply).asString());
    if (aftermath == DISPLACED) {
      throw new LoamException(
          LoamException.Kind.WRONG_TYPE,
          "the run of "
              + key
              + " was not recorded: other data was put at that key meanwhile; give the step a key"
              + " of its own");
    }
    return aftermath;
  }
}
