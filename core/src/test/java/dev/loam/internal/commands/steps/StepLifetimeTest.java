package dev.loam.internal.commands.steps;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.loam.Key;
import dev.loam.Lifetime;
import dev.loam.Policy;
import dev.loam.Value;
import dev.loam.internal.commands.tree.Lifetimes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Nothing that a run takes from a key, or records there, outlives that key or ends before it. */
class StepLifetimeTest extends LeaseFixture {
  private static final Value SECRET = Value.of("secret");
  private static final Key FAILED = JOBS.child("q.failed");
  private static final Lifetime TTL = Lifetime.ttl(HOUR);
  private static final StepRequest LAST_TRY = request(Verb.CLAIM, 1);
  private static final StepRequest RETRIED = request(Verb.CLAIM, 3);

  enum End {
    TTL,
    IDLE,
    INHERITED,
    POLICY,
    GIVEN_LATER,
    SHORTENED,
    EVICTED,
    ANCESTOR_EVICTED
  }

  enum Place {
    HELD,
    HELD_BY_THE_DEAD,
    PUT_BACK,
    FAILED
  }

  static List<Arguments> everyEndInEveryPlace() {
    List<Arguments> cases = new ArrayList<>();
    for (End end : End.values()) {
      for (Place place : Place.values()) {
        cases.add(Arguments.of(end, place));
      }
    }
    return cases;
  }

  @Test
  void aHeldItemSurvivesARewriteOfTheListsParentThatKeepsTheDeadline() {
    store.put(KEY, Value.list(SECRET), TTL);
    begin(RETRIED, "a");
    store.update(tx -> tx.put(JOBS, tx.fetch(JOBS)));
    finish("a", RunEnding.FAILED);
    assertThat(store.fetch(KEY)).isEqualTo(Value.list(SECRET));
    clock.advance(HOUR);
    assertThat(tree()).doesNotContain("secret");
  }

  @ParameterizedTest
  @MethodSource("everyEndInEveryPlace")
  void anItemEndsWithItsList(End end, Place place) throws IOException {
    if (place.compareTo(Place.PUT_BACK) >= 0 && end.compareTo(End.GIVEN_LATER) >= 0) {
      // The list that the item was taken from has gone, and its history keeps its own deadline.
      store.policy(JOBS, Policy.NONE.withHistory(Duration.ZERO));
    }
    fill(end);
    begin(place == Place.FAILED ? LAST_TRY : RETRIED, "a");
    if (place == Place.PUT_BACK || place == Place.FAILED) {
      finish("a", RunEnding.FAILED);
    }
    assertThat(tree()).contains("secret");
    bringAbout(end);

    assertThat(tree()).doesNotContain("secret");
    if (place == Place.HELD) {
      run(new LeaseCommands.Renew(KEY, "a", ""));
      assertThat(finish("a", RunEnding.FAILED)).isEqualTo(FinishResult.ENDED);
    }
    assertThat(store.contains(JOBS)).isFalse();
    assertErased();
    assertThat(begin(RETRIED, "b", "a").outcome()).isEqualTo(Decision.Outcome.EMPTY);
  }

  private void fill(End end) {
    if (end == End.POLICY) {
      store.policy(JOBS, Policy.of(TTL));
    }
    store.put(KEY, Value.list(SECRET));
    switch (end) {
      case TTL, EVICTED -> store.expire(KEY, TTL);
      case IDLE -> store.expire(KEY, Lifetime.idle(HOUR));
      case INHERITED, ANCESTOR_EVICTED -> store.expire(JOBS, TTL);
      case SHORTENED -> store.expire(KEY, Lifetime.ttl(HOUR.multipliedBy(9)));
      default -> {}
    }
    clock.advance(end == End.IDLE ? Duration.ZERO : Duration.ofMinutes(10));
  }

  private void bringAbout(End end) {
    switch (end) {
      case GIVEN_LATER, SHORTENED -> store.expire(KEY, Lifetime.ttl(Duration.ofMinutes(50)));
      case EVICTED, ANCESTOR_EVICTED -> {
        store.put(Key.of("later"), Value.NULL, Lifetime.ttl(Duration.ofDays(9)));
        store.policy(Key.root(), Policy.NONE.withCapacity(1));
        return;
      }
      default -> {}
    }
    clock.advance(Duration.ofMinutes(end == End.IDLE ? 60 : 50));
  }

  /** Erasure is left to the store's own schedule, which compacting would not test. */
  private void assertErased() throws IOException {
    run(new Lifetimes.SweepExpired());
    clock.advance(Duration.ofMinutes(5));
    store.put(Key.of("other"), Value.NULL);
    close();
    try (Stream<Path> files = Files.list(directory)) {
      for (Path file : files.toList()) {
        assertThat(Files.readString(file, ISO_8859_1).contains("secret")).as("%s", file).isFalse();
      }
    }
    open();
  }

  @Test
  void anItemLivesAsLongAsItsListIsExtended() {
    store.put(KEY, Value.list(Value.of("buried"), Value.of("held")), Lifetime.idle(HOUR));
    begin(LAST_TRY, "a");
    finish("a", RunEnding.FAILED);
    begin(RETRIED, "b");
    for (int i = 0; i < 4; i++) {
      clock.advance(Duration.ofMinutes(40));
      if (i % 2 == 0) {
        store.get(KEY);
      } else {
        store.append(KEY, Value.of(i));
      }
    }
    store.expire(KEY, Lifetime.sticky());
    clock.advance(Duration.ofDays(9));
    finish("b", RunEnding.FAILED);

    assertThat(tree()).isEqualTo("{'jobs':{'q':[1,3,'held'],'q.failed':['buried']}}");
  }

  @Test
  void anItemDoesNotMoveIntoTheListThatSucceedsAnExpiringOne() {
    List<Runnable> ways = List.of(() -> clock.advance(HOUR), () -> store.delete(JOBS), () -> {});
    for (Runnable way : ways) {
      store.put(KEY, Value.list(SECRET), TTL);
      begin(RETRIED, "a");
      way.run();
      store.put(KEY, Value.list());

      assertThat(finish("a", RunEnding.FAILED)).isEqualTo(FinishResult.ENDED);
      assertThat(tree()).isEqualTo("{'jobs':{'q':[]}}");
    }
  }

  @Test
  void anItemOfAStickyListSurvivesItsDeletion() {
    store.put(KEY, Value.list(Value.of("x")));
    begin(RETRIED, "a");
    store.delete(JOBS);
    finish("a", RunEnding.FAILED);

    assertThat(tree()).isEqualTo("{'jobs':{'q':['x']}}");
  }

  @Test
  void stickyFailuresAreNeitherCutShortNorJoinedByExpiringOnes() {
    store.put(FAILED, Value.list(Value.of("old")));
    store.put(KEY, Value.list(SECRET), TTL);
    begin(LAST_TRY, "a");

    assertThat(finish("a", RunEnding.FAILED)).isEqualTo(FinishResult.BURIED_APART);
    assertThat(store.fetch(LAST_TRY.expiringFailures())).isEqualTo(Value.list(SECRET));
    clock.advance(HOUR);
    assertThat(tree()).isEqualTo("{'jobs':{'q.failed':['old']}}");
  }

  @Test
  void failuresKeepTheirDeadlineWhenTheirListIsReplaced() {
    for (String item : List.of("first", "second")) {
      store.put(KEY, Value.list(Value.of(item)), TTL);
      begin(LAST_TRY, item);
      finish(item, RunEnding.FAILED);
      assertThat(store.fetch(FAILED).asList())
          .startsWith(Value.of("first"))
          .endsWith(Value.of(item));
      store.expire(KEY, TTL);
      clock.advance(Duration.ofMinutes(30));
    }

    assertThat(tree()).isEqualTo("{'jobs':{'q':[]}}");
  }

  @Test
  void failuresThatWereGivenALifetimeOfTheirOwnKeepIt() {
    store.put(KEY, Value.list(Value.of("x")), TTL);
    begin(LAST_TRY, "a");
    finish("a", RunEnding.FAILED);
    store.expire(FAILED, Lifetime.sticky());
    store.expire(KEY, Lifetime.ttl(Duration.ofSeconds(1)));
    clock.advance(HOUR);

    assertThat(tree()).isEqualTo("{'jobs':{'q.failed':['x']}}");
  }

  @Test
  void siblingsThatAPolicyMadeIdleEndWithAListThatGetsADeadlineLater() {
    store.put(KEY, Value.list(SECRET, SECRET, SECRET));
    store.policy(JOBS, Policy.of(Lifetime.idle(HOUR)));
    begin(RETRIED, "held");
    for (String id : List.of("a", "b")) {
      clock.advance(Duration.ofMinutes(1));
      begin(LAST_TRY, id);
      finish(id, RunEnding.FAILED);
    }
    store.expire(KEY, Lifetime.ttl(Duration.ofMinutes(1)));
    clock.advance(Duration.ofMinutes(1));

    assertThat(tree()).isEqualTo("{}");
  }

  @Test
  void aRepeatedRequestDoesNotGetAnItemThatHasEnded() {
    store.put(KEY, Value.list(SECRET), TTL);
    begin(RETRIED, "a");
    clock.advance(HOUR);

    assertThat(begin(RETRIED, "a").outcome()).isEqualTo(Decision.Outcome.EMPTY);
  }

  @ParameterizedTest
  @EnumSource(names = {"ONCE", "EVERY", "CACHE", "LOCK"})
  void aRunDoesNotBringBackAKeyThatHasExpired(Verb verb) {
    StepRequest kept = new StepRequest(KEY, verb, 9_000_000, "v", false, 1, TTL);
    for (StepRequest request : List.of(request(verb, 1), kept)) {
      begin(request, "a");
      store.expire(JOBS, TTL);
      clock.advance(HOUR);
      finish("a", RunEnding.DONE);

      assertThat(tree()).isEqualTo("{}");
    }
  }

  @Test
  void aRunIsRecordedAfterItsKeyWasDeletedOrItsOwnLifetimeRanOut() {
    begin(request(Verb.ONCE, 1), "a");
    store.delete(JOBS);
    finish("a", RunEnding.DONE);
    assertThat(store.fetch(KEY.child("result"))).isEqualTo(Value.of("out"));

    store.delete(JOBS);
    store.policy(JOBS, Policy.of(TTL));
    begin(request(Verb.ONCE, 1), "b");
    clock.advance(HOUR);
    finish("b", RunEnding.DONE);
    assertThat(store.stat(KEY.child("result")).orElseThrow().expires())
        .contains(clock.instant().plus(HOUR));
  }
}
