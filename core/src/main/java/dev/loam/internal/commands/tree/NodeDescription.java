package dev.loam.internal.commands.tree;

import static java.util.Objects.requireNonNull;

import dev.loam.Durations;
import dev.loam.Entry;
import dev.loam.Key;
import dev.loam.Lifetime;
import dev.loam.Stat;
import dev.loam.Value;
import dev.loam.internal.machine.LiveNode;
import dev.loam.internal.storage.tree.Node;
import dev.loam.internal.value.Timestamps;
import java.time.Instant;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A node's metadata.
 *
 * @param value the node's value, if that was asked for
 * @param reach the subtree that the node may lead into, if it is a reference
 */
public record NodeDescription(Stat stat, @Nullable Value value, @Nullable Key reach) {
  public static NodeDescription of(LiveNode node, @Nullable Value value) {
    Optional<Instant> expires =
        node.expiresMillis() == Node.NEVER
            ? Optional.empty()
            : Optional.of(Instant.ofEpochMilli(node.expiresMillis()));
    Instant modified = Instant.ofEpochMilli(node.modifiedMillis());
    return new NodeDescription(
        new Stat(
            node.type(),
            node.size(),
            node.version(),
            node.revision(),
            modified,
            node.lifetime(),
            expires),
        value,
        node.reach());
  }

  /** Returns the description as an entry. It must have been asked for with the value. */
  public Entry toEntry() {
    return new Entry(requireNonNull(value), stat);
  }

  /**
   * Returns the JSON object that users are shown, which also travels on the wire. Times are RFC
   * 3339, and a sticky node's {@code duration} and {@code expires} are null.
   */
  public Value toValue() {
    Lifetime lifetime = stat.lifetime();
    Map<String, Value> fields = new HashMap<>();
    fields.put("type", Value.of(stat.type().label()));
    fields.put("size", Value.of(stat.size()));
    fields.put("version", Value.of(stat.version()));
    fields.put("revision", Value.of(stat.revision()));
    fields.put("modified", time(stat.modified().toEpochMilli()));
    fields.put("lifetime", Value.of(lifetime.label()));
    fields.put(
        "duration",
        lifetime.millis() == 0 ? Value.NULL : Value.of(Durations.format(lifetime.duration())));
    fields.put("expires", expiry());
    if (reach != null) {
      fields.put("reference", Value.of(true));
      fields.put("reach", reach.toValue());
    }
    if (value != null) {
      fields.put("value", value);
    }
    return Value.object(fields);
  }

  /** Returns the node's deadline as users are shown it, which is null for a sticky node. */
  public Value expiry() {
    return stat.expires().isEmpty() ? Value.NULL : time(stat.expires().get().toEpochMilli());
  }

  /** Returns a time as users are shown it. */
  public static Value time(long millis) {
    return Value.of(Timestamps.format(millis));
  }

  static NodeDescription fromValue(Value description) {
    Value duration = description.fetch("duration");
    Value expires = description.fetch("expires");
    Stat stat =
        new Stat(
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
    Key reach =
        description
            .get("reach")
            .map(names -> Key.of(names.asList().stream().map(Value::asString).toList()))
            .orElse(null);
    return new NodeDescription(stat, description.get("value").orElse(null), reach);
  }

  private static String constant(Value description, String field) {
    return description.fetch(field).asString().toUpperCase(Locale.ROOT);
  }
}
