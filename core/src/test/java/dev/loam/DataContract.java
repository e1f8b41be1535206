package dev.loam;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.loam.LoamException.Kind;
import dev.loam.internal.value.Limits;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** What every store promises of values, keys, lists and policies. */
public abstract class DataContract extends StoreFixture {

  @Test
  void valuesComeBackExactly() {
    String all =
        "[false,0,'',null,[],{},['one'],1.10,-0,1E5,123456789012345678901234567890,'é😀\\u0000\\n',{'$bytes':'AP8='},{'$$bytes':'AP8='}]";
    for (Value value : json(all).asList()) {
      store.put(A, value);
      assertThat(other.get(A)).contains(value);
    }
    store.put(A, json(all));
    assertThat(other.fetch(A).toJson()).isEqualTo(all.replace('\'', '"'));
  }

  @Test
  void namesAreAnyTextInCodePointOrder() {
    List<String> names = List.of("", "\0", "a b", "a/b", "\uFFFD", "😀");
    for (int i = names.size() - 1; i >= 0; i--) {
      store.put(A.child(names.get(i)), Value.of(i));
    }
    assertThat(store.keys(A)).isEqualTo(names);
    assertThat(store.keys(A, "\0", 2)).containsExactly("a b", "a/b");
    assertThat(store.keys()).containsExactly("a");
    assertThat(store.keys(B)).isEmpty();
  }

  @Test
  void aParentGoesWithItsLastMemberUnlessItWasStored() {
    store.put(Key.of("a", "x", "y"), Value.of(1));
    store.put(B, json("{'x':1}"));
    assertThat(store.delete(Key.of("a", "x", "y"))).isTrue();
    assertThat(store.delete(B.child("x"))).isTrue();
    assertThat(store.delete(B.child("x"))).isFalse();
    assertThat(store.fetch(Key.root())).isEqualTo(json("{'b':{}}"));
  }

  @Test
  void writingBeneathAScalarOrAListIsRefused() {
    store.put(Key.root(), json("{'a':1,'b':[1]}"));
    assertRefused(Kind.WRONG_TYPE, () -> store.put(A.child("x"), Value.of(2)));
    assertRefused(Kind.WRONG_TYPE, () -> store.put(B.child("x").child("y"), Value.of(2)));
    assertRefused(Kind.WRONG_TYPE, () -> store.put(Key.root(), Value.of(2)));
    assertThat(store.get(A.child("x"))).isEmpty();
    assertThat(store.fetch(Key.root())).isEqualTo(json("{'a':1,'b':[1]}"));
  }

  @Test
  void everyWriteCountsInVersionsAndRevisionsUpToTheRoot() {
    Key leaf = A.child("x");
    long first = store.put(leaf, Value.of(1));
    assertThat(store.entry(leaf).orElseThrow().version()).isZero();
    long second = store.put(leaf, Value.of(1));
    store.put(B, Value.of(1));

    assertThat(second).isGreaterThan(first);
    for (Key key : List.of(leaf, A)) {
      Entry entry = other.entry(key).orElseThrow();
      assertThat(entry.version()).isEqualTo(1);
      assertThat(entry.revision()).isEqualTo(second);
      assertThat(entry.modified()).isEqualTo(other.stat(leaf).orElseThrow().modified());
    }
    store.delete(leaf);
    assertThat(store.put(leaf, Value.of(1))).isGreaterThan(second);
    assertThat(store.stat(leaf).orElseThrow().version()).isZero();
  }

  @Test
  void fetchNeedsTheKeyUnlessGivenADefault() {
    assertRefused(Kind.MISSING, () -> store.fetch(A));
    assertThat(store.fetch(A, Value.of(7))).isEqualTo(Value.of(7));
    store.put(A, Value.NULL);
    assertThat(store.fetch(A, Value.of(7))).isEqualTo(Value.NULL);
  }

  @Test
  void conditionalWrites() {
    assertThat(store.putIfAbsent(A, Value.of(1))).isTrue();
    assertThat(other.putIfAbsent(A, Value.of(2))).isFalse();
    long revision = store.stat(A).orElseThrow().revision();
    assertThat(other.putIfRevision(A, revision, Value.of(3))).isTrue();
    assertThat(store.putIfRevision(A, revision, Value.of(4))).isFalse();
    assertThat(store.get(A)).contains(Value.of(3));
  }

  @Test
  void listsAreEditedAtBothEnds() {
    store.put(A, Value.of(2));
    store.append(A, Value.of(3), Value.of(4));
    store.prepend(A, Value.of(0), Value.of(1));
    assertThat(store.remove(A, Value.of(3))).isTrue();
    assertThat(store.remove(A, Value.of("2"))).isFalse();
    assertThat(store.pop(A)).contains(Value.of(4));
    assertThat(store.pop(A)).contains(Value.of(2));
    assertThat(store.shift(A)).contains(Value.of(0));
    assertThat(other.get(A)).contains(json("[1]"));
    assertThat(store.pop(B)).isEmpty();
    store.put(B, json("{}"));
    assertRefused(Kind.WRONG_TYPE, () -> store.append(B, Value.of(1)));
  }

  @Test
  void incrementIsExactAndKeepsTextAsText() {
    assertThat(store.increment(A, 5)).isEqualTo(Value.of(5));
    store.put(B, Value.of("9223372036854775807"));
    assertThat(store.increment(B, 1).toJson()).isEqualTo("9223372036854775808");
    assertThat(store.get(B)).contains(Value.of("9223372036854775808"));
    store.put(B, json("1.5"));
    assertRefused(Kind.WRONG_TYPE, () -> store.increment(B, 1));
  }

  @Test
  void mergeFollowsTheRfc() {
    store.put(A, json("{'a':'b','c':{'d':'e','f':'g'},'l':[1]}"));
    store.merge(A, json("{'a':'z','c':{'f':null},'l':{'x':null,'y':1},'gone':null}"));
    assertThat(store.get(A)).contains(json("{'a':'z','c':{'d':'e'},'l':{'y':1}}"));
  }

  record Octopus(String name, int legs, BigDecimal weight, List<String> colors) {}

  @Test
  void recordsAreMappedBothWays() {
    Octopus paul = new Octopus("Paul", 8, new BigDecimal("1.10"), List.of("red"));
    store.put(A, Value.from(paul));
    assertThat(other.fetch(A.child("legs")).asLong()).isEqualTo(8);
    assertThat(other.fetch(A).as(Octopus.class)).isEqualTo(paul);
  }

  @Test
  void limitsHoldJustBelowAndJustAbove() {
    store.put(Key.of("n".repeat(Limits.NAME_BYTES)), Value.of(1));
    assertRefused(
        Kind.LIMIT,
        () -> store.put(A, Value.object(Map.of("n".repeat(Limits.NAME_BYTES + 1), Value.NULL))));
    Key deep = Key.of(Collections.nCopies(Limits.DEPTH - 1, "d"));
    store.put(deep, json("[1]"));
    assertRefused(Kind.LIMIT, () -> store.put(deep, json("[[1]]")));
    Value largest = Value.of(new byte[Limits.SCALAR_BYTES]);
    store.put(A, largest);
    assertThat(other.fetch(A).equals(largest)).isTrue();
    assertRefused(Kind.LIMIT, () -> store.put(B, Value.of(new byte[Limits.SCALAR_BYTES + 1])));
    assertRefused(Kind.LIMIT, () -> store.put(B, Value.list(largest, largest)));
    assertThat(store.contains(B)).isFalse();
  }

  @Test
  void asynchronousWritesKeepTheirOrder() {
    List<Value> expected = new ArrayList<>();
    CompletableFuture<Long> last = null;
    for (int i = 0; i < 2000; i++) {
      expected.add(Value.of(i));
      last = store.appendAsync(A, Value.of(i));
    }
    CompletableFuture<Long> refused = store.putAsync(A.child("x"), Value.NULL);
    last.join();
    assertThat(other.fetch(A).asList()).isEqualTo(expected);
    assertThatThrownBy(refused::join).hasCauseInstanceOf(LoamException.class);
  }

  @Test
  void concurrentWritersLoseNothing() throws Exception {
    inParallel(
        8,
        id -> {
          for (int i = 0; i < 25; i++) {
            (id % 2 == 0 ? store : other).increment(A, 1);
          }
        });
    assertThat(store.fetch(A).asLong()).isEqualTo(200);
  }

  @Test
  void anInterruptedThreadDoesNotBreakTheStore() throws Exception {
    inParallel(
        1,
        id -> {
          Thread.currentThread().interrupt();
          store.put(A, Value.of(1));
          assertThat(Thread.interrupted()).isTrue();
        });
    store.put(B, Value.of(2));
    assertThat(other.get(B)).contains(Value.of(2));
  }

  @Test
  void queriesAndExportsSeeTheSameTree() throws IOException {
    store.query("animals", "octopus", "legs", "=", "8");
    assertThat(other.query("animals")).isEqualTo("{'octopus': {'legs': '8'}}\n");
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    other.export(Key.of("animals"), out);
    assertThat(out.toString(UTF_8)).isEqualTo("{\"octopus\":{\"legs\":\"8\"}}");
  }

  @Test
  void aPolicyGivesLifetimesAndEvictsWhatIsClosestToItsEnd() {
    Policy policy = Policy.of(Lifetime.idle(Duration.ofHours(2))).withCapacity(2);
    store.policy(A, policy);
    store.put(A.child("sticky"), Value.of(0), Lifetime.sticky());
    store.put(A.child("long").child("x"), Value.of(1));
    store.put(A.child("short"), Value.of(2), Lifetime.ttl(Duration.ofHours(1)));
    store.put(A.child("new"), Value.of(3));

    assertThat(other.policy(A)).isEqualTo(policy);
    assertThat(other.keys(A)).containsExactly("long", "new", "sticky");
    Stat inherited = other.stat(A.child("long").child("x")).orElseThrow();
    assertThat(inherited.lifetime()).isEqualTo(Lifetime.sticky());
    assertThat(inherited.expires()).isPresent();
    assertThat(store.expire(A.child("long"), Lifetime.sticky())).isTrue();
    assertThat(other.stat(A.child("long").child("x")).orElseThrow().expires()).isEmpty();
  }

  @Test
  void aClosedStoreRefusesUse() {
    other.close();
    assertThatThrownBy(() -> other.get(A)).isInstanceOf(IllegalStateException.class);
    assertThat(store.get(A)).isEmpty();
  }
}
