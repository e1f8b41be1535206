package dev.loam.internal.webhooks;

import static dev.loam.internal.client.BackedStore.backendOf;
import static dev.loam.internal.webhooks.Receiver.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.loam.Key;
import dev.loam.Loam;
import dev.loam.Store;
import dev.loam.Subscription;
import dev.loam.Value;
import dev.loam.internal.backend.Backend;
import dev.loam.internal.memory.Heap;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(180)
class WebhookDispatcherTest {
  private static final Key NEWS = Key.of("news");

  private final Deque<AutoCloseable> opened = new ArrayDeque<>();
  private final List<String> warnings = new CopyOnWriteArrayList<>();
  @TempDir Path directory;
  private Store store;
  private Receiver receiver;

  @BeforeEach
  void open() {
    receiver = keep(new Receiver());
    store = keep(Loam.open(directory.resolve("store")));
  }

  @AfterEach
  void closeAll() throws Exception {
    while (!opened.isEmpty()) {
      opened.pop().close();
    }
  }

  @Test
  void aDeliveryIsAJsonRpcCallOfNotify() {
    Key topic = Key.of("chat", "café");
    store.subscribe(topic, receiver.url().replace("//", "//ann:pw@") + "/in%20box?a=1#part");
    startCourier(store);
    store.publish(topic, Value.parse("{\"n\":1.10}"));
    eventually(() -> !receiver.notices().isEmpty());

    Receiver.Notice notice = receiver.notices().get(0);
    assertThat(notice.target()).isEqualTo("/in%20box?a=1");
    assertThat(notice.body().toJson())
        .isEqualTo(
            "{\"id\":%d,\"jsonrpc\":\"2.0\",\"method\":\"notify\",\"params\":[\"chat/café\",{\"n\":1.10}]}",
            notice.id());
    assertThat(notice.headers().getFirst(WebhookDispatcher.ID_HEADER))
        .isEqualTo(Long.toString(notice.id()));
    assertThat(notice.headers().getFirst("Authorization")).isEqualTo("Basic YW5uOnB3");
    assertThat(notice.headers().getFirst("Content-Type")).isEqualTo("application/json");
    assertThat(notice.headers().getFirst("Content-Length")).isNotNull();
  }

  @Test
  void aCourierWithNothingToSendStopsReadingTheStore() {
    AtomicInteger reads = new AtomicInteger();
    AtomicInteger looks = new AtomicInteger();
    InvocationHandler counting =
        (proxy, method, arguments) -> {
          reads.addAndGet(method.getName().equals("execute") ? 1 : 0);
          return method.invoke(backendOf(store), arguments);
        };
    Backend counted =
        (Backend)
            Proxy.newProxyInstance(
                Backend.class.getClassLoader(), new Class<?>[] {Backend.class}, counting);
    keep(
        WebhookDispatcher.start(
            counted,
            Heap.newBudget(),
            AddressGuard.loopbackOnly(),
            () -> looks.incrementAndGet() > 0,
            warnings::add));

    eventually(() -> looks.get() >= 3);

    assertThat(reads).hasValue(1);
  }

  @Test
  void twoCouriersSendEachMessageOnceAndInOrderAcrossTopics() {
    Store other = keep(Loam.open(directory.resolve("store")));
    store.subscribe("even", receiver.url());
    store.subscribe("odd", receiver.url());
    startCourier(store);
    startCourier(other);
    List<String> sent = IntStream.range(0, 60).mapToObj(Integer::toString).toList();
    for (int i = 0; i < sent.size(); i++) {
      (i % 3 == 0 ? other : store).publish(i % 2 == 0 ? "even" : "odd", sent.get(i));
    }
    eventually(() -> store.subscriptions(Key.root()).stream().allMatch(s -> s.waiting() == 0));
    assertThat(receiver.accepted()).isEqualTo(sent);
  }

  @Test
  void aFailedDeliveryIsListedAndRepeatedWithItsIdBeforeAnyLaterOne() {
    store.subscribe(NEWS, receiver.answerWith(500).url() + "/secret");
    store.publish("news", "one");
    store.publish("news", "two");
    startCourier(store);
    eventually(() -> subscription().failure().filter(f -> f.attempts() >= 2).isPresent());
    assertThat(subscription().waiting()).isEqualTo(2);
    Subscription.Failure failure = subscription().failure().orElseThrow();
    assertThat(failure.reason()).isEqualTo("the subscriber answered 500");
    assertThat(receiver.notices()).allMatch(notice -> notice.id() == failure.deliveryId());
    eventually(() -> !warnings.isEmpty());
    assertThat(warnings).singleElement().asString().contains("500").doesNotContain("secret");

    assertThat(receiver.answerWith(200).awaitAccepted(2)).containsExactly("one", "two");
    eventually(() -> subscription().waiting() == 0);
    assertThat(subscription().failure()).isEmpty();
  }

  @Test
  void aSilentSubscriberHoldsUpNoOther() {
    Receiver silent = keep(new Receiver()).answerWith(Receiver.SILENCE);
    store.subscribe(NEWS, silent.url());
    startCourier(store);
    store.publish("news", "zero");
    eventually(() -> !silent.notices().isEmpty());
    store.subscribe(NEWS, receiver.url());
    store.publish("news", "one");
    store.publish("news", "two");
    assertThat(receiver.awaitAccepted(2)).containsExactly("one", "two");
    assertThat(silent.notices()).extracting(Receiver.Notice::text).containsOnly("zero");
  }

  @Test
  void largeAndSmallMessagesKeepTheirOrder() {
    List<String> sent = List.of("one", "x".repeat(1 << 20), "three");
    store.subscribe(NEWS, receiver.url());
    sent.forEach(text -> store.publish("news", text));
    startCourier(store);

    assertThat(receiver.awaitAccepted(3)).isEqualTo(sent);
  }

  @Test
  void aRedirectIsNotFollowed() {
    store.subscribe(NEWS, receiver.answerWith(307).url() + "/hook");
    store.publish("news", "one");
    startCourier(store);
    eventually(() -> subscription().failure().isPresent());
    assertThat(subscription().failure().orElseThrow().reason())
        .endsWith("307, and redirects are not followed");
    assertThat(receiver.notices()).extracting(Receiver.Notice::target).containsOnly("/hook");
  }

  @Test
  void whatTheGuardRefusesIsNotCalled() {
    store.subscribe(NEWS, receiver.url());
    store.publish("news", "one");
    AddressGuard guard = new AddressGuard(List.of(), () -> List.of(receiver.address()));
    keep(
        WebhookDispatcher.start(
            backendOf(store), Heap.newBudget(), guard, () -> true, warnings::add));
    eventually(() -> subscription().failure().isPresent());
    assertThat(subscription().failure().orElseThrow().reason()).contains("Loam's own listeners");
    assertThat(receiver.notices()).isEmpty();
  }

  @Test
  void onlyALeaderSends() {
    store.subscribe(NEWS, receiver.url());
    AtomicBoolean leads = new AtomicBoolean();
    AtomicInteger refusals = new AtomicInteger();
    keep(
        WebhookDispatcher.start(
            backendOf(store),
            Heap.newBudget(),
            AddressGuard.loopbackOnly(),
            () -> leads.get() || refusals.incrementAndGet() < 0,
            warnings::add));
    int before = refusals.get();
    store.publish("news", "one");
    eventually(() -> refusals.get() > before + 1);
    assertThat(receiver.notices()).isEmpty();
    leads.set(true);
    assertThat(receiver.awaitAccepted(1)).containsExactly("one");
  }

  @Test
  void oneAttemptGivesUpOnSilenceAndALaterOneSendsTheBacklog() {
    store.subscribe(NEWS, receiver.answerWith(Receiver.SILENCE).url());
    store.publish("news", "one");
    assertThat(WebhookDispatcher.attemptOnce(backendOf(store), NEWS))
        .singleElement()
        .asString()
        .contains("no reply within 2s");
    receiver.answerWith(200);
    store.publish("news", "two");
    eventually(
        () ->
            WebhookDispatcher.attemptOnce(backendOf(store), NEWS).isEmpty()
                && subscription().waiting() == 0);
    assertThat(receiver.accepted().stream().distinct()).containsExactly("one", "two");
  }

  @Test
  void theBackoffDoublesUpToHalfAMinute() {
    assertThat(LongStream.of(1, 2, 3, 7, 8, 1_000_000).map(WebhookDispatcher::backoffMillis))
        .containsExactly(250L, 500L, 1_000L, 16_000L, 30_000L, 30_000L);
  }

  private Subscription subscription() {
    return store.subscriptions(NEWS).get(0);
  }

  private void startCourier(Store on) {
    keep(
        WebhookDispatcher.start(
            backendOf(on),
            Heap.newBudget(),
            AddressGuard.loopbackOnly(),
            () -> true,
            warnings::add));
  }

  private <T extends AutoCloseable> T keep(T resource) {
    opened.push(resource);
    return resource;
  }
}
