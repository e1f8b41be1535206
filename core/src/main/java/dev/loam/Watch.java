package dev.loam;

import dev.loam.internal.value.Limits;
import java.time.Duration;
import java.util.Optional;

/**
 * The commits that touch a key, or the messages of a topic, in commit order. Only durable commits
 * are shown. A reader that falls further behind than the history reaches gets {@linkplain
 * Event#isGap a gap}, never a silent skip. One thread reads at a time; any thread may close.
 */
public interface Watch extends AutoCloseable {
  /** Waits for the next event; empty if the time runs out or the watch is closed. */
  Optional<Event> poll(Duration timeout) throws InterruptedException;

  /** Waits for the next event; empty once the watch is closed. */
  default Optional<Event> next() throws InterruptedException {
    return poll(Duration.ofMillis(Limits.DURATION_MILLIS));
  }

  /** Returns the revision up to which every event has been returned. Resume from it. */
  long position();

  /** Ends the watch, and wakes a thread that waits on it. */
  @Override
  void close();
}
