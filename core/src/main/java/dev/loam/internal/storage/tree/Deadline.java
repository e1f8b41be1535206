package dev.loam.internal.storage.tree;

import dev.loam.internal.value.codec.Decoder;
import dev.loam.internal.value.codec.Encoder;

/**
 * A lifetime as it applies to one node.
 *
 * @param spanMillis the length, jitter included
 * @param deadlineMillis the first instant at which the node is gone
 */
public record Deadline(Kind kind, long spanMillis, long deadlineMillis) {
  private static final Kind[] KINDS = Kind.values();

  /** The order is part of the stored format. */
  public enum Kind {
    TTL,
    IDLE,
    /** Idle, and reads return more and more noise as the deadline nears. */
    FADING,
    /** A ttl on one of Loam's own records, whose end is no reason to erase. */
    HOUSEKEEPING
  }

  public boolean isIdle() {
    return kind == Kind.IDLE || kind == Kind.FADING;
  }

  /**
   * Returns the deadline after a visit. A visit from a clock that was set back does not shorten it.
   */
  public Deadline visitedAt(long timeMillis) {
    return timeMillis + spanMillis > deadlineMillis ? restartedAt(timeMillis) : this;
  }

  /** Returns the deadline after a visit as Loam 0.1.0 had it, which may be shorter than before. */
  Deadline restartedAt(long timeMillis) {
    return isIdle() ? new Deadline(kind, spanMillis, timeMillis + spanMillis) : this;
  }

  public void encode(Encoder out) {
    out.choice(kind).number(spanMillis).number(deadlineMillis);
  }

  public static Deadline decode(Decoder in) {
    return new Deadline(in.choice(KINDS), in.number(), in.number());
  }
}
