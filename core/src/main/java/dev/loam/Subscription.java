package dev.loam;

import java.time.Instant;
import java.util.Map;
import java.util.Optional;

/**
 * One subscriber of one topic, and the state of deliveries to it.
 *
 * @param waiting the topic's messages that are yet to be delivered to it
 * @param dropped the topic's messages that it will never get, because its backlog was full
 * @param failure why the messages are held up, if an attempt has failed
 */
public record Subscription(
    Key topic, String subscriber, long waiting, long dropped, Optional<Failure> failure) {
  /**
   * The last attempt at the oldest message that waits for a subscriber, on any topic.
   *
   * @param deliveryId the id that the message is sent with
   * @param attempts the attempts that have failed in a row
   * @param reason one line, such as "the subscriber answered 500"
   */
  public record Failure(long deliveryId, long attempts, Instant time, String reason) {
    private static Failure fromValue(Value value) {
      return new Failure(
          value.fetch("id").asLong(),
          value.fetch("attempts").asLong(),
          Instant.parse(value.fetch("time").asString()),
          value.fetch("reason").asString());
    }

    private Value toValue() {
      return Value.object(
          Map.of(
              "id", Value.of(deliveryId),
              "attempts", Value.of(attempts),
              "time", Value.of(time.toString()),
              "reason", Value.of(reason)));
    }
  }

  /** Reads what {@link #toValue} returns. */
  public static Subscription fromValue(Value value) {
    Value failure = value.fetch("failure");
    return new Subscription(
        Key.of(value.fetch("topic").asList().stream().map(Value::asString).toList()),
        value.fetch("subscriber").asString(),
        value.fetch("waiting").asLong(),
        value.fetch("dropped").asLong(),
        failure.equals(Value.NULL) ? Optional.empty() : Optional.of(Failure.fromValue(failure)));
  }

  /** Returns the object that the shell and the HTTP API show. */
  public Value toValue() {
    return Value.object(
        Map.of(
            "topic", topic.toValue(),
            "subscriber", Value.of(subscriber),
            "waiting", Value.of(waiting),
            "dropped", Value.of(dropped),
            "failure", failure.map(Failure::toValue).orElse(Value.NULL)));
  }
}
