package dev.loam;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/** A job that is scheduled for every minute, and that any number of callers may offer to run. */
public final class MinuteJob {
  private static final Key STEP = Key.of("minutely", "step");
  private static final Key SUCCESSES = Key.of("minutely", "successes");
  private static final Schedule EVERY_MINUTE = Schedule.of("* * * * *", "UTC");

  private MinuteJob() {}

  /**
   * Runs the job if it is due, and notes the minutes in which it was called and in which it ran.
   */
  public static void offer(Store store) {
    long called = minute();
    AtomicLong ran = new AtomicLong();
    if (store.schedule(STEP, EVERY_MINUTE, () -> ran.set(minute()))) {
      store.append(SUCCESSES, Value.list(Value.of(called), Value.of(ran.get())));
    }
  }

  /** Checks that no minute has had two successes, and that at least half have had one. */
  public static void verify(Store store, Duration offeredFor) {
    List<List<Long>> successes =
        store.fetch(SUCCESSES, Value.list()).asList().stream()
            .map(pair -> pair.asList().stream().map(Value::asLong).toList())
            .sorted(
                Comparator.<List<Long>, Long>comparing(pair -> pair.get(1))
                    .thenComparing(pair -> pair.get(0)))
            .toList();
    assertThat((long) successes.size()).isGreaterThanOrEqualTo((offeredFor.toMinutes() - 1) / 2);
    for (int i = 1; i < successes.size(); i++) {
      assertThat(successes.get(i).get(1))
          .as("the minutes of %s", successes)
          .isGreaterThan(successes.get(i - 1).get(0));
    }
  }

  private static long minute() {
    return System.currentTimeMillis() / 60_000;
  }
}
