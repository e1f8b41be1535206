package dev.loam.internal.commands.steps;

import dev.loam.Durations;
import dev.loam.LoamException;
import dev.loam.Value;
import java.time.Duration;
import java.util.List;

/** At most so many starts in any period of this length. */
public record Rate(int starts, long periodMillis) {

  /** Reads a rate such as {@code 5/1m}, or {@code 5/m} for the same. */
  public static Rate parse(String text) {
    int slash = text.indexOf('/');
    try {
      int starts = Integer.parseInt(text.substring(0, Math.max(0, slash)));
      String period = text.substring(slash + 1);
      boolean isUnit = List.of("s", "m", "h", "d").contains(period);
      Rate rate = new Rate(starts, Durations.parse(isUnit ? "1" + period : period).toMillis());
      StepTerms.NONE.withLimit(starts).check(Verb.RATE, rate.periodMillis);
      return rate;
    } catch (NumberFormatException | LoamException malformed) {
      throw new LoamException(
          LoamException.Kind.INVALID,
          Value.of(text)
              + " is not a rate: write from 1 to 1,000,000 starts and a duration, such as 5/1m",
          malformed);
    }
  }

  @Override
  public String toString() {
    return starts + "/" + Durations.format(Duration.ofMillis(periodMillis));
  }
}
