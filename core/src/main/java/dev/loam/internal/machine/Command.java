package dev.loam.internal.machine;

import dev.loam.Key;
import dev.loam.Value;
import dev.loam.internal.value.codec.Encoder;
import org.jspecify.annotations.Nullable;

/** A read or a write, as immutable data. One encoding serves the wire and Raft's log. */
public interface Command {
  /** Each family of commands decodes its own. The order is part of the encoding. */
  enum Family {
    READS,
    WRITES,
    LISTS,
    LIFETIMES,
    COMPOSITES,
    QUERIES,
    RETRIES,
    TOKENS,
    TOPICS,
    LEASES,
    ENTITIES
  }

  /** Carries the command out. A {@link dev.loam.LoamException} undoes all that it has changed. */
  @Nullable Value run(Context context);

  /** Returns whether it may change anything. If not, it runs on a snapshot and takes no lock. */
  boolean writes();

  /**
   * Returns whether all of the command is one call of the {@link Editor}. Those check before they
   * change anything, so such a command needs no savepoint to fall back on.
   */
  default boolean isSingleEdit() {
    return false;
  }

  /** Returns whether its work is bounded by its own size, so that an event loop may run it. */
  default boolean isBrief() {
    return isSingleEdit();
  }

  /** Returns the key that it will most likely look up, if that is known. It is only a hint. */
  default @Nullable Key likelyKey() {
    return null;
  }

  /** Writes its {@link Family}, then whatever that family needs to read it back. */
  void encode(Encoder out);
}
