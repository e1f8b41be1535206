package dev.loam.internal.steps;

import dev.loam.Schedule;
import dev.loam.internal.backend.CommandExecutor;
import dev.loam.internal.commands.steps.JobReports;
import dev.loam.internal.commands.steps.Timetable;
import java.time.Instant;

/**
 * Works out a schedule's times around the store's present, so that callers' clocks do not matter.
 */
public final class Timetables {
  private Timetables() {}

  public static Timetable now(CommandExecutor backend, Schedule schedule) {
    long nowMillis = backend.execute(new JobReports.Now());
    long next = next(schedule, nowMillis);
    long afterNext = next(schedule, next);
    return new Timetable(
        schedule.line(),
        schedule.zone().getId(),
        previous(schedule, nowMillis, afterNext - next),
        next,
        afterNext);
  }

  /**
   * Looks back twice as far each time, and then halves what lies between a time and the present.
   *
   * @param likelyGapMillis how far to look back first. Where times are evenly spaced, that is
   *     enough.
   */
  private static long previous(Schedule schedule, long nowMillis, long likelyGapMillis) {
    long span = likelyGapMillis;
    long found = next(schedule, nowMillis - span);
    while (found > nowMillis) {
      span *= 2;
      found = next(schedule, nowMillis - span);
    }
    for (long noneAfter = nowMillis; next(schedule, found) <= nowMillis; ) {
      long middle = found + (noneAfter - found) / 2;
      long later = next(schedule, middle);
      if (later <= nowMillis) {
        found = later;
      } else {
        noneAfter = middle;
      }
    }
    return Math.max(0, found);
  }

  private static long next(Schedule schedule, long afterMillis) {
    return schedule.next(Instant.ofEpochMilli(afterMillis)).toEpochMilli();
  }
}
