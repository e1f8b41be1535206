package dev.loam;

import java.time.DateTimeException;
import java.time.Instant;
import java.time.ZoneId;

/**
 * The times that a cron line names, in a time zone. A line has five fields: minute, hour, day of
 * the month, month and day of the week, as in {@code 30 2 * * MON-FRI}; or it is a word such as
 * {@code @daily}.
 *
 * <p>A time that daylight saving skips falls on the change itself, and one that it repeats counts
 * the first time only. A line that names every hour just follows the clock.
 *
 * <p>This class alone needs the library {@code com.cronutils:cron-utils}.
 */
public final class Schedule {
  private final String line;
  private final ZoneId zone;
  private final CronLine times;

  private Schedule(String line, ZoneId zone) {
    this.line = line.strip();
    this.zone = zone;
    try {
      this.times = new CronLine(this.line);
    } catch (NoClassDefFoundError missing) {
      throw new IllegalStateException(
          "a schedule needs the library com.cronutils:cron-utils; add it as a dependency, and on"
              + " the module path pass --add-modules com.cronutils,org.slf4j",
          missing);
    }
  }

  /** Returns the schedule of a line in this machine's time zone, and refuses a malformed line. */
  public static Schedule of(String line) {
    return of(line, ZoneId.systemDefault());
  }

  /** Returns the schedule of a line in a time zone, and refuses a malformed line. */
  public static Schedule of(String line, ZoneId zone) {
    return new Schedule(line, zone);
  }

  /** Returns the schedule of a line in a zone with a name such as {@code Europe/Berlin}. */
  public static Schedule of(String line, String zone) {
    try {
      return of(line, ZoneId.of(zone));
    } catch (DateTimeException unknown) {
      throw new LoamException(
          LoamException.Kind.INVALID,
          Value.of(zone) + " is not a time zone: write one like Europe/Berlin or UTC",
          unknown);
    }
  }

  /** Returns the cron line. */
  public String line() {
    return line;
  }

  /** Returns the time zone. */
  public ZoneId zone() {
    return zone;
  }

  /** Returns the first scheduled time after a moment. */
  public Instant next(Instant after) {
    return times.next(after, zone.getRules());
  }

  @Override
  public String toString() {
    return line + " (" + zone + ")";
  }
}
