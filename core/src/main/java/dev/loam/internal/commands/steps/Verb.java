package dev.loam.internal.commands.steps;

import dev.loam.Durations;
import dev.loam.internal.value.Limits;
import dev.loam.internal.value.codec.Coded;
import org.jspecify.annotations.Nullable;

/** The kinds of step. */
public enum Verb implements Coded {
  ONCE(0, "once"),
  EVERY(1, "every"),
  CACHE(2, "cache"),
  LOCK(3, "lock"),
  CLAIM(4, "claim");

  private final int code;
  private final String label;

  Verb(int code, String label) {
    this.code = code;
    this.label = label;
  }

  @Override
  public int code() {
    return code;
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
    return this == EVERY || this == CLAIM ? 0 : Limits.DURATION_MILLIS;
  }
}
