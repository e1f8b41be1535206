package dev.loam.internal.commands.topics;

import dev.loam.Value;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A message on its way to one subscriber.
 *
 * @param id the same in every attempt, and higher for each later message
 * @param message null if it is large, and so is fetched only when there is room for it
 * @param failedAttempts the attempts at this subscriber that have failed in a row
 */
public record Delivery(
    long id, String topic, @Nullable Value message, long messageBytes, long failedAttempts) {
  static Delivery fromValue(Value value) {
    List<Value> parts = value.asList();
    return new Delivery(
        parts.get(0).asLong(),
        parts.get(1).asString(),
        parts.get(2).asList().stream().findFirst().orElse(null),
        parts.get(3).asLong(),
        parts.get(4).asLong());
  }

  Value toValue() {
    Value noneOrOne = message == null ? Value.list() : Value.list(message);
    return Value.list(
        Value.of(id), Value.of(topic), noneOrOne, Value.of(messageBytes), Value.of(failedAttempts));
  }

  /** Returns the JSON-RPC call that brings the subscriber the message. */
  public Value body(Value content) {
    Map<String, Value> call =
        Map.of(
            "jsonrpc", Value.of("2.0"),
            "method", Value.of("notify"),
            "params", Value.list(Value.of(topic), content),
            "id", Value.of(id));
    return Value.object(call);
  }
}
