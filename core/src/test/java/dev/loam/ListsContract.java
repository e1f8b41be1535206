package dev.loam;

import static org.assertj.core.api.Assertions.assertThat;

import dev.loam.LoamException.Kind;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** What every store promises of keys that pass through lists, of slices and of trimming. */
public abstract class ListsContract extends StoreFixture {
  private static Key at(String... names) {
    return A.resolve(Key.of(names));
  }

  @Test
  void anIntegerNamesAnItem() {
    store.put(A, json("[{'n':'x','tags':[1,2]},5,'last']"));
    assertThat(other.get(at("0", "tags", "-1"))).contains(Value.of(2));
    assertThat(other.get(at("-1"))).contains(Value.of("last"));
    assertThat(other.keys(at("0"))).containsExactly("n", "tags");
    for (String name : List.of("3", "-4", "01", "-0", "+1", "99999999999999999999999")) {
      assertThat(other.contains(at(name))).as(name).isFalse();
    }
    store.put(at("0", "new", "deep"), Value.of(true));
    store.increment(at("1"), 2);
    store.append(at("0", "tags"), Value.of(3));
    assertThat(store.shift(at("0", "tags"))).contains(Value.of(1));
    store.merge(at("0"), json("{'n':null,'m':1}"));
    assertThat(store.delete(at("-1"))).isTrue();
    assertThat(store.delete(at("2"))).isFalse();
    assertThat(other.fetch(A)).isEqualTo(json("[{'m':1,'new':{'deep':true},'tags':[2,3]},7]"));
  }

  @Test
  void whatAnItemCannotBeIsRefused() {
    long revision = store.put(A, json("[1,{}]"));
    Lifetime hour = Lifetime.ttl(Duration.ofHours(1));
    assertRefused(Kind.INVALID, () -> store.put(at("2"), Value.of(true)));
    assertRefused(Kind.INVALID, () -> store.put(at("-3", "x"), Value.of(true)));
    assertRefused(Kind.WRONG_TYPE, () -> store.put(at("0", "x"), Value.of(true)));
    assertRefused(Kind.INVALID, () -> store.put(at("1", "x"), Value.of(true), hour));
    assertRefused(Kind.INVALID, () -> store.expire(at("0"), hour));
    assertRefused(Kind.INVALID, () -> store.trim(A, -1));
    assertRefused(Kind.WRONG_TYPE, () -> store.trim(at("1"), 1));
    assertRefused(Kind.WRONG_TYPE, () -> store.slice(at("0"), 0));
    assertThat(store.stat(A).orElseThrow().revision()).isEqualTo(revision);
  }

  @Test
  void anItemHasTheRevisionOfItsListSinceAnyChangeCanMoveIt() {
    long revision = store.put(A, json("['x','y']"), Lifetime.ttl(Duration.ofHours(1)));
    Stat item = store.stat(at("0")).orElseThrow();
    assertThat(item.revision()).isEqualTo(revision);
    assertThat(item.expires()).isEqualTo(store.stat(A).orElseThrow().expires());
    long later = other.prepend(A, Value.of("w"));
    assertThat(store.putIfRevision(at("0"), revision, Value.of("lost"))).isFalse();
    assertThat(store.putIfRevision(at("0"), later, Value.of("v"))).isTrue();
    assertThat(store.fetch(A)).isEqualTo(json("['v','x','y']"));
    assertThat(store.stat(A).orElseThrow().expires()).isEqualTo(item.expires());
  }

  @Test
  void aTransactionThatReadsItsOwnItemDependsOnTheList() {
    store.put(A, json("['x','y']"));
    List<Optional<Value>> seen = new ArrayList<>();
    store.update(
        tx -> {
          tx.append(A, Value.of("mine"));
          seen.add(tx.get(at("2")));
          if (seen.size() == 1) {
            other.shift(A);
          }
        });
    assertThat(seen).containsExactly(Optional.of(Value.of("mine")), Optional.empty());
  }

  @Test
  void slicesAndTrimsCountItemsAndNotHoles() {
    store.put(A, json("[0,1,2,3,4,5,6]"));
    store.delete(at("2"));
    assertThat(Value.list(other.slice(A, 1, -2))).isEqualTo(json("[1,3,4]"));
    assertThat(Value.list(other.slice(A, -2))).isEqualTo(json("[5,6]"));
    assertThat(other.slice(A, -99, 99)).hasSize(6);
    assertThat(other.slice(A, 4, 2)).isEmpty();
    assertThat(other.slice(B, 0)).isEmpty();
    assertThat(store.trim(A, 9)).isZero();
    assertThat(store.trim(A, 3)).isEqualTo(3);
    assertThat(other.fetch(A)).isEqualTo(json("[4,5,6]"));
  }

  @Test
  void aWatcherOfAnIndexSeesWhicheverItemIsThere() throws InterruptedException {
    store.put(A, json("[{'n':1},{'n':2}]"));
    try (Watch first = other.watch(at("0", "n"));
        Watch list = other.watch(A)) {
      store.append(A, json("{'n':3}"));
      store.put(at("-3", "n"), Value.of(4));
      assertThat(next(first)).isEqualTo(json("{'op':'put','key':['a','0','n'],'value':4}"));
      store.delete(at("0"));
      assertThat(next(first)).isEqualTo(json("{'op':'put','key':['a','0','n'],'value':2}"));
      next(list);
      assertThat(next(list)).isEqualTo(json("{'op':'put','key':['a','0'],'value':{'n':4}}"));
      assertThat(next(list)).isEqualTo(json("{'op':'delete','key':['a','0']}"));
    }
  }

  private static Value next(Watch watch) throws InterruptedException {
    return watch.poll(PATIENCE).orElseThrow().changes().get(0).toValue();
  }
}
