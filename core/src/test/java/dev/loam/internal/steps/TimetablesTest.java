package dev.loam.internal.steps;

import static dev.loam.internal.client.BackedStore.backendOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.loam.FakeClock;
import dev.loam.Loam;
import dev.loam.Schedule;
import dev.loam.Settings;
import dev.loam.Store;
import dev.loam.internal.commands.steps.Timetable;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Random;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TimetablesTest {
  @ParameterizedTest
  @ValueSource(strings = {"* * * * *", "30 2 * * *", "* 9 * * MON", "0,1 0 1,31 * *", "0 0 29 2 *"})
  void thePresentLiesBetweenTwoNeighbouringTimes(String line, @TempDir Path directory) {
    Schedule schedule = Schedule.of(line, "Europe/Berlin");
    FakeClock clock = new FakeClock();
    Random random = new Random(1);
    try (Store store = Loam.open(directory, Settings.DEFAULTS.withClock(clock))) {
      for (int round = 0; round < 100; round++) {
        Timetable times = Timetables.now(backendOf(store), schedule);
        Instant previous = Instant.ofEpochMilli(times.previousMillis());
        Instant next = Instant.ofEpochMilli(times.nextMillis());

        assertThat(clock.instant()).isAfterOrEqualTo(previous).isBefore(next);
        assertThat(schedule.next(previous.minusSeconds(1))).isEqualTo(previous);
        assertThat(schedule.next(previous)).isEqualTo(next);

        // The next round starts at a time itself, or at most a day after one.
        Duration late = Duration.ofSeconds(random.nextBoolean() ? 0 : random.nextInt(86_400));
        clock.advance(Duration.between(clock.instant(), next).plus(late));
      }
    }
  }
}
