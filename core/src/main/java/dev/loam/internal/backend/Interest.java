package dev.loam.internal.backend;

import dev.loam.Key;

/**
 * What a feed shows.
 *
 * @param key the subtree, or the topic
 * @param scope the subtree of the watcher's token, which never passes through a list
 * @param firstVisible the oldest revision after which the watcher's token may be shown commits
 */
public record Interest(Kind kind, Key key, Key scope, long firstVisible) {
  /** The things that can be followed. */
  public enum Kind {
    /** Changes at or beneath the key. */
    SUBTREE,
    /** Messages on exactly that topic. */
    TOPIC,
    /** The commits that may free the key for a waiter. Their events tell nothing more. */
    RELEASES
  }

  public Interest(Kind kind, Key key) {
    this(kind, key, Key.root(), 0);
  }

  /** Returns this interest as that of a watcher who may reach only one subtree. */
  public Interest within(Key subtree) {
    return new Interest(kind, key, subtree, firstVisible);
  }

  /** Returns this interest as that of a watcher who may see nothing up to a revision. */
  public Interest after(long revision) {
    return new Interest(kind, key, scope, revision);
  }

  public static Interest subtree(Key key) {
    return new Interest(Kind.SUBTREE, key);
  }

  public static Interest releases(Key key) {
    return new Interest(Kind.RELEASES, key);
  }

  public static Interest topic(Key topic) {
    return new Interest(Kind.TOPIC, topic);
  }
}
