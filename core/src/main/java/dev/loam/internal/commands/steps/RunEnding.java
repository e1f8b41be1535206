package dev.loam.internal.commands.steps;

/** How a run ended. The order is encoded. */
public enum RunEnding {
  DONE("done"),
  /** The work itself reported a failure. */
  FAILED("failed"),
  /** The work was cut short, so nobody knows how far it got. */
  INTERRUPTED("interrupted"),
  /** The work was cut short because its time ran out. */
  TIMED_OUT("timed-out"),
  /** The work never began. A claimed item returns to the front, and the attempt does not count. */
  RELEASED("released");

  private final String label;

  RunEnding(String label) {
    this.label = label;
  }

  /** Returns the word that a step's record shows. */
  public String label() {
    return label;
  }
}
