package dev.loam;

import static java.util.Objects.requireNonNull;

import dev.loam.backend.Feed;
import dev.loam.backend.Interest;
import dev.loam.machine.Command;
import dev.loam.topic.TopicCommands;
import java.util.List;

/**
 * Publishing and subscribing. A topic is named by a {@link Key}, but is no part of the tree: it
 * holds no value and needs no creating. A message reaches those who {@linkplain #listen(Key)
 * listen} to exactly that topic, and is queued for each URL that is {@linkplain #subscribe(Key,
 * String) subscribed} to it. Where a topic is given as a string, it is the key of that one name.
 */
public interface Topics extends Backed {
  /**
   * Publishes a message, and returns the revision of the commit. By then it is durably queued for
   * the subscribers, and a server that has the store open will deliver it.
   */
  default long publish(Key topic, Value message) {
    return result(new TopicCommands.Publish(topic, message)).fetch("revision").asLong();
  }

  /** Publishes a text. */
  default long publish(String topic, String text) {
    return publish(Key.of(topic), Value.of(text));
  }

  /**
   * Listens to the messages that any process publishes from now on. Each {@link Event} holds those
   * of one commit, as the values of its changes.
   */
  default Watch listen(Key topic) {
    return backend().follow(Interest.topic(TopicCommands.checkTopic(topic)), Feed.NOW);
  }

  /** Listens to the messages that follow a revision, as far as the store's history reaches. */
  default Watch listen(Key topic, long afterRevision) {
    return backend()
        .follow(
            Interest.topic(TopicCommands.checkTopic(topic)), Limits.checkRevision(afterRevision));
  }

  /** Listens to the messages that are published from now on. */
  default Watch listen(String topic) {
    return listen(Key.of(topic));
  }

  /**
   * Has each later message sent to an http or https URL, at least once and in order. Returns false
   * if it was subscribed already, which stays one subscription.
   */
  default boolean subscribe(Key topic, String url) {
    return result(TopicCommands.Subscribe.url(topic, url)).asBoolean();
  }

  /** Has each later message sent to a URL, and returns whether the subscription is new. */
  default boolean subscribe(String topic, String url) {
    return subscribe(Key.of(topic), url);
  }

  /** Ends a subscription and drops what waits for it; returns whether there was one. */
  default boolean unsubscribe(Key topic, String url) {
    return result(new TopicCommands.Unsubscribe(topic, url)).asBoolean();
  }

  /** Ends a subscription, and returns whether there was one. */
  default boolean unsubscribe(String topic, String url) {
    return unsubscribe(Key.of(topic), url);
  }

  /** Returns a topic's subscribers, newest first. */
  default List<String> subscribers(Key topic) {
    return result(new TopicCommands.Subscribers(topic)).asList().stream()
        .map(Value::asString)
        .toList();
  }

  /** Returns a topic's subscribers, newest first. */
  default List<String> subscribers(String topic) {
    return subscribers(Key.of(topic));
  }

  /** Returns every subscription to a topic at or beneath the key, with how its deliveries fare. */
  default List<Subscription> subscriptions(Key key) {
    return result(new TopicCommands.Subscriptions(key)).asList().stream()
        .map(Subscription::fromValue)
        .toList();
  }

  private Value result(Command command) {
    return requireNonNull(backend().execute(command));
  }
}
