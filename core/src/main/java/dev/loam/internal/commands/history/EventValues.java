package dev.loam.internal.commands.history;

import dev.loam.Event;
import dev.loam.Key;
import dev.loam.Value;
import dev.loam.internal.value.Timestamps;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Events as the values that results and printed lines hold. */
public final class EventValues {
  private EventValues() {}

  /** Reads what {@link Event#toValue} has made. */
  static Event read(Value value) {
    List<Event.Change> changes = new ArrayList<>();
    for (Value change : value.fetch("changes").asList()) {
      List<String> names = new ArrayList<>();
      for (Value name : change.fetch("key").asList()) {
        names.add(name.asString());
      }
      Event.Op op = Event.Op.valueOf(change.fetch("op").asString().toUpperCase(Locale.ROOT));
      changes.add(new Event.Change(op, Key.of(names), change.get("value")));
    }
    return new Event(
        value.fetch("revision").asLong(),
        Instant.parse(value.fetch("time").asString()),
        changes,
        value.get("by").orElse(Value.of("")).asString());
  }

  /** Returns the line that the shell prints for a change, given that change's own fields. */
  public static Value line(Event event, Map<String, Value> change) {
    Map<String, Value> fields = new HashMap<>(change);
    fields.put("revision", Value.of(event.revision()));
    fields.put("time", Value.of(Timestamps.format(event.time().toEpochMilli())));
    if (!event.by().isEmpty()) {
      fields.put("by", Value.of(event.by()));
    }
    return Value.object(fields);
  }
}
