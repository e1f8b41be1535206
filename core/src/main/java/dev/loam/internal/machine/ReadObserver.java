package dev.loam.internal.machine;

import dev.loam.Key;
import java.util.Set;

/** Is told what a command's result depends on, so that a later commit can check it. */
public interface ReadObserver {
  /** The result depends on everything at and beneath the key. */
  void read(Key key);

  /** The result depends on whether the key holds a value. */
  void tested(Key key);

  /** From here on, nothing at or beneath the key depends on what was there before. */
  void replaced(Key key);

  /** Returns whether all at and beneath the key is as it was before the earlier commands. */
  boolean isAsInSnapshot(Key key);

  /** The result holds for as long as a check passes, which runs ahead of all the writes. */
  void require(Command<Void> check);

  /** Returns the keys on which the results of this and all earlier commands depend. */
  Set<Key> dependencies();
}
