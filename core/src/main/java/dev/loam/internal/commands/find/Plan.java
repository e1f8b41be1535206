package dev.loam.internal.commands.find;

import dev.loam.internal.machine.Context;

/** The way in which a find reaches its matches. */
final class Plan {
  private final Candidates candidates;

  /**
   * Chooses the way.
   *
   * @param wanted how many matches are likely to be asked for
   * @param needsOrder false if the matches may come in any order
   */
  Plan(Context context, Selection selection, long wanted, boolean needsOrder) {
    boolean isBackward = needsOrder && selection.isReversed;
    boolean isInOrder =
        !needsOrder
            || (selection.sortField == null
                && (!isBackward || selection.members.canWalkBackward()));
    candidates =
        isInOrder
            ? new NameScan(selection, isBackward)
            : new SortedCandidates(context, selection, new NameScan(selection, false), wanted);
  }

  Candidates candidates() {
    return candidates;
  }

  /** Returns a line for people, which starts with "index" or "scan". */
  String explanation() {
    return candidates instanceof SortedCandidates ? "scan, then sort" : "scan";
  }
}
