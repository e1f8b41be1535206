package dev.loam.internal.commands.steps;

import static dev.loam.internal.commands.steps.StepRecord.NEXT;
import static dev.loam.internal.commands.steps.StepRecord.SCHEDULE;
import static dev.loam.internal.commands.steps.StepRecord.SINCE;
import static dev.loam.internal.commands.steps.StepRecord.SUCCEEDED;
import static dev.loam.internal.commands.steps.StepRecord.ZONE;

import dev.loam.Value;
import dev.loam.internal.machine.Context;
import dev.loam.internal.machine.RulesVersion;
import dev.loam.internal.value.Timestamps;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * When an {@code every} or a {@code schedule} is due, by its record as that was when this was made.
 */
final class Cadence {
  private static final long MAX_SLACK_MILLIS = 60_000;

  /**
   * As in cron, a clock that goes back by more than this has been corrected, and runs nothing
   * twice.
   */
  private static final long CORRECTION_MILLIS = 3 * 3_600_000;

  private final long nowMillis;
  private final long periodMillis;
  private final @Nullable Timetable timetable;
  private final boolean isV1;
  private final String succeeded;
  private final String since;
  private final String next;
  private final boolean showsSchedule;

  Cadence(Context context, StepRequest request, StepRecord record) {
    nowMillis = context.nowMillis();
    periodMillis = request.periodMillis();
    timetable = request.terms().timetable();
    isV1 = context.rules() == RulesVersion.V1;
    boolean isOwn = record.verb() == request.verb();
    succeeded = isOwn ? record.text(SUCCEEDED) : "";
    since = isOwn && !isV1 ? record.text(SINCE) : "";
    next = isOwn && !isV1 ? record.text(NEXT) : "";
    showsSchedule =
        timetable == null
            || (isOwn
                && record.text(SCHEDULE).equals(timetable.line())
                && record.text(ZONE).equals(timetable.zone()));
  }

  /**
   * Returns how early a run may start, so that a scheduler's jitter does not cost a whole period.
   */
  static long slackMillis(long periodMillis) {
    return Math.min(periodMillis / 10, MAX_SLACK_MILLIS);
  }

  /** A last run in the future comes from a clock that was set back, and holds nothing up. */
  boolean isDue() {
    if (timetable != null) {
      long from = countsFromMillis();
      return from - nowMillis > CORRECTION_MILLIS || timetable.hasTimeBetween(from, nowMillis);
    }
    long slack = slackMillis(periodMillis);
    return nowMillis < Timestamps.parse(succeeded) - slack || nowMillis >= nextMillis() - slack;
  }

  /** Returns whether the record has this schedule, which it lacks before the first call. */
  boolean isRecorded() {
    return showsSchedule;
  }

  /** Returns when a step that is not due will be. */
  long nextMillis() {
    return timetable == null ? countsFromMillis() + periodMillis : timetable.firstAfter(nowMillis);
  }

  /**
   * For a schedule, returns the start of the last success, or else the first call. For an interval,
   * it is when the last success was due, unless somebody has changed that run's time or the period.
   */
  private long countsFromMillis() {
    long lastSuccess = Timestamps.parse(succeeded);
    if (timetable != null) {
      return !succeeded.isEmpty()
          ? lastSuccess
          : since.isEmpty() ? nowMillis : Timestamps.parse(since);
    }
    long due = Timestamps.parse(since);
    return isOnTime(lastSuccess, due) ? due : lastSuccess;
  }

  /** A run that is later than this starts the count anew, or the next one would follow too soon. */
  private boolean isOnTime(long startedMillis, long dueMillis) {
    return startedMillis >= dueMillis - slackMillis(periodMillis)
        && startedMillis <= dueMillis + periodMillis / 2;
  }

  /** Adds the record's fields for a step that has had no new success. */
  void addUnchanged(Map<String, Value> fields) {
    addText(fields, SUCCEEDED, succeeded);
    addText(fields, SINCE, since);
    addText(fields, NEXT, next);
    if (timetable != null) {
      addSchedule(fields, timetable);
      if (succeeded.isEmpty() && since.isEmpty()) {
        addTime(fields, SINCE, nowMillis);
      }
      if (!isDue()) {
        addTime(fields, NEXT, nextMillis());
      }
    }
  }

  /** Adds the record's fields for a step whose run has succeeded. */
  void addSuccess(Map<String, Value> fields, long startedMillis) {
    addTime(fields, SUCCEEDED, startedMillis);
    if (timetable != null) {
      addSchedule(fields, timetable);
      addTime(fields, NEXT, timetable.firstAfter(startedMillis));
    } else if (!isV1) {
      long due = isOnTime(startedMillis, nextMillis()) ? nextMillis() : startedMillis;
      addTime(fields, SINCE, due);
      addTime(fields, NEXT, due + periodMillis);
    }
  }

  private static void addSchedule(Map<String, Value> fields, Timetable timetable) {
    addText(fields, SCHEDULE, timetable.line());
    addText(fields, ZONE, timetable.zone());
  }

  private static void addTime(Map<String, Value> fields, String name, long millis) {
    fields.put(name, Value.of(Timestamps.formatFixed(millis)));
  }

  private static void addText(Map<String, Value> fields, String name, String text) {
    if (!text.isEmpty()) {
      fields.put(name, Value.of(text));
    }
  }
}
