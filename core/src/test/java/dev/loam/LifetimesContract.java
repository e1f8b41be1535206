package dev.loam;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** Which lifetime a write leaves, on every kind of store. */
public abstract class LifetimesContract extends StoreFixture {
  private static final Lifetime HOUR = Lifetime.ttl(Duration.ofHours(1));
  private static final Lifetime DAY = Lifetime.ttl(Duration.ofDays(1));

  private Stat stat(Key key) {
    return other.stat(key).orElseThrow();
  }

  @Test
  void aWriteOnConditionOfARevisionKeepsTheDeadline() {
    long revision = store.put(A, Value.of(1), HOUR);
    Optional<Instant> deadline = stat(A).expires();

    assertThat(store.putIfRevision(A, revision, Value.of(2))).isTrue();
    assertThat(stat(A).expires()).isPresent().isEqualTo(deadline);
    store.update(tx -> tx.put(A, Value.of(tx.fetch(A).asLong() + 1)));
    assertThat(stat(A).expires()).isEqualTo(deadline);
    store.transaction(
        tx -> {
          tx.put(A, tx.fetch(Key.root()).fetch("a"));
          assertThat(tx.stat(A).orElseThrow().expires()).isEqualTo(deadline);
        });
    assertThat(stat(A).expires()).isEqualTo(deadline);
    assertThat(store.fetch(A)).isEqualTo(Value.of(3));
  }

  @Test
  void membersThatAreWrittenBackKeepTheirDeadlines() {
    Key session = Key.of("a", "team", "ann");
    store.put(session, Value.of(1), HOUR);
    store.put(A.child("dropped"), Value.of(1), HOUR);
    Optional<Instant> deadline = stat(session).expires();

    assertThat(store.putIfRevision(A, stat(A).revision(), json("{'team':{'ann':2,'bob':2}}")))
        .isTrue();

    assertThat(stat(session).expires()).isPresent().isEqualTo(deadline);
    assertThat(stat(session.parent().child("bob")).expires()).isEmpty();
    assertThat(store.contains(A.child("dropped"))).isFalse();
  }

  @Test
  void aGivenLifetimeComesFirstAndAPolicysSecond() {
    Key member = A.child("x");
    long revision = store.put(member, Value.of(1), HOUR);
    store.policy(A, Policy.of(DAY));
    store.putIfRevision(member, revision, Value.of(2));
    assertThat(stat(member).lifetime()).isEqualTo(DAY);

    store.putIfRevision(member, stat(member).revision(), Value.of(3), Lifetime.sticky());
    assertThat(stat(member).expires()).isEmpty();
  }

  @Test
  void aWriteThatReadNothingThereSetsTheLifetimeAnew() {
    store.put(A, Value.of(1), HOUR);
    store.put(B, Value.of(1));
    store.transaction(tx -> tx.put(A, tx.fetch(B)));
    assertThat(stat(A).expires()).isEmpty();
  }

  @Test
  void everyWriteCanGiveALifetime() {
    store.putIfAbsent(A.child("absent"), Value.NULL, HOUR);
    store.putIfRevision(A.child("revision"), 0, Value.NULL, HOUR);
    store.merge(A.child("merge"), json("{'x':1}"), HOUR);
    store.append(A.child("append"), HOUR, Value.NULL);
    store.prepend(A.child("prepend"), HOUR, Value.NULL);
    store.increment(A.child("increment"), 1, HOUR);
    store.appendAsync(A.child("async"), HOUR, Value.NULL).join();

    List<String> names = store.keys(A);
    assertThat(names).hasSize(7).allMatch(name -> stat(A.child(name)).lifetime().equals(HOUR));
    store.increment(A.child("increment"), 1, DAY);
    assertThat(stat(A.child("increment")).lifetime()).isEqualTo(HOUR);
  }
}
