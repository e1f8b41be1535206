package dev.loam.server.compat.speedy;

import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.value.Limits;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Locale;

/** Lifetimes as Speedy KV and Humus write them: a bare number, whose unit the protocol fixes. */
public final class NumericDurations {
  private NumericDurations() {}

  /**
   * Returns the time that a number, or text that spells one, stands for, rounded up to a
   * millisecond.
   *
   * @param name what the refusal calls it
   */
  public static Duration parse(String name, Value amount, ChronoUnit unit) {
    String rule =
        name
            + " must be a number of "
            + unit.name().toLowerCase(Locale.ROOT)
            + " above 0, and no more than 1,000 years";
    BigDecimal millis;
    try {
      millis = amount.asDecimal().multiply(BigDecimal.valueOf(unit.getDuration().toMillis()));
    } catch (LoamException notANumber) {
      throw new LoamException(LoamException.Kind.INVALID, rule, notANumber);
    }
    if (millis.signum() <= 0 || millis.compareTo(BigDecimal.valueOf(Limits.DURATION_MILLIS)) > 0) {
      throw LoamException.invalid(rule);
    }
    // Rounding 1e-999999999 itself would take minutes.
    return Duration.ofMillis(millis.max(BigDecimal.ONE).setScale(0, RoundingMode.UP).longValue());
  }
}
