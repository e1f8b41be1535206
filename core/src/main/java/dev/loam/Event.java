package dev.loam;

import dev.loam.internal.value.Timestamps;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What one commit did beneath a watched key or on a topic, or else a {@linkplain #isGap gap} in the
 * history.
 *
 * @param revision the commit's number. A watch that starts after it misses nothing. For a gap, the
 *     last commit that was missed.
 * @param time the time of the commit, or when the gap was found
 * @param changes what the commit did, in order; empty for a gap
 * @param by who made the commit: a user of the system, or a token's name. It is empty for what the
 *     store did by itself, such as an expiry.
 */
public record Event(long revision, Instant time, List<Change> changes, String by) {
  /** Keeps its own copy of the changes. */
  public Event {
    changes = List.copyOf(changes);
  }

  /** Makes an event without an author. */
  public Event(long revision, Instant time, List<Change> changes) {
    this(revision, time, changes, "");
  }

  /** The things that can happen to a node. */
  public enum Op {
    /** It was created or replaced; the value is the new one. */
    PUT,
    /** It was deleted. */
    DELETE,
    /** Its lifetime ended. */
    EXPIRE,
    /** It was removed to keep within a policy's capacity. */
    EVICT,
    /** Items were added at the end of the list; the value lists them. */
    APPEND,
    /** Items were added at the front of the list; the value lists them. */
    PREPEND,
    /** The first item was taken from the list; the value is that item. */
    SHIFT,
    /** The last item was taken from the list; the value is that item. */
    POP,
    /** An item was taken from inside the list; the value is that item. */
    REMOVE,
    /** It was given another lifetime. */
    LIFETIME,
    /** A message was published; the key is the topic and the value is the message. */
    PUBLISH,
    /** Nothing happened: this starts a watch, and the value is what the key holds, if anything. */
    SNAPSHOT;

    /** Returns the name in lower case, as events print it. */
    public String label() {
      char[] letters = name().toCharArray();
      for (int i = 0; i < letters.length; i++) {
        letters[i] = (char) (letters[i] - 'A' + 'a');
      }
      return new String(letters);
    }
  }

  /**
   * One thing that happened to one node.
   *
   * @param op what happened
   * @param key the node, which is the watched key or lies beneath it
   * @param value the value that {@code op} describes, if any
   */
  public record Change(Op op, Key key, Optional<Value> value) {
    /** Returns an object with {@code op}, {@code key} and, if there is one, {@code value}. */
    public Value toValue() {
      Map<String, Value> fields = new HashMap<>();
      fields.put("op", Value.of(op.label()));
      fields.put("key", key.toValue());
      value.ifPresent(present -> fields.put("value", present));
      return Value.object(fields);
    }
  }

  /**
   * Returns whether commits were missed because the store no longer has their history. After a gap,
   * read the watched key again to learn its current value.
   */
  public boolean isGap() {
    return changes.isEmpty();
  }

  /** Returns an object with {@code revision}, {@code time}, {@code changes} and any {@code by}. */
  public Value toValue() {
    List<Value> values = new ArrayList<>(changes.size());
    for (Change change : changes) {
      values.add(change.toValue());
    }
    Map<String, Value> fields = new HashMap<>();
    fields.put("revision", Value.of(revision));
    fields.put("time", Value.of(Timestamps.format(time.toEpochMilli())));
    fields.put("changes", Value.list(values));
    if (!by.isEmpty()) {
      fields.put("by", Value.of(by));
    }
    return Value.object(fields);
  }
}
