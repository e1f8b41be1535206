package dev.loam;

import dev.loam.internal.value.Limits;
import java.time.Duration;
import java.util.Locale;
import java.util.concurrent.TimeUnit;

/**
 * How long a node lives. No node outlives an ancestor.
 *
 * @param kind what makes the node expire
 * @param millis the length of the lifetime; 0 for a sticky one
 */
public record Lifetime(Kind kind, long millis) {
  private static final Lifetime STICKY = new Lifetime(Kind.STICKY, 0);

  /** What makes a node expire. */
  public enum Kind {
    /** The node never expires, and stays until it is deleted. */
    STICKY,
    /** The node expires a fixed time after it was written. */
    TTL,
    /** The node expires when it has been neither read nor written for a time. */
    IDLE
  }

  /** Refuses a length that does not suit the kind. */
  public Lifetime {
    if (kind == Kind.STICKY ? millis != 0 : millis <= 0) {
      throw LoamException.invalid("a ttl or idle time must be at least 1ms, and sticky has none");
    }
    if (millis > Limits.DURATION_MILLIS) {
      throw Durations.tooLong();
    }
  }

  /** Returns the lifetime of a node that stays until it is deleted. */
  public static Lifetime sticky() {
    return STICKY;
  }

  /** Returns the lifetime of a node that expires this long after it is written. */
  public static Lifetime ttl(Duration duration) {
    return new Lifetime(Kind.TTL, TimeUnit.MILLISECONDS.convert(duration));
  }

  /** Returns the lifetime of a node that expires this long after it was last written or read. */
  public static Lifetime idle(Duration duration) {
    return new Lifetime(Kind.IDLE, TimeUnit.MILLISECONDS.convert(duration));
  }

  /** Returns the length of the lifetime, which is zero for a sticky one. */
  public Duration duration() {
    return Duration.ofMillis(millis);
  }

  /** Returns the kind in lower case. */
  public String label() {
    return kind.name().toLowerCase(Locale.ROOT);
  }

  /** Returns "sticky", or the kind and the length, as in "ttl 5m". */
  @Override
  public String toString() {
    return kind == Kind.STICKY ? label() : label() + " " + Durations.format(duration());
  }
}
