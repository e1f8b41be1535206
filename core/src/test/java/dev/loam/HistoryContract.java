package dev.loam;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.loam.LoamException.Kind;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The past: listing it, reading it, going back to it and parting with it. */
abstract class HistoryContract extends StoreFixture {
  private static final Key X = A.child("x");
  private static final Key Y = A.child("y");

  private Optional<Value> at(long revision, Key key) {
    return other.at(When.revision(revision)).get(key);
  }

  private List<String> lines(Key key) {
    List<String> lines = new ArrayList<>();
    for (Event event : other.history(key, 100)) {
      for (Event.Change change : event.changes()) {
        String value = change.value().map(Value::toJson).orElse("-");
        lines.add(change.op().label() + " " + String.join("/", change.key().names()) + " " + value);
      }
    }
    return lines;
  }

  private static Value members(int count, String text) {
    Map<String, Value> members = new HashMap<>();
    for (int i = 0; i < count; i++) {
      members.put("m" + i, Value.of(text + i));
    }
    return Value.object(members);
  }

  /** Tests may share a store, which emptying leaves with a past. */
  private void startWithoutAPast() {
    store.forget(A);
  }

  @Test
  void aKeysHistoryHasWhatTouchedItNewestFirst() {
    startWithoutAPast();
    long first = store.put(X, json("1"));
    store.put(Y, json("2"));
    store.put(A, json("{'x':3,'z':4}"));
    store.put(B, json("5"));
    store.delete(A);
    assertThat(lines(X)).containsExactly("delete a/x -", "put a/x 3", "put a/x 1");
    assertThat(lines(Y)).containsExactly("delete a/y -", "put a/y 2");
    assertThat(lines(A)).hasSize(4);
    assertThat(other.history(X, When.revision(first), 100)).hasSize(2);
    assertThat(other.history(Key.root(), 2))
        .extracting(Event::by)
        .containsOnly(System.getProperty("user.name"))
        .hasSize(2);
  }

  @Test
  void everyReadWorksInThePast() {
    store.put(A.child("l"), json("[1,2,3]"));
    store.put(X, json("{'n':2}"));
    long then = store.put(Y, json("{'n':1}"));
    Stat stat = store.stat(A).orElseThrow();
    store.policy(A, Policy.NONE.withIndex("n"));
    store.remove(A.child("l"), json("2"));
    store.put(X.child("n"), json("0"));
    store.move(Y, B);
    store.put(B.child("n"), json("9"));
    Operations past = other.at(When.revision(then));
    assertThat(past.fetch(A)).isEqualTo(json("{'l':[1,2,3],'x':{'n':2},'y':{'n':1}}"));
    assertThat(past.fetch(Key.of("a", "l", "1"))).isEqualTo(json("2"));
    assertThat(past.keys()).containsExactly("a");
    assertThat(past.stat(A)).contains(stat);
    assertThat(past.find(Find.in(A).where(Where.parse("n>0")).sort("n").reverse()).names())
        .containsExactly("x", "y");
    assertThat(past.find(Find.in(A).reverse()).names()).containsExactly("y", "x", "l");
    assertRefused(Kind.INVALID, () -> past.put(A, Value.NULL));
    assertThat(other.at(When.ago(Duration.ZERO)).fetch(B)).isEqualTo(json("{'n':9}"));
  }

  @Test
  void aPointThatIsNotKeptIsRefusedWithTheOldestThatIs() {
    long first = store.put(A, json("1"));
    long last = store.put(A, json("2"));
    assertThatThrownBy(() -> at(last + 1000, A)).hasMessageContaining("the newest is");
    assertThatThrownBy(() -> other.at(When.parse("2001-01-01"))).hasMessageContaining("oldest");
    store.compact();
    assertThatThrownBy(() -> at(first, A)).hasMessageContaining("the oldest that is kept is");
    assertThat(store.undo(A)).isEmpty();
  }

  @Test
  void eachUndoGoesFurtherBackAndCanItselfBeReverted() {
    startWithoutAPast();
    store.put(A, json("1"));
    store.put(A, json("2"));
    long last = store.put(A, json("3"));
    assertThat(store.undo(A).orElseThrow().revision()).isEqualTo(last);
    assertThat(store.fetch(A)).isEqualTo(json("2"));
    store.undo(A);
    assertThat(store.fetch(A)).isEqualTo(json("1"));
    store.undo(A);
    assertThat(store.get(A)).isEmpty();
    assertThat(store.undo(A)).isEmpty();
    store.revert(A, When.revision(last));
    assertThat(other.fetch(A)).isEqualTo(json("3"));
  }

  @Test
  void aLargeSubtreeComesBackWithItsIndexAndIsWatched() throws Exception {
    Value large = members(3000, "value ");
    store.policy(A, Policy.NONE.withUnique("."));
    long whole = store.put(A, large);
    store.put(A, json("0"));
    try (Watch watch = other.watch(A.child("m7"))) {
      store.undo(A);
      assertThat(watch.poll(PATIENCE).orElseThrow().changes().get(0).value())
          .contains(json("'value 7'"));
    }
    assertThat(other.fetch(A)).isEqualTo(large);
    store.put(A.child("m7"), json("'changed'"));
    store.delete(A);
    store.revert(A, When.revision(whole));
    assertThat(other.fetch(A)).isEqualTo(large);
    assertThat(other.explain(Find.in(A).where(Where.parse(".=x")))).startsWith("index");
    assertThat(other.count(Find.in(A).where(Where.parse(".=value 7")))).isOne();
    assertThat(store.check()).startsWith("ok");
  }

  @Test
  void aRevertLeavesStepsAlone() {
    long before = store.put(X, json("1"));
    store.once(A.child("step"), () -> Value.NULL);
    store.put(X, json("2"));
    Value record = store.fetch(A.child("step"));
    store.revert(A, When.revision(before));
    assertThat(store.fetch(X)).isEqualTo(json("1"));
    store.revert(A, When.revision(before - 1));
    assertThat(store.keys(A)).containsExactly("step");
    assertThat(store.fetch(A.child("step"))).isEqualTo(record);
    assertRefused(Kind.INVALID, () -> store.undo(A.child("step")));
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 3000})
  void aParentComesBackWithoutTheLeasesThatItHad(int otherMembers) {
    if (otherMembers > 0) {
      store.put(A, members(otherMembers, "value "));
    }
    long[] held = new long[1];
    store.lock(
        A.child("lock"),
        () -> store.hold(Y, json("'leader'"), () -> held[0] = store.put(X, json("1"))));
    assertThat(at(held[0], A.child("lock").child("running"))).isPresent();
    store.delete(A);
    store.revert(A, When.revision(held[0]));
    assertThat(other.get(X)).contains(json("1"));
    assertThat(other.get(Y)).isEmpty();
    assertThat(other.get(A.child("lock").child("running"))).isEmpty();
  }

  @Test
  void undoingAnAppendToALongListTakesOnlyThatItem() {
    Value items = Value.list(List.copyOf(members(5000, "a longer item ").asMap().values()));
    store.put(A, items);
    store.append(A, json("1"));
    store.undo(A);
    assertThat(other.fetch(A)).isEqualTo(items);
    assertThat(other.history(A, 1).get(0).changes())
        .containsExactly(new Event.Change(Event.Op.POP, A, Optional.of(json("1"))));
  }

  @Test
  void aRevertThatWouldBreakUniquenessIsRefused() {
    store.policy(A, Policy.NONE.withUnique("."));
    long taken = store.put(X, json("1"));
    store.put(X, json("2"));
    store.put(Y, json("1"));
    assertRefused(Kind.DUPLICATE, () -> store.revert(X, When.revision(taken)));
    store.revert(A, When.revision(taken));
    assertThat(other.fetch(A)).isEqualTo(json("{'x':1}"));
  }

  @Test
  void aDeletedValueComesBackWithItsDeadline() {
    store.put(A, json("1"), Lifetime.ttl(Duration.ofHours(1)));
    Optional<Instant> expires = store.stat(A).orElseThrow().expires();
    store.delete(A);
    store.undo(A);
    assertThat(store.stat(A).orElseThrow().expires()).isEqualTo(expires);
    store.expire(A, Lifetime.sticky());
    store.undo(A);
    assertThat(store.stat(A).orElseThrow().expires()).isEqualTo(expires);
  }

  @Test
  void forgettingLeavesTheSiblingsPast() {
    long both = store.put(A, json("{'x':'secret','y':'kept'}"));
    store.delete(A);
    store.forget(X);
    assertThat(lines(X)).isEmpty();
    assertRefused(Kind.INVALID, () -> at(both, X));
    assertThat(at(both, A)).contains(json("{'y':'kept'}"));
    store.undo(A);
    assertThat(store.fetch(A)).isEqualTo(json("{'y':'kept'}"));
  }

  @Test
  void aPolicyKeepsNothingOrOutlastsCompaction() {
    store.policy(Key.root(), Policy.NONE.withHistory(Duration.ZERO));
    store.policy(A, Policy.NONE.withHistory(Duration.ofDays(30)));
    long first = store.put(X, json("1"));
    store.put(X, json("2"));
    store.put(B, json("1"));
    store.compact();
    assertThat(at(first, X)).contains(json("1"));
    assertThat(lines(B)).isEmpty();
    assertThatThrownBy(() -> at(first, B)).hasMessageContaining("has no history");
    assertThat(other.policy(A).toValue()).isEqualTo(json("{'history':'30d'}"));
  }

  @Test
  void watchesAndTopicsResumeFromTheHistoryOnceTheLogIsGone() throws Exception {
    long start = store.put(X, json("[1]"));
    List<Event> live = new ArrayList<>();
    try (Watch watch = other.watch(A, start)) {
      store.append(X, json("2"), json("3"));
      store.publish(A, json("'news'"));
      store.shift(X);
      store.put(X.child("-1"), json("4"));
      store.move(X, Y);
      store.delete(Y);
      while (live.size() < 5) {
        live.add(watch.poll(PATIENCE).orElseThrow());
      }
    }
    store.forget(B);
    try (Watch watch = store.watch(A, start);
        Watch topic = store.listen(A, start)) {
      for (Event event : live) {
        assertThat(watch.poll(PATIENCE)).contains(event);
      }
      assertThat(topic.poll(PATIENCE).orElseThrow().changes().get(0).value())
          .contains(json("'news'"));
    }
  }

  @Test
  void aWatchWithASnapshotMissesAndRepeatsNothing() throws Exception {
    store.put(A, json("0"));
    var writer =
        threads.submit(
            () -> {
              for (int i = 0; i < 30; i++) {
                store.increment(A, 1);
              }
            });
    try (Watch watch = other.watchWithSnapshot(A)) {
      Event.Change first = watch.poll(PATIENCE).orElseThrow().changes().get(0);
      assertThat(first.op()).isEqualTo(Event.Op.SNAPSHOT);
      for (long count = first.value().orElseThrow().asLong() + 1; count <= 30; count++) {
        assertThat(watch.poll(PATIENCE).orElseThrow().changes().get(0).value())
            .contains(Value.of(count));
      }
    }
    writer.get();
  }
}
