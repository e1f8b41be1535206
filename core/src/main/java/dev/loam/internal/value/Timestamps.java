package dev.loam.internal.value;

import dev.loam.Durations;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.LocalDate;

/**
 * Prints and parses times in RFC 3339, such as {@code 2027-01-02T09:41:37.120Z}. {@code
 * DateTimeFormatter} would cost a cold JVM more than all the rest of a skipped step.
 */
public final class Timestamps {
  /** What {@link #parse} makes of other text: a time so long ago that every step is due. */
  public static final long LONG_AGO = Long.MIN_VALUE / 2;

  private static final long DAY_MILLIS = 86_400_000;
  private static final int LENGTH = "2027-01-02T09:41:37.120Z".length();

  private Timestamps() {}

  /** Returns a time as users are shown it. Like {@code Instant}, it omits a fraction of zero. */
  public static String format(long millis) {
    return formatFixed(millis).replace(".000Z", "Z");
  }

  /** Returns a time with all three digits of its fraction, as a step's record stores it. */
  public static String formatFixed(long millis) {
    long inDay = Math.floorMod(millis, DAY_MILLIS);
    return LocalDate.ofEpochDay(Math.floorDiv(millis, DAY_MILLIS))
        + "T"
        + padded(inDay / 3_600_000, 100)
        + ":"
        + padded(inDay / 60_000 % 60, 100)
        + ":"
        + padded(inDay / 1000 % 60, 100)
        + "."
        + padded(inDay % 1000, 1000)
        + "Z";
  }

  /** Reads what {@link #formatFixed} has written. */
  public static long parse(String text) {
    if (text.length() != LENGTH) {
      return LONG_AGO;
    }
    try {
      long day = LocalDate.of(part(text, 0, 4), part(text, 5, 7), part(text, 8, 10)).toEpochDay();
      long seconds = part(text, 11, 13) * 3600L + part(text, 14, 16) * 60L + part(text, 17, 19);
      return day * DAY_MILLIS + seconds * 1000 + part(text, 20, 23);
    } catch (NumberFormatException | DateTimeException editedByHand) {
      return LONG_AGO;
    }
  }

  /** Returns a length of time for people, in its two largest units, such as {@code 3h20m}. */
  public static String roughly(long millis) {
    long unit =
        millis >= DAY_MILLIS ? 3_600_000 : millis >= 3_600_000 ? 60_000 : millis >= 1000 ? 1000 : 1;
    return Durations.format(Duration.ofMillis(millis / unit * unit));
  }

  private static String padded(long number, int bound) {
    return Long.toString(bound + number).substring(1);
  }

  private static int part(String text, int from, int end) {
    return Integer.parseInt(text, from, end, 10);
  }
}
