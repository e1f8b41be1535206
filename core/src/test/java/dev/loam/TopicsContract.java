package dev.loam;

import static dev.loam.internal.client.BackedStore.backendOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.loam.internal.commands.topics.TopicCommands;
import dev.loam.internal.commands.tree.Composites;
import dev.loam.internal.machine.Access;
import dev.loam.internal.machine.Command;
import dev.loam.internal.value.Limits;
import dev.loam.internal.webhooks.Receiver;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** What {@link Topics} promises wherever the store lives. The store need not be empty. */
public abstract class TopicsContract extends StoreFixture {
  private final Key home = Key.of("topics-" + UUID.randomUUID());
  private final Key news = home.child("news");

  /** It accepts nothing, so that messages keep waiting where a server delivers them. */
  private final Receiver subscriber = new Receiver().answerWith(503);

  @AfterEach
  void closeSubscriber() {
    subscriber.close();
  }

  @Test
  void everyListenerGetsTheMessagesOfItsTopicInOrder() throws InterruptedException {
    List<Value> sent =
        List.of(
            Value.of("é\n"), Value.parse("{\"n\":1.10}"), Value.NULL, Value.of(new byte[] {-1}));
    store.publish(news, Value.of("too early"));
    try (Watch first = store.listen(news);
        Watch second = store.listen(news)) {
      store.publish(home, Value.of("above"));
      store.publish(news.child("local"), Value.of("beneath"));
      store.put(news, Value.of("a write"));
      sent.forEach(message -> store.publish(news, message));
      assertThat(take(first, sent.size())).isEqualTo(sent);
      assertThat(take(second, sent.size())).isEqualTo(sent);
    }
  }

  @Test
  void aTopicIsNoPartOfTheTree() throws InterruptedException {
    try (Watch watch = store.watch(home)) {
      store.publish(news, Value.of("hello"));
      assertThat(store.contains(home)).isFalse();
      long revision = store.put(news, Value.of(1));
      assertThat(watch.next().orElseThrow().revision()).isEqualTo(revision);
    }
  }

  @Test
  void aListenerResumesAfterARevision() throws InterruptedException {
    try (Watch live = store.listen(news)) {
      long first = store.publish(news, Value.of(1));
      store.publish(news, Value.of(2));
      assertThat(live.next().orElseThrow().revision()).isEqualTo(first);
      try (Watch resumed = store.listen(news, first)) {
        assertThat(take(resumed, 1)).containsExactly(Value.of(2));
      }
    }
  }

  @Test
  void aTransactionPublishesOnlyIfItCommits() throws InterruptedException {
    store.subscribe(news, url("a"));
    try (Watch listener = store.listen(news)) {
      store.transaction(
          tx -> {
            tx.publish(news, Value.of("aborted"));
            tx.abort();
          });
      assertThat(store.subscriptions(news).get(0).waiting()).isZero();
      store.transaction(
          tx -> {
            tx.put(home.child("done"), Value.of(true));
            tx.publish(news, Value.of("one"));
            tx.publish(news, Value.of("two"));
          });
      Event event = listener.next().orElseThrow();
      assertThat(messages(event)).containsExactly(Value.of("one"), Value.of("two"));
      assertThat(event.revision()).isEqualTo(store.stat(home).orElseThrow().revision());
    }
    assertThat(store.subscriptions(news).get(0).waiting()).isEqualTo(2);
    store.unsubscribe(news, url("a"));
  }

  @Test
  void publishingInATransactionConflictsWithNoOtherPublish() {
    store.subscribe(news, url("a"));
    store.transaction(
        tx -> {
          tx.publish(news, Value.of("inside"));
          CompletableFuture.runAsync(() -> store.publish(news, Value.of("outside"))).join();
        });
    assertThat(store.subscriptions(news).get(0).waiting()).isEqualTo(2);
    store.unsubscribe(news, url("a"));
  }

  @Test
  void subscribingTwiceIsOneSubscriptionAndTheNewestIsListedFirst() {
    assertThat(store.subscribers(news)).isEmpty();
    assertThat(store.subscribe(news, url("b"))).isTrue();
    assertThat(store.subscribe(news, url("a"))).isTrue();
    assertThat(store.subscribe(news, url("c"))).isTrue();
    assertThat(store.subscribe(news, url("b"))).isFalse();
    assertThat(store.subscribers(news)).containsExactly(url("c"), url("a"), url("b"));
    assertThat(store.unsubscribe(news, url("a"))).isTrue();
    assertThat(store.unsubscribe(news, url("a"))).isFalse();
    assertThat(store.subscribers(news)).containsExactly(url("c"), url("b"));
    assertThat(store.subscribers(home)).isEmpty();
  }

  @Test
  void unsubscribingDropsWhatWaitsOnThatTopicAlone() {
    Key sport = home.child("sport");
    store.subscribe(news, url("a"));
    store.subscribe(sport, url("a"));
    IntStream.range(0, 5).forEach(i -> store.publish(i % 2 == 0 ? news : sport, Value.of(i)));
    store.unsubscribe(news, url("a"));
    store.subscribe(news, url("a"));
    assertThat(store.subscriptions(home))
        .extracting(Subscription::topic, Subscription::waiting)
        .containsExactly(tuple(news, 0L), tuple(sport, 2L));
    store.unsubscribe(sport, url("a"));
  }

  @Test
  void badInputIsRefused() {
    for (String bad :
        List.of("", "word", "file:///x", "http://", "http://h:99999", "http://h/a b")) {
      assertThatThrownBy(() -> store.subscribe(news, bad)).hasMessageContaining("give a URL");
    }
    assertThatThrownBy(() -> store.subscribe(news, url("x".repeat(Limits.NAME_BYTES))))
        .hasMessageContaining("4 KiB");
    assertThatThrownBy(() -> store.publish(Key.root(), Value.NULL)).hasMessageContaining("name");
    assertThat(store.subscribers(news)).isEmpty();
  }

  @Test
  void limitedAccessLimitsTopics() {
    Access elsewhere = new Access(home.child("other"), false);
    Access readOnly = new Access(home, true);
    for (Command<?> write :
        List.of(
            new TopicCommands.Publish(news, Value.NULL),
            TopicCommands.Subscribe.url(news, url("a")),
            new TopicCommands.Unsubscribe(news, url("a")))) {
      assertDenied(elsewhere, write);
      assertDenied(readOnly, write);
    }
    assertDenied(elsewhere, new TopicCommands.Subscribers(news));
    assertDenied(elsewhere, new TopicCommands.Subscriptions(home));
  }

  private void assertDenied(Access access, Command<?> command) {
    assertThatThrownBy(() -> backendOf(store).execute(Composites.Guarded.of(access, command)))
        .isInstanceOfSatisfying(
            LoamException.class, e -> assertThat(e.kind()).isEqualTo(LoamException.Kind.DENIED));
  }

  private String url(String path) {
    return subscriber.url() + "/" + path;
  }

  private static List<Value> take(Watch watch, int count) throws InterruptedException {
    List<Value> messages = new ArrayList<>();
    while (messages.size() < count) {
      messages.addAll(messages(watch.poll(Duration.ofMinutes(1)).orElseThrow()));
    }
    return messages;
  }

  private static List<Value> messages(Event event) {
    return event.changes().stream().map(change -> change.value().orElseThrow()).toList();
  }
}
