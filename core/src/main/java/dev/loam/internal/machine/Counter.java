package dev.loam.internal.machine;

import dev.loam.Key;
import dev.loam.Value;

/** The store-wide numbers that only rise, and that users may compare or use to spot a repeat. */
public enum Counter {
  /** The fencing tokens of leases. */
  FENCE("fence"),

  /** The ids of webhook deliveries and of subscriptions. */
  TOPIC_SERIAL("topic-serial");

  private final String area;

  Counter(String area) {
    this.area = area;
  }

  /** Returns a number that is higher than any returned before. */
  public long next(Context context) {
    return raiseTo(context, 1);
  }

  /** Returns whether a key is that of some counter's record. */
  static boolean owns(Key key) {
    for (Counter counter : values()) {
      if (SystemKeys.of(counter.area).equals(key)) {
        return true;
      }
    }
    return false;
  }

  /** Returns the next number, which is at least the given one. */
  long raiseTo(Context context, long least) {
    Key key = SystemKeys.of(area);
    LiveNode last = context.inspect(key);
    long next = Math.max(least, last == null ? 0 : last.value().asLong() + 1);
    context.edit().put(key, Value.of(next), null);
    return next;
  }
}
