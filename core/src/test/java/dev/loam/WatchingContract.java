package dev.loam;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** What every store promises of watches and listeners. */
public abstract class WatchingContract extends StoreFixture {

  private static Event next(Watch watch) throws InterruptedException {
    return watch.poll(PATIENCE).orElseThrow();
  }

  @Test
  void aWatchShowsEachCommitBeneathItsKeyInOrderAndResumes() throws Exception {
    Key watched = A.child("x");
    long start = store.put(B, Value.of(0));
    List<Event> events = new ArrayList<>();
    try (Watch watch = store.watch(watched)) {
      other.put(watched.child("y"), Value.of(1));
      other.put(A.child("elsewhere"), Value.of(1));
      other.put(A, json("{'x':[1],'secret':2}"));
      other.append(watched, Value.of(2));
      other.delete(A);
      for (int i = 0; i < 4; i++) {
        events.add(next(watch));
      }
    }
    assertThat(events)
        .flatMap(Event::changes)
        .map(Event.Change::toValue)
        .containsExactly(
            json("{'op':'put','key':['a','x','y'],'value':1}"),
            json("{'op':'put','key':['a','x'],'value':[1]}"),
            json("{'op':'append','key':['a','x'],'value':[2]}"),
            json("{'op':'delete','key':['a','x']}"));
    try (Watch resumed = other.watch(watched, start)) {
      for (Event event : events) {
        assertThat(next(resumed)).isEqualTo(event);
      }
    }
  }

  @Test
  void eachEditOfAListIsShownAsWhatItWas() throws Exception {
    store.put(A, json("[1,2,3]"));
    List<Value> shown = new ArrayList<>();
    try (Watch watch = store.watch(A)) {
      other.prepend(A, Value.of(0));
      other.remove(A, Value.of(2));
      other.shift(A);
      other.pop(A);
      other.expire(A, Lifetime.ttl(Duration.ofHours(1)));
      while (shown.size() < 5) {
        next(watch).changes().forEach(change -> shown.add(change.toValue()));
      }
    }
    assertThat(shown)
        .containsExactly(
            json("{'op':'prepend','key':['a'],'value':[0]}"),
            json("{'op':'remove','key':['a'],'value':2}"),
            json("{'op':'shift','key':['a'],'value':0}"),
            json("{'op':'pop','key':['a'],'value':3}"),
            json("{'op':'lifetime','key':['a']}"));
  }

  @Test
  void aListenerIsNotPutOffByWritesBetweenMessages() throws Exception {
    try (Watch messages = store.listen("news")) {
      for (int i = 0; i < 3; i++) {
        other.put(A, Value.of(i));
        other.publish("news", "first " + i);
        other.put(A, Value.of(i));
        other.publish("news", "second " + i);
        other.put(A, Value.of(i));
        assertThat(next(messages).changes().get(0).value()).contains(Value.of("first " + i));
        assertThat(next(messages).changes().get(0).value()).contains(Value.of("second " + i));
      }
    }
  }

  @Test
  void expiryHidesANodeAndIsAnEvent() throws Exception {
    try (Watch watch = other.watch(A)) {
      store.put(A.child("x"), json("{'y':1}"), Lifetime.ttl(Duration.ofMillis(200)));
      assertThat(next(watch).changes().get(0).op()).isEqualTo(Event.Op.PUT);
      assertThat(next(watch).changes())
          .containsExactly(
              new Event.Change(Event.Op.EXPIRE, A.child("x"), Optional.empty()), deletionOf(A));
    }
    await().atMost(PATIENCE).until(() -> store.keys().isEmpty());
  }

  private static Event.Change deletionOf(Key key) {
    return new Event.Change(Event.Op.DELETE, key, Optional.empty());
  }

  @Test
  void aParentThatGoesWithItsLastMemberIsAnEvent() throws Exception {
    Key leaf = Key.of("a", "b", "c", "d");
    store.put(A.child("stays"), Value.of(1));
    long start = store.put(leaf, Value.of(1));
    store.delete(leaf);
    store.put(leaf.parent().child("sibling"), Value.of(2));

    try (Watch above = other.watch(A, start);
        Watch between = other.watch(leaf.parent(), start);
        Watch itself = other.watch(leaf, start);
        Watch beside = other.watch(leaf.parent().child("sibling"), start)) {
      assertThat(next(above).changes()).containsExactly(deletionOf(leaf), deletionOf(A.child("b")));
      assertThat(next(between).changes())
          .containsExactly(deletionOf(leaf), deletionOf(leaf.parent()));
      assertThat(next(itself).changes()).containsExactly(deletionOf(leaf));
      assertThat(next(beside).changes().get(0).op()).isEqualTo(Event.Op.PUT);
    }
  }

  @Test
  void aNegativeRevisionIsRefused() {
    store.put(A, Value.of(1));
    assertRefused(LoamException.Kind.INVALID, () -> store.watch(A, -1));
    assertRefused(LoamException.Kind.INVALID, () -> store.listen(A, -2));
    assertRefused(LoamException.Kind.INVALID, () -> store.putIfRevision(A, -1, Value.of(2)));
    assertThat(store.fetch(A)).isEqualTo(Value.of(1));
  }

  @Test
  void aQuietWatchOrListenerKeepsItsPositionCurrent() throws Exception {
    try (Watch changes = store.watch(A);
        Watch messages = store.listen(A)) {
      long elsewhere = other.put(B, Value.of(1));

      for (Watch watch : List.of(changes, messages)) {
        await()
            .atMost(PATIENCE)
            .until(() -> watch.poll(Duration.ZERO).isEmpty() && watch.position() >= elsewhere);
      }
    }
  }
}
