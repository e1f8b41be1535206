package dev.loam;

import java.time.Duration;
import java.time.InstantSource;

/**
 * Settings for a store that this process opens in a directory. None of them affects durability.
 *
 * @param eraseWithin how soon after it expires data must be erased from the store's files
 * @param clock the source of modified times and deadlines
 */
public record Settings(Duration eraseWithin, InstantSource clock) {
  /** Erasure within five minutes, by the system's clock. */
  public static final Settings DEFAULTS =
      new Settings(Duration.ofMinutes(5), InstantSource.system());

  /** Returns these settings with another time for erasure. */
  public Settings withEraseWithin(Duration duration) {
    return new Settings(duration, clock);
  }

  /** Returns these settings with another clock, for tests of code that uses lifetimes. */
  public Settings withClock(InstantSource source) {
    return new Settings(eraseWithin, source);
  }
}
