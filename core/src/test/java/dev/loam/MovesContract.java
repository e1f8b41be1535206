package dev.loam;

import static org.assertj.core.api.Assertions.assertThat;

import dev.loam.LoamException.Kind;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What every store promises of moving and copying. */
public abstract class MovesContract extends StoreFixture {
  private static final Lifetime HOUR = Lifetime.ttl(Duration.ofHours(1));

  private static Value wide(int count, String text) {
    Map<String, Value> members = new HashMap<>();
    for (int i = 0; i < count; i++) {
      members.put("m" + i, Value.of(text + i));
    }
    return Value.object(members);
  }

  @Test
  void aCopyIsIndependentAndAMoveLeavesNothing() {
    store.put(A.child("x"), wide(100, "v"));
    store.copy(A, B);
    store.put(Key.of("b", "x", "m1"), Value.of(true));
    store.move(A.child("x"), Key.of("c", "d"));
    assertThat(other.keys()).containsExactly("b", "c");
    assertThat(other.fetch(Key.of("c", "d"))).isEqualTo(wide(100, "v"));
    store.move(B.child("x"), B, IfExists.REPLACE);
    assertThat(other.fetch(B.child("m1"))).isEqualTo(Value.of(true));
  }

  @Test
  void aRefusalChangesNothing() {
    long revision = store.put(Key.root(), json("{'a':{'x':{'y':1}},'b':1,'l':[[1]]}"));
    assertRefused(Kind.WRONG_TYPE, () -> store.move(A, B));
    assertRefused(Kind.WRONG_TYPE, () -> store.copy(A, B.child("x")));
    assertRefused(Kind.MISSING, () -> store.move(Key.of("c"), Key.of("d")));
    assertRefused(Kind.INVALID, () -> store.move(A, A, IfExists.REPLACE));
    assertRefused(Kind.INVALID, () -> store.copy(A, A.child("inside")));
    assertRefused(Kind.INVALID, () -> store.move(A, Key.root(), IfExists.REPLACE));
    assertRefused(
        Kind.INVALID, () -> store.move(Key.of("l", "0"), Key.of("l", "-1", "0"), IfExists.REPLACE));
    assertRefused(Kind.LIMIT, () -> store.move(A, Key.of(Collections.nCopies(255, "deep"))));
    assertThat(store.stat(Key.root()).orElseThrow().revision()).isEqualTo(revision);
  }

  @Test
  void onlyThePresentDepthCountsTowardsTheLimit() {
    Key deepest = A.resolve(Key.of(Collections.nCopies(255, "deep")));
    store.put(A.child("x"), Value.of(true));
    store.put(deepest, Value.of(true));
    assertRefused(Kind.LIMIT, () -> store.move(A, B.child("a")));
    store.delete(deepest);
    store.move(A, B.child("a"));
    assertThat(store.fetch(B)).isEqualTo(json("{'a':{'x':true}}"));
  }

  @Test
  void deadlinesStayAndAPolicyGivesOnlyThoseThatAreMissing() {
    store.put(A, json("{'x':{'y':1},'l':[7]}"), HOUR);
    store.put(Key.of("sticky"), Value.of(true));
    Optional<Instant> expires = store.stat(A).orElseThrow().expires();
    store.policy(B, Policy.of(Lifetime.ttl(Duration.ofDays(1))));
    store.copy(A.child("x"), Key.of("c"));
    store.move(A.child("x"), B.child("x"));
    store.move(Key.of("a", "l", "0"), Key.of("d"));
    store.move(Key.of("sticky"), B.child("new"));
    for (Key key : List.of(Key.of("c", "y"), Key.of("b", "x", "y"), Key.of("d"))) {
      assertThat(other.stat(key).orElseThrow().expires()).as("%s", key).isEqualTo(expires);
    }
    assertThat(other.stat(B.child("new")).orElseThrow().lifetime().duration()).hasDays(1);
    store.put(Key.of("list"), json("[0]"));
    assertRefused(
        Kind.INVALID, () -> store.move(Key.of("d"), Key.of("list", "0"), IfExists.REPLACE));
  }

  @Test
  void whatHasArrivedHasANewRevisionAllTheWayDown() {
    long revision = store.put(Key.root(), json("{'a':{'n':1},'b':{'n':2}}"));
    List<Value> seen = new ArrayList<>();
    store.update(
        tx -> {
          seen.add(tx.fetch(B.child("n")));
          tx.put(Key.of("seen"), seen.get(seen.size() - 1));
          if (seen.size() == 1) {
            other.move(A, B, IfExists.REPLACE);
          }
        });
    assertThat(store.fetch(Key.of("seen"))).isEqualTo(Value.of(1));
    assertThat(store.putIfRevision(B.child("n"), revision, Value.NULL)).isFalse();
  }

  @Test
  void aTransactionSwapsTwoKeys() {
    store.put(A, wide(100, "a"));
    store.put(B, wide(100, "b"));
    Key spare = Key.of("spare");
    store.transaction(
        tx -> {
          tx.move(A, spare);
          tx.move(B, A);
          tx.move(spare, B);
          assertThat(tx.fetch(B.child("m1"))).isEqualTo(Value.of("a1"));
        });
    assertThat(other.fetch(A)).isEqualTo(wide(100, "b"));
    assertThat(other.keys()).containsExactly("a", "b");
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 5_000})
  void eachWatcherSeesItsOwnEnd(int count) throws InterruptedException {
    Value value = wide(count, "v");
    store.put(A, value);
    try (Watch both = other.watch(Key.root());
        Watch source = other.watch(A);
        Watch member = other.watch(B.child("m1"))) {
      store.move(A, B);
      Event.Change delete = new Event.Change(Event.Op.DELETE, A, Optional.empty());
      assertThat(both.poll(PATIENCE).orElseThrow().changes())
          .containsExactly(delete, new Event.Change(Event.Op.PUT, B, Optional.of(value)));
      assertThat(source.poll(PATIENCE).orElseThrow().changes()).containsExactly(delete);
      assertThat(member.poll(PATIENCE).orElseThrow().changes())
          .containsExactly(
              new Event.Change(Event.Op.PUT, B.child("m1"), Optional.of(Value.of("v1"))));
    }
  }
}
