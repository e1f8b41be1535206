package dev.loam;

import java.util.List;

/**
 * Publishing and subscribing. A topic is named by a {@link Key}, but is no part of the tree: it
 * holds no value and needs no creating. A message reaches those who {@linkplain #listen(Key)
 * listen} to exactly that topic, and is queued for each URL that is {@linkplain #subscribe(Key,
 * String) subscribed} to it. Where a topic is given as a string, it is the key of that one name.
 */
public interface Topics {
  /**
   * Publishes a message, and returns the revision of the commit. By then it is durably queued for
   * the subscribers, and a server that has the store open will deliver it.
   */
  long publish(Key topic, Value message);

  /** Publishes a text. */
  default long publish(String topic, String text) {
    return publish(Key.of(topic), Value.of(text));
  }

  /**
   * Listens to the messages that any process publishes from now on. Each {@link Event} holds those
   * of one commit, as the values of its changes.
   */
  Watch listen(Key topic);

  /** Listens to the messages that follow a revision, as far back as the store's history reaches. */
  Watch listen(Key topic, long afterRevision);

  /** Listens to the messages that are published from now on. */
  default Watch listen(String topic) {
    return listen(Key.of(topic));
  }

  /**
   * Subscribes a webhook: each later message is sent to the http or https URL, at least once and in
   * order. Returns false, and changes nothing, if the URL was subscribed already.
   */
  boolean subscribe(Key topic, String url);

  /** Subscribes a webhook, and returns whether the subscription is new. */
  default boolean subscribe(String topic, String url) {
    return subscribe(Key.of(topic), url);
  }

  /** Ends a subscription and drops its undelivered messages; returns whether there was one. */
  boolean unsubscribe(Key topic, String url);

  /** Ends a subscription, and returns whether there was one. */
  default boolean unsubscribe(String topic, String url) {
    return unsubscribe(Key.of(topic), url);
  }

  /** Returns a topic's subscribers, newest first. */
  List<String> subscribers(Key topic);

  /** Returns a topic's subscribers, newest first. */
  default List<String> subscribers(String topic) {
    return subscribers(Key.of(topic));
  }

  /**
   * Returns every subscription to a topic at or beneath the key, with the state of its deliveries.
   */
  List<Subscription> subscriptions(Key key);
}
