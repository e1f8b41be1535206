package dev.loam.internal.backend;

import dev.loam.Key;

/**
 * What a feed shows.
 *
 * @param key the subtree, or the topic
 */
public record Interest(Kind kind, Key key) {
  /** The two things that can be followed. */
  public enum Kind {
    /** Changes at or beneath the key. */
    SUBTREE,
    /** Messages on exactly that topic. */
    TOPIC
  }

  public static Interest subtree(Key key) {
    return new Interest(Kind.SUBTREE, key);
  }

  public static Interest topic(Key topic) {
    return new Interest(Kind.TOPIC, topic);
  }
}
