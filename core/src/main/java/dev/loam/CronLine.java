package dev.loam;

import com.cronutils.model.CronType;
import com.cronutils.model.definition.CronDefinitionBuilder;
import com.cronutils.model.time.ExecutionTime;
import com.cronutils.parser.CronParser;
import dev.loam.internal.value.Limits;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * A parsed cron line. The library is asked only about clock times, without a zone, because it
 * leaves out a time that daylight saving skips.
 */
final class CronLine {
  private static final int MAX_LENGTH = 1_000;
  private static final Map<String, String> WORDS =
      Map.of(
          "@hourly", "0 * * * *",
          "@daily", "0 0 * * *",
          "@midnight", "0 0 * * *",
          "@weekly", "0 0 * * 0",
          "@monthly", "0 0 1 * *",
          "@yearly", "0 0 1 1 *",
          "@annually", "0 0 1 1 *");

  private final ExecutionTime times;
  private final boolean namesEveryHour;

  /** Refuses a line that is malformed, or names no time that ever comes. */
  CronLine(String line) {
    if (line.length() > MAX_LENGTH) {
      throw Limits.exceeded("the cron line", "1,000 characters");
    }
    String[] fields = WORDS.getOrDefault(line, line).split("\\s+", -1);
    if (fields.length != 5) {
      throw malformed(line, "it needs five fields");
    } else if (line.indexOf('|') >= 0) {
      throw malformed(line, "it has a |");
    }
    // The library takes SUN for 7, with which no range could start.
    fields[4] = fields[4].toUpperCase(Locale.ROOT).replace("SUN-SUN", "0").replace("SUN-", "0-");
    try {
      CronParser parser =
          new CronParser(CronDefinitionBuilder.instanceDefinitionFor(CronType.UNIX));
      times = ExecutionTime.forCron(parser.parse(String.join(" ", fields)));
      if (times.nextExecution(ZonedDateTime.of(2000, 1, 1, 0, 0, 0, 0, ZoneOffset.UTC)).isEmpty()) {
        throw malformed(line, "that day never comes");
      }
    } catch (IllegalArgumentException | IndexOutOfBoundsException refusal) {
      throw malformed(
          line,
          String.valueOf(refusal.getMessage()).replace("Failed to parse cron expression. ", ""));
    }
    namesEveryHour = List.of("*", "*/1", "0-23").contains(fields[1]);
  }

  private static LoamException malformed(String line, String reason) {
    return LoamException.invalid(
        Value.of(line)
            + " is not a cron line ("
            + reason
            + "): write minute, hour, day, month and weekday in quotes, as in '30 2 * * MON-FRI'");
  }

  /** Returns the first time after a moment, going from each change of offset to the next. */
  Instant next(Instant after, ZoneRules rules) {
    Instant from = after;
    LocalDateTime shown = LocalDateTime.ofInstant(after, rules.getOffset(after));
    while (true) {
      ZoneOffset offset = rules.getOffset(from);
      LocalDateTime time = nextOnTheClock(shown);
      Instant moment = time.toInstant(offset);
      ZoneOffsetTransition change = rules.nextTransition(from);
      if (change == null || moment.isBefore(change.getInstant())) {
        ZoneOffsetTransition repeat = namesEveryHour ? null : rules.getTransition(time);
        if (repeat == null || repeat.getOffsetBefore().equals(offset)) {
          return moment;
        }
        shown = repeat.getDateTimeBefore().minusSeconds(1);
      } else if (!namesEveryHour && time.isBefore(change.getDateTimeAfter())) {
        return change.getInstant();
      } else {
        from = change.getInstant();
        shown = change.getDateTimeAfter().minusSeconds(1);
      }
    }
  }

  private LocalDateTime nextOnTheClock(LocalDateTime after) {
    ZonedDateTime minute = after.truncatedTo(ChronoUnit.MINUTES).atZone(ZoneOffset.UTC);
    return times.nextExecution(minute).orElseThrow().toLocalDateTime();
  }
}
