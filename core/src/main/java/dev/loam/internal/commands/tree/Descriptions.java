package dev.loam.internal.commands.tree;

import dev.loam.Durations;
import dev.loam.Lifetime;
import dev.loam.Stat;
import dev.loam.Value;
import dev.loam.internal.machine.LiveNode;
import dev.loam.internal.storage.tree.Node;
import java.time.Instant;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A node's metadata as the JSON object that users are shown: {@code type}, {@code size}, {@code
 * version}, {@code revision}, {@code modified}, {@code lifetime}, {@code duration}, {@code expires}
 * and perhaps {@code value}. Times are RFC 3339; a sticky node's duration and end are null.
 */
public final class Descriptions {
  private Descriptions() {}

  public static Value of(LiveNode node, @Nullable Value value) {
    Lifetime lifetime = node.lifetime();
    Map<String, Value> fields = new HashMap<>();
    fields.put("type", Value.of(node.type().label()));
    fields.put("size", Value.of(node.size()));
    fields.put("version", Value.of(node.version()));
    fields.put("revision", Value.of(node.revision()));
    fields.put("modified", time(node.modifiedMillis()));
    fields.put("lifetime", Value.of(lifetime.label()));
    fields.put(
        "duration",
        lifetime.millis() == 0 ? Value.NULL : Value.of(Durations.format(lifetime.duration())));
    fields.put(
        "expires", node.expiresMillis() == Node.NEVER ? Value.NULL : time(node.expiresMillis()));
    if (value != null) {
      fields.put("value", value);
    }
    return Value.object(fields);
  }

  /** Returns a time as users are shown it. */
  public static Value time(long millis) {
    return Value.of(Instant.ofEpochMilli(millis).toString());
  }

  public static Stat toStat(Value description) {
    Value duration = description.fetch("duration");
    Value expires = description.fetch("expires");
    return new Stat(
        Value.Type.valueOf(constant(description, "type")),
        description.fetch("size").asLong(),
        description.fetch("version").asLong(),
        description.fetch("revision").asLong(),
        Instant.parse(description.fetch("modified").asString()),
        new Lifetime(
            Lifetime.Kind.valueOf(constant(description, "lifetime")),
            duration.equals(Value.NULL) ? 0 : Durations.parse(duration.asString()).toMillis()),
        expires.equals(Value.NULL)
            ? Optional.empty()
            : Optional.of(Instant.parse(expires.asString())));
  }

  private static String constant(Value description, String field) {
    return description.fetch(field).asString().toUpperCase(Locale.ROOT);
  }
}
