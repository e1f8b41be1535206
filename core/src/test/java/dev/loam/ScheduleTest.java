package dev.loam;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.Random;
import java.util.function.IntPredicate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The times of cron lines, checked against a plain walk over the days. */
class ScheduleTest {
  private static final String[] DAYS = {"SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT", "SUN"};

  private record Field(String text, IntPredicate matches) {}

  @Test
  void randomLinesNameTheTimesThatCronWould() {
    Random random = new Random(18);
    for (int round = 0; round < 600; round++) {
      Field[] fields = {
        field(random, 0, 59),
        field(random, 0, 23),
        field(random, 1, 28),
        field(random, 1, 12),
        field(random, 0, 7)
      };
      String line = String.join(" ", Arrays.stream(fields).map(Field::text).toList());
      Schedule schedule = Schedule.of(line, ZoneOffset.UTC);
      LocalDateTime time =
          LocalDateTime.of(2027, 1, 1, 0, 0).plusSeconds(random.nextInt(70_000_000));
      for (int step = 0; step < 4; step++) {
        LocalDateTime expected = walk(fields, time);
        assertThat(schedule.next(time.toInstant(ZoneOffset.UTC)))
            .as("%s after %s", line, time)
            .isEqualTo(expected.toInstant(ZoneOffset.UTC));
        time = step % 2 == 0 ? expected : expected.withHour(23).withMinute(59);
      }
    }
  }

  private static Field field(Random random, int least, int most) {
    int low = least + random.nextInt(most - least + 1);
    int high = low + random.nextInt(most - low + 1);
    int step = 2 + random.nextInt(4);
    boolean isNamed = most == 7 && random.nextBoolean() && (low > 0 || high < 7);
    String from = isNamed ? DAYS[low] : Integer.toString(low);
    String to = isNamed ? DAYS[high] : Integer.toString(high);
    return switch (random.nextInt(7)) {
      case 0 -> new Field(from, n -> n == low);
      case 1 -> new Field(from + "," + to, n -> n == low || n == high);
      case 2 -> new Field(from + "-" + to, n -> n >= low && n <= high);
      case 3 -> new Field("*/" + step, n -> (n - least) % step == 0);
      case 4 ->
          new Field(
              low + "-" + high + "/" + step, n -> n >= low && n <= high && (n - low) % step == 0);
      default -> new Field("*", n -> true);
    };
  }

  private static LocalDateTime walk(Field[] fields, LocalDateTime after) {
    LocalDateTime time = after.withSecond(0).plusMinutes(1);
    while (true) {
      int weekday = time.getDayOfWeek().getValue();
      boolean isDay = fields[2].matches.test(time.getDayOfMonth());
      boolean isWeekday = fields[4].matches.test(weekday) || fields[4].matches.test(weekday % 7);
      boolean isEither = !fields[2].text.equals("*") && !fields[4].text.equals("*");
      if (!fields[3].matches.test(time.getMonthValue())
          || !(isEither ? isDay || isWeekday : isDay && isWeekday)) {
        time = time.toLocalDate().plusDays(1).atStartOfDay();
      } else if (fields[1].matches.test(time.getHour())
          && fields[0].matches.test(time.getMinute())) {
        return time;
      } else {
        time = time.plusMinutes(1);
      }
    }
  }

  @ParameterizedTest
  @CsvSource({
    "@daily, 2027-01-05T00:00:00Z",
    "@weekly, 2027-01-10T00:00:00Z",
    "0 0 29 feb *, 2028-02-29T00:00:00Z",
    "0 0 31 * *, 2027-01-31T00:00:00Z",
    "0 0 31 2-5 *, 2027-03-31T00:00:00Z",
    "0 0 30 2 mon, 2027-02-01T00:00:00Z",
    "'  05\t09 * * sat ', 2027-01-09T09:05:00Z"
  })
  void wordsNamesAndRareDays(String line, Instant expected) {
    assertThat(Schedule.of(line, "UTC").next(Instant.parse("2027-01-04T12:00:00Z")))
        .isEqualTo(expected);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "daily",
        "@reboot",
        "* * * *",
        "* * * * * *",
        "60 * * * *",
        "* 24 * * *",
        "* * 0 * *",
        "* * * 13 *",
        "* * * * 8",
        "*/0 * * * *",
        "5- * * * *",
        "-5 * * * *",
        "1,,2 * * * *",
        "1, * * * *",
        "/ * * * *",
        "a b c d e",
        "0 0 30 2 *",
        "30-10 * * * *",
        "* * L * *",
        "* * ? * *",
        "99999999999 * * * *",
        "*|* * * * *"
      })
  void aMalformedLineIsRefusedWithAnExample(String line) {
    assertThatThrownBy(() -> Schedule.of(line, "UTC"))
        .isInstanceOf(LoamException.class)
        .hasMessageContaining("'30 2 * * MON-FRI'");
  }

  @Test
  void anUnknownZoneIsRefusedWithAnExample() {
    assertThatThrownBy(() -> Schedule.of("@daily", "Mars/Olympus"))
        .isInstanceOf(LoamException.class)
        .hasMessageContaining("Europe/Berlin");
  }
}
