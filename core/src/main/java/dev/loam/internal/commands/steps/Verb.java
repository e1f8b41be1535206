package dev.loam.internal.commands.steps;

import dev.loam.Durations;
import dev.loam.internal.value.Limits;
import org.jspecify.annotations.Nullable;

/** The kinds of step. Their order is stored. */
public enum Verb {
  ONCE("once"),
  EVERY("every"),
  CACHE("cache"),
  LOCK("lock"),
  CLAIM("claim"),
  SCHEDULE("schedule"),
  RATE("rate"),
  HOLD("hold");

  private final String label;

  Verb(String label) {
    this.label = label;
  }

  /** Returns the name in lower case. */
  public String label() {
    return label;
  }

  /** Returns the verb with this label, if there is one. */
  public static @Nullable Verb labelled(String label) {
    for (Verb verb : values()) {
      if (verb.label.equals(label)) {
        return verb;
      }
    }
    return null;
  }

  /** Returns the period that the text spells: a duration, or for a cache also "forever". */
  public long periodMillis(String text) {
    return this == CACHE && text.equals("forever")
        ? StepRequest.FOREVER
        : Durations.parse(text).toMillis();
  }

  /** Returns how long a caller waits unless it says otherwise. */
  public long defaultWaitMillis() {
    return recurs() || this == CLAIM ? 0 : Limits.DURATION_MILLIS;
  }

  /** Returns whether the step becomes due again with time. */
  public boolean recurs() {
    return this == EVERY || this == SCHEDULE;
  }

  /** Returns whether a call may find that there is nothing to do. */
  public boolean maySkip() {
    return this == ONCE || this == CACHE || recurs();
  }
}
