package dev.loam;

import dev.loam.internal.value.Limits;
import dev.loam.internal.value.Timestamps;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;

/** A point in a store's history: a revision, a time, or a while ago. */
public final class When {
  /** The ways to give one. */
  public enum Kind {
    /** Just after the commit with a revision. */
    REVISION,
    /** At a time, in milliseconds since 1970. */
    TIME,
    /** So many milliseconds before the store's clock reads the request. */
    AGO
  }

  private static final int MOST_REVISION_DIGITS = 18;
  private static final int DATE_LENGTH = "2027-01-02".length();

  private final Kind kind;
  private final long number;

  private When(Kind kind, long number) {
    this.kind = kind;
    this.number = number;
  }

  /** Returns the point just after the commit with this revision. */
  public static When revision(long revision) {
    return new When(Kind.REVISION, Limits.checkRevision(revision));
  }

  /** Returns the point after all commits up to this time. */
  public static When time(Instant time) {
    try {
      return new When(Kind.TIME, time.toEpochMilli());
    } catch (ArithmeticException e) {
      throw LoamException.invalid("the time " + time + " is out of range");
    }
  }

  /** Returns the point that lies this long before each use of it. */
  public static When ago(Duration duration) {
    if (duration.isNegative()
        || duration.compareTo(Duration.ofMillis(Limits.DURATION_MILLIS)) > 0) {
      throw LoamException.invalid("a time ago must be from 0 to 1,000 years");
    }
    return new When(Kind.AGO, duration.toMillis());
  }

  /**
   * Reads a revision such as {@code 1041}, a time ago such as {@code 2h}, or a date or a time in
   * ISO form such as {@code 2027-01-02T09:30}, which is local unless it has a zone.
   */
  public static When parse(String text) {
    try {
      if (isRevision(text)) {
        return revision(Long.parseLong(text));
      }
      return text.indexOf('-') == 4 ? time(parseTime(text)) : ago(Durations.parse(text));
    } catch (DateTimeException | LoamException e) {
      throw LoamException.invalid(
          Value.of(text)
              + " is no point in time; write a revision (1041), a time ago (2h), a date"
              + " (2027-01-02) or a time (2027-01-02T09:30, with Z or +01:00 unless it is local)");
    }
  }

  private static boolean isRevision(String text) {
    boolean isNumber = !text.isEmpty() && text.length() <= MOST_REVISION_DIGITS;
    for (int i = 0; isNumber && i < text.length(); i++) {
      isNumber = text.charAt(i) >= '0' && text.charAt(i) <= '9';
    }
    return isNumber;
  }

  private static Instant parseTime(String text) {
    if (text.length() <= DATE_LENGTH) {
      return LocalDate.parse(text).atStartOfDay(ZoneId.systemDefault()).toInstant();
    }
    // In a URL's query a plus turns into a space, and people write one for the T.
    char joint = text.charAt(DATE_LENGTH);
    String time = text.substring(DATE_LENGTH + 1).replace(' ', '+');
    String iso = text.substring(0, DATE_LENGTH) + (joint == ' ' ? 'T' : joint) + time;
    return time.endsWith("Z") || time.contains("+") || time.contains("-")
        ? OffsetDateTime.parse(iso).toInstant()
        : LocalDateTime.parse(iso).atZone(ZoneId.systemDefault()).toInstant();
  }

  /** Returns how the point was given. */
  public Kind kind() {
    return kind;
  }

  /** Returns the revision or the milliseconds, as the {@link #kind} describes. */
  public long number() {
    return number;
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof When that && kind == that.kind && number == that.number;
  }

  @Override
  public int hashCode() {
    return Long.hashCode(number);
  }

  /** Returns the point as {@link #parse} reads it. */
  @Override
  public String toString() {
    return switch (kind) {
      case REVISION -> Long.toString(number);
      case TIME -> Timestamps.format(number);
      case AGO -> Durations.format(Duration.ofMillis(number));
    };
  }
}
