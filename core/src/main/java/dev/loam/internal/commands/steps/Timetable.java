package dev.loam.internal.commands.steps;

import dev.loam.LoamException;
import dev.loam.internal.value.Limits;
import dev.loam.internal.value.codec.Decoder;
import dev.loam.internal.value.codec.Encoder;

/**
 * A schedule's times around the moment at which a step is asked for. The caller works them out,
 * since replicas may differ in their rules for time zones.
 *
 * @param line the cron line
 * @param zone its time zone
 * @param previousMillis the last scheduled time up to that moment
 * @param nextMillis the first one after it, which may pass before the request is decided
 * @param afterNextMillis the second one after it
 */
public record Timetable(
    String line, String zone, long previousMillis, long nextMillis, long afterNextMillis) {
  public Timetable {
    Limits.checkName(line.length() + zone.length());
    if (previousMillis < 0
        || nextMillis <= previousMillis
        || afterNextMillis <= nextMillis
        || afterNextMillis > 2 * Limits.DURATION_MILLIS) {
      throw LoamException.invalid("a schedule's times must follow each other");
    }
  }

  /** Returns whether a scheduled time lies after one moment, and not after another. */
  boolean hasTimeBetween(long afterMillis, long untilMillis) {
    long latest = nextMillis <= untilMillis ? nextMillis : previousMillis;
    return afterMillis < latest && latest <= untilMillis;
  }

  public long firstAfter(long millis) {
    return millis < nextMillis ? nextMillis : afterNextMillis;
  }

  static Timetable decode(Decoder in) {
    return new Timetable(in.text(), in.text(), in.number(), in.number(), in.number());
  }

  Encoder encode(Encoder out) {
    return out.text(line)
        .text(zone)
        .number(previousMillis)
        .number(nextMillis)
        .number(afterNextMillis);
  }
}
