package dev.loam;

import dev.loam.internal.value.Limits;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/**
 * The pause after a failed attempt. It doubles with each failure up to a limit, and then varies by
 * up to a fifth either way, so that work which failed together is not tried again together.
 *
 * @param firstMillis the pause after the first failure; 0 for no pause at all
 * @param longestMillis where the doubling stops
 */
public record Backoff(long firstMillis, long longestMillis) {
  /** No pause: a failure is tried again at once. */
  public static final Backoff NONE = new Backoff(0, 0);

  /** A second, doubling up to a minute. */
  public static final Backoff DEFAULT = new Backoff(1_000, 60_000);

  private static final double JITTER = 0.2;

  /** Refuses a longest pause that is shorter than the first. */
  public Backoff {
    if (firstMillis < 0 || longestMillis < firstMillis) {
      throw LoamException.invalid(
          "a backoff goes from a shorter pause to a longer one, as in 1s..1m");
    } else if (longestMillis > Limits.DURATION_MILLIS) {
      throw Durations.tooLong();
    }
  }

  /** Returns the backoff that starts with one pause, and doubles up to another. */
  public static Backoff of(Duration first, Duration longest) {
    return new Backoff(
        TimeUnit.MILLISECONDS.convert(first), TimeUnit.MILLISECONDS.convert(longest));
  }

  /**
   * Returns the backoff that text such as {@code 5s..10m} spells. A lone duration doubles up to 60
   * times its length, so {@code 1s} is the default.
   */
  public static Backoff parse(String text) {
    int dots = text.indexOf("..");
    long first = millis(dots < 0 ? text : text.substring(0, dots), text);
    long longest =
        dots < 0
            ? Math.min(first * 60, Limits.DURATION_MILLIS)
            : millis(text.substring(dots + 2), text);
    return new Backoff(first, longest);
  }

  private static long millis(String duration, String whole) {
    try {
      return duration.equals("0") ? 0 : Durations.parse(duration).toMillis();
    } catch (LoamException refusal) {
      throw refusal.kind() == LoamException.Kind.LIMIT
          ? refusal
          : LoamException.invalid(
              Value.of(whole) + " is not a backoff: write it like 5s, or 1s..1m with a limit");
    }
  }

  /**
   * Returns the pause after a number of failures in a row.
   *
   * @param failures counted from 1
   * @param chance a random number from 0 up to 1, which places the pause within its variation
   */
  public long pauseMillis(long failures, double chance) {
    long millis = firstMillis;
    for (long doubled = 1; doubled < failures && millis > 0 && millis < longestMillis; doubled++) {
      millis *= 2;
    }
    return Math.round(Math.min(millis, longestMillis) * (1 - JITTER + 2 * JITTER * chance));
  }

  /** Returns the text that {@link #parse} reads as this backoff. */
  @Override
  public String toString() {
    return Durations.format(Duration.ofMillis(firstMillis))
        + ".."
        + Durations.format(Duration.ofMillis(longestMillis));
  }
}
