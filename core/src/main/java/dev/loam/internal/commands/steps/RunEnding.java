package dev.loam.internal.commands.steps;

import dev.loam.internal.value.codec.Coded;

/** How a run ended. */
public enum RunEnding implements Coded {
  DONE(0, "done"),
  /** The work itself reported a failure. */
  FAILED(1, "failed"),
  /** The work was cut short, so nobody knows how far it got. */
  INTERRUPTED(2, "interrupted"),
  /** The work was cut short because its time ran out. */
  TIMED_OUT(3, "timed-out"),
  /** The work never began. A claimed item returns to the front, and the attempt does not count. */
  RELEASED(4, "released");

  private final int code;
  private final String label;

  RunEnding(int code, String label) {
    this.code = code;
    this.label = label;
  }

  @Override
  public int code() {
    return code;
  }

  /** Returns the word that a step's record shows. */
  public String label() {
    return label;
  }
}
