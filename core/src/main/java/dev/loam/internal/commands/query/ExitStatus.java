package dev.loam.internal.commands.query;

import dev.loam.LoamException;

/** The statuses with which the shell's commands exit. */
public final class ExitStatus {
  public static final int DONE = 0;
  public static final int MISSING = 1;
  public static final int BAD_INPUT = 2;
  public static final int CONDITION_FAILED = 3;
  public static final int LOCK_LOST = 120;
  public static final int NOTHING_TO_CLAIM = 121;
  public static final int BUSY = 122;
  public static final int IN_DOUBT = 123;
  public static final int TIMED_OUT = 124;
  public static final int FAILED = 125;

  private ExitStatus() {}

  /** Returns the status that reports a failure. */
  public static int of(LoamException failure) {
    return switch (failure.kind()) {
      case MISSING -> MISSING;
      case INVALID, WRONG_TYPE, LIMIT -> BAD_INPUT;
      case CONDITION_FAILED, CONFLICT, DUPLICATE -> CONDITION_FAILED;
      case LOCK_LOST -> LOCK_LOST;
      case BUSY -> BUSY;
      case OUTCOME_UNKNOWN -> IN_DOUBT;
      case TIMED_OUT -> TIMED_OUT;
      case DENIED, DAMAGED, UNAVAILABLE, INTERNAL -> FAILED;
    };
  }
}
