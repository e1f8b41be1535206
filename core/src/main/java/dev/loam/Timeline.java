package dev.loam;

import java.util.List;
import java.util.Optional;

/**
 * A store's past: what has changed, what a key held, and the way back to it. By default seven days
 * are kept, as far as a budget allows; see {@link Policy#withHistory}. What has expired is in no
 * history.
 *
 * <p>A point that is no longer kept is refused as {@code INVALID}, with the oldest that is.
 */
public interface Timeline {
  /** Returns the last commits that have changed anything at or beneath a key, newest first. */
  List<Event> history(Key key, int limit);

  /** The same, but only those after a point. */
  List<Event> history(Key key, When since, int limit);

  /**
   * Returns the tree as it was at a point, for any number of reads. It holds nothing open. A write
   * through it is refused.
   */
  Operations at(When when);

  /**
   * Makes a key what it was at a point, in one new commit of any size, and returns the store's
   * revision. It leaves steps, leases and fences as they are.
   */
  long revert(Key key, When when);

  /**
   * Reverts a key to just before the last commit that has changed it, and returns what that commit
   * did there. A second undo goes further back. Empty if there is nothing to undo.
   */
  Optional<Event> undo(Key key);

  /** Erases the past of a key, and of all beneath it, from every file. It rewrites the store. */
  void forget(Key key);

  /**
   * Watches a key, starting with an event of the kind {@link Event.Op#SNAPSHOT}, which holds its
   * value and the store's revision. Every later change follows.
   */
  Watch watchWithSnapshot(Key key);
}
