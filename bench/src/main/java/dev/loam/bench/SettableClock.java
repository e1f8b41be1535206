package dev.loam.bench;

import dev.loam.Settings;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.concurrent.atomic.AtomicLong;

/** A clock that moves only when it is told to, so that an hour takes no time. */
final class SettableClock implements InstantSource {
  private final AtomicLong millis = new AtomicLong(System.currentTimeMillis());

  /** Returns the default settings with this clock. */
  Settings settings() {
    return Settings.DEFAULTS.withClock(this);
  }

  void advance(Duration duration) {
    millis.addAndGet(duration.toMillis());
  }

  @Override
  public Instant instant() {
    return Instant.ofEpochMilli(millis.get());
  }
}
