package dev.loam.internal.commands.steps;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.loam.PastRun;
import dev.loam.Schedule;
import dev.loam.StepOptions;
import dev.loam.StepStatus;
import dev.loam.Value;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** When intervals and schedules run, on a fake clock. */
class CadenceTest extends LeaseFixture {
  private final List<Instant> starts = new ArrayList<>();

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          # Berlin skips from 02:00 to 03:00 at 01:00 UTC on 28 March.
          30 2 * * *    | Europe/Berlin | 2027-03-27T00:00:00Z | 72 | 03-27T01:30 03-28T01:00 03-29T00:30
          0,30 2,3 * * *| Europe/Berlin | 2027-03-28T00:00:00Z | 4  | 03-28T01:00 03-28T01:30
          30 * * * *    | Europe/Berlin | 2027-03-28T00:00:00Z | 3  | 03-28T00:30 03-28T01:30 03-28T02:30
          # It goes back from 03:00 to 02:00 at 01:00 UTC on 31 October.
          30 2 * * *    | Europe/Berlin | 2027-10-30T00:00:00Z | 72 | 10-30T00:30 10-31T00:30 11-01T01:30
          0 2,3 * * *   | Europe/Berlin | 2027-10-30T23:00:00Z | 5  | 10-31T00:00 10-31T02:00
          30 * * * *    | Europe/Berlin | 2027-10-31T00:00:00Z | 3  | 10-31T00:30 10-31T01:30 10-31T02:30
          # A first call in the repeated hour has missed that day's time.
          30 2 * * *    | Europe/Berlin | 2027-10-31T01:10:00Z | 26 | 11-01T01:30
          # Havana changes at midnight, and Lord Howe Island by half an hour.
          @daily        | America/Havana | 2027-03-13T12:00:00Z | 48 | 03-14T05:00 03-15T04:00
          @daily        | America/Havana | 2027-11-06T12:00:00Z | 48 | 11-07T04:00 11-08T05:00
          15 2 * * *    | Australia/Lord_Howe | 2027-10-02T12:00:00Z | 36 | 10-02T15:30 10-03T15:15
          """)
  void daylightSavingNeitherSkipsNorDoublesARun(
      String line, String zone, Instant from, int hours, String expected) {
    Schedule schedule = Schedule.of(line, zone);
    goTo(from);
    for (int call = 0; call < hours * 6; call++) {
      call(schedule);
      clock.advance(Duration.ofMinutes(10));
    }
    // Lord Howe's 15:15 is noticed at the next call.
    assertThat(starts)
        .containsExactlyElementsOf(
            Arrays.stream(expected.split(" ", -1))
                .map(time -> Instant.parse("2027-" + time.replace(":15", ":20") + ":00Z"))
                .toList());
  }

  @Test
  void missedTimesMakeOneRunAndAFailureIsTriedAgain() {
    Schedule hourly = Schedule.of("@hourly", "UTC");
    goTo(Instant.parse("2027-02-01T00:30:00Z"));
    assertThat(call(hourly)).isFalse();
    assertThat(status().state()).isEqualTo("idle");
    assertThat(status().next()).contains(Instant.parse("2027-02-01T01:00:00Z"));
    clock.advance(Duration.ofDays(3));
    assertThatThrownBy(
            () ->
                store.schedule(
                    KEY,
                    hourly,
                    () -> {
                      throw new IOException();
                    }))
        .isInstanceOf(IOException.class);
    assertThat(status().next().orElseThrow()).isBefore(clock.instant());
    assertThat(call(hourly)).isTrue();
    assertThat(call(hourly)).isFalse();
    assertThat(store.runs(KEY)).extracting(PastRun::attempt).containsExactly(2L, 1L);
    assertThat(status().next()).contains(Instant.parse("2027-02-04T01:00:00Z"));
  }

  @Test
  void aChangedLineCountsFromTheLastSuccess() {
    goTo(Instant.parse("2027-02-01T00:30:00Z"));
    store.schedule(KEY, Schedule.of("@yearly", "UTC"), StepOptions.DEFAULTS.withForce(), run -> {});
    clock.advance(HOUR);
    assertThat(call(Schedule.of("@daily", "UTC"))).isFalse();
    assertThat(status().state()).isEqualTo("done");
    assertThat(status().next()).contains(Instant.parse("2027-02-02T00:00:00Z"));
    assertThat(call(Schedule.of("@hourly", "UTC"))).isTrue();
  }

  @Test
  void aClockThatIsSetBackRepeatsNothingUnlessItWasFarOff() {
    Schedule hourly = Schedule.of("@hourly", "UTC");
    call(hourly);
    clock.advance(HOUR);
    assertThat(call(hourly)).isTrue();
    clock.advance(HOUR.negated());
    assertThat(call(hourly)).isFalse();
    clock.advance(HOUR);
    assertThat(call(hourly)).isFalse();
    clock.advance(Duration.ofDays(-400));
    assertThat(call(hourly)).isTrue();
    assertThat(call(hourly)).isFalse();
  }

  @ParameterizedTest
  @ValueSource(ints = {30, 60, 420, 1_700, 3_599, 3_601})
  void anIntervalDoesNotDriftHoweverOftenItIsCalled(int seconds) {
    Instant first = clock.instant();
    while (starts.size() < 25) {
      store.every(KEY, HOUR, () -> starts.add(clock.instant()));
      clock.advance(Duration.ofSeconds(seconds));
    }
    assertThat(starts.get(24))
        .isBetween(
            first.plus(Duration.ofDays(1)).minusSeconds(60),
            first.plus(Duration.ofDays(1)).plusSeconds(Math.min(seconds, 1_700)));
  }

  @Test
  void aRunThatIsVeryLateStartsTheCountAnew() {
    store.every(KEY, HOUR, () -> {});
    clock.advance(Duration.ofMinutes(110));
    assertThat(store.every(KEY, HOUR, () -> {})).isTrue();
    assertThat(status().next()).contains(clock.instant().plus(HOUR));
  }

  @Test
  void aNestedStepKeepsANameThatTheRecordWouldUse() {
    store.once(KEY.child("next"), () -> Value.of(1));
    assertThat(store.every(KEY, HOUR, () -> {})).isTrue();
    assertThat(store.every(KEY, HOUR, () -> {})).isFalse();
    assertThat(store.once(KEY.child("next"), () -> Value.of(2))).isEqualTo(Value.of(1));
  }

  private boolean call(Schedule schedule) {
    return store.schedule(KEY, schedule, () -> starts.add(clock.instant()));
  }

  private StepStatus status() {
    return store.status(KEY).get(0);
  }

  private void goTo(Instant time) {
    clock.advance(Duration.between(clock.instant(), time));
  }
}
