package dev.loam.internal.commands.find;

/** One way through the members that a {@link Selection} accepts. */
interface Candidates {
  /** Turns the selection's members to the next one, and returns whether there is one. */
  boolean next();

  /** Makes {@link #next} start again from the first. */
  void rewind();
}
