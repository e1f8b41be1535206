package dev.loam;

import dev.loam.internal.value.Limits;
import java.time.Duration;

/** Durations as users write them: {@code 500ms}, {@code 30s}, {@code 7d} or {@code 1h30m}. */
public final class Durations {
  private static final String[] UNITS = {"d", "h", "m", "s", "ms"};
  private static final long[] UNIT_MILLIS = {86_400_000, 3_600_000, 60_000, 1_000, 1};

  private Durations() {}

  /** Returns the duration that the text spells. Each unit may stand once, the largest first. */
  public static Duration parse(String text) {
    long millis = 0;
    int unit = 0;
    int at = 0;
    do {
      int digitsEnd = skip(text, at, '0', '9');
      int unitEnd = skip(text, digitsEnd, 'a', 'z');
      while (unit < UNITS.length && !UNITS[unit].equals(text.substring(digitsEnd, unitEnd))) {
        unit++;
      }
      if (digitsEnd == at || unit == UNITS.length) {
        throw malformed(text, at == 0 && digitsEnd > 0 && digitsEnd == text.length());
      }
      long count = digitsEnd - at > 18 ? Long.MAX_VALUE : Long.parseLong(text, at, digitsEnd, 10);
      if (count > (Limits.DURATION_MILLIS - millis) / UNIT_MILLIS[unit]) {
        throw tooLong();
      }
      millis += count * UNIT_MILLIS[unit++];
      at = unitEnd;
    } while (at < text.length());
    return Duration.ofMillis(millis);
  }

  /** Returns the text that {@link #parse} reads as this duration, to the millisecond. */
  public static String format(Duration duration) {
    StringBuilder text = new StringBuilder();
    long millis = duration.toMillis();
    for (int unit = 0; unit < UNITS.length; unit++) {
      if (millis >= UNIT_MILLIS[unit]) {
        text.append(millis / UNIT_MILLIS[unit]).append(UNITS[unit]);
        millis %= UNIT_MILLIS[unit];
      }
    }
    return text.isEmpty() ? "0s" : text.toString();
  }

  static LoamException tooLong() {
    return Limits.exceeded("the duration", "1,000 years");
  }

  private static int skip(String text, int from, char lowest, char highest) {
    int at = from;
    while (at < text.length() && text.charAt(at) >= lowest && text.charAt(at) <= highest) {
      at++;
    }
    return at;
  }

  private static LoamException malformed(String text, boolean isBareNumber) {
    String hint =
        isBareNumber
            ? "it needs a unit, as in " + text + "s or " + text + "m"
            : "write it like 500ms, 30s, 5m, 2h, 7d or 1h30m";
    return LoamException.invalid(Value.of(text) + " is not a duration: " + hint);
  }
}
