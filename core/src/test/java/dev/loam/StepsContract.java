package dev.loam;

import static dev.loam.internal.client.BackedStore.backendOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.loam.internal.commands.steps.Decision;
import dev.loam.internal.commands.steps.Holder;
import dev.loam.internal.commands.steps.LeaseCommands;
import dev.loam.internal.commands.steps.RunEnding;
import dev.loam.internal.commands.steps.StepRequest;
import dev.loam.internal.commands.steps.Verb;
import dev.loam.internal.machine.Command;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What {@link Steps} promises wherever the store lives. The store need not be empty. */
public abstract class StepsContract extends StoreFixture {
  private static final Duration HOUR = Duration.ofHours(1);
  private static final StepOptions NO_WAIT = StepOptions.DEFAULTS.withWait(Duration.ZERO);
  private static final int RACERS = 20;

  private final AtomicInteger runs = new AtomicInteger();
  private final Key home = Key.of("steps-" + UUID.randomUUID());
  private final Key key = home.child("step");

  @Test
  void onceKeepsItsResultUntilTheKeyIsDeleted() throws IOException {
    assertThat(store.once(key, () -> Value.of(post()))).isEqualTo(Value.of(1));
    assertThat(store.once(key, () -> Value.of(post()))).isEqualTo(Value.of(1));
    store.delete(key);
    assertThat(store.once(key, () -> Value.of(post()))).isEqualTo(Value.of(2));
  }

  private int post() throws IOException {
    return runs.incrementAndGet();
  }

  @Test
  void aFailureIsRetriedUnderTheSameRunId() {
    List<Run> seen = new ArrayList<>();
    assertThatThrownBy(
            () ->
                store.once(
                    key,
                    run -> {
                      seen.add(run);
                      throw new IOException("flaky");
                    }))
        .isInstanceOf(IOException.class);
    assertThat(field("state")).isEqualTo("failed");
    store.once(key, run -> Value.of(seen.add(run)));

    assertThat(seen.get(1).id()).isEqualTo(seen.get(0).id());
    assertThat(seen.get(1).fence()).isGreaterThan(seen.get(0).fence());
    assertThat(seen).extracting(Run::attempt).containsExactly(1L, 2L);
  }

  @Test
  void aRunCostsTwoCommitsAndASkipNone() {
    long before = store.put(home.child("mark"), Value.NULL);
    store.once(key, () -> Value.NULL);
    store.once(key, () -> Value.NULL);

    try (Watch watch = store.watch(home, before)) {
      long after = store.put(home.child("mark"), Value.NULL);
      assertThat(revisionsUpTo(watch, after)).hasSize(3);
    }
  }

  private static List<Long> revisionsUpTo(Watch watch, long last) {
    List<Long> revisions = new ArrayList<>();
    while (!revisions.contains(last)) {
      try {
        revisions.add(watch.next().orElseThrow().revision());
      } catch (InterruptedException e) {
        throw new AssertionError(e);
      }
    }
    return revisions;
  }

  @Test
  void theRecordShowsWhatRunsAndHowItEnded() {
    store.lock(key, () -> assertThat(field("running")).startsWith("pid "));

    assertThat(store.fetch(key).asMap())
        .containsKeys("started", "took")
        .doesNotContainKey("running");
    assertThat(field("state")).isEqualTo("done");
  }

  @Test
  void atMostOnceRefusesToRepeatAnInterruptedRunButNotAFailedOne() {
    StepOptions careful = StepOptions.DEFAULTS.withAtMostOnce();
    for (Exception ending : List.of(new IOException(), new InterruptedException())) {
      assertThatThrownBy(
              () ->
                  store.once(
                      key,
                      careful,
                      run -> {
                        throw ending;
                      }))
          .isSameAs(ending);
    }

    assertRefused(LoamException.Kind.OUTCOME_UNKNOWN, () -> store.once(key, careful, r -> count()));
    store.delete(key);
    assertThat(store.once(key, careful, run -> count())).isEqualTo(Value.of(1));
  }

  @Test
  void everySkipsUntilItsIntervalHasPassed() {
    assertThat(store.every(key, HOUR, this::count)).isTrue();
    assertThat(store.every(key, HOUR, this::count)).isFalse();
    await().atMost(PATIENCE).until(() -> store.every(key, Duration.ofMillis(20), this::count));
    assertThat(runs).hasValue(2);
  }

  @Test
  void aCachedResultIsAsOldAsItsReaderAllows() {
    assertThat(store.cached(key, HOUR, this::count)).isEqualTo(Value.of(1));
    assertThat(store.cached(key, HOUR, this::count)).isEqualTo(Value.of(1));
    await()
        .atMost(PATIENCE)
        .until(() -> store.cached(key, Duration.ofMillis(20), this::count).asLong() == 2);
  }

  @Test
  void ofRacingCallersOneRunsTheStep() throws Exception {
    assertThat(race(() -> store.once(home.child("once"), this::count))).containsOnly(Value.of(1));
    assertThat(race(() -> store.cached(home.child("cache"), HOUR, this::count)))
        .containsOnly(Value.of(2));
    assertThat(race(() -> store.every(home.child("every"), HOUR, this::count)))
        .containsOnlyOnce(true);
  }

  @Test
  void lockHoldersTakeTurnsWithRisingFences() throws Exception {
    List<Long> fences = new CopyOnWriteArrayList<>();
    AtomicInteger inside = new AtomicInteger();
    List<Integer> company =
        race(
            () ->
                store.withLock(
                    key,
                    run -> {
                      inside.incrementAndGet();
                      fences.add(run.fence());
                      store.increment(home.child("turns"), 1);
                      return inside.decrementAndGet();
                    }));

    assertThat(company).containsOnly(0);
    assertThat(fences).hasSize(RACERS).isSorted().doesNotHaveDuplicates();
  }

  @Test
  void waitersGetALockInOrderOfArrivalAndItsLastHolderAfterThem() throws Exception {
    List<Integer> order = new CopyOnWriteArrayList<>();
    List<Future<?>> waiters = new ArrayList<>();
    store.lock(
        key,
        () -> {
          for (int i = 0; i < 4; i++) {
            int arrival = i;
            Store handle = i % 2 == 0 ? store : other;
            waiters.add(threads.submit(() -> handle.lock(key, () -> order.add(arrival))));
            awaitWaiters(i + 1);
          }
        });
    store.lock(key, () -> order.add(4));
    for (Future<?> waiter : waiters) {
      waiter.get();
    }

    assertThat(order).containsExactly(0, 1, 2, 3, 4);
  }

  @Test
  void aWaiterThatGivesUpOrIsInterruptedLeavesTheLine() throws Exception {
    StepOptions hasty = StepOptions.DEFAULTS.withWait(Duration.ofMillis(20));
    store.lock(
        key,
        () -> {
          Future<?> interrupted = threads.submit(() -> other.lock(key, Run::fence));
          awaitWaiters(1);
          threads
              .submit(
                  () ->
                      assertRefused(
                          LoamException.Kind.BUSY, () -> other.lock(key, hasty, Run::fence)))
              .get();
          interrupted.cancel(true);
          awaitWaiters(0);
        });

    store.lock(key, NO_WAIT, Run::fence);
  }

  private void awaitWaiters(long count) {
    Command<Decision> peek =
        new LeaseCommands.Peek(new StepRequest(key, Verb.LOCK, 0, "", false, 1, null), "");
    await()
        .atMost(PATIENCE)
        .pollInterval(Duration.ofMillis(5))
        .until(() -> backendOf(store).execute(peek).ahead() == count);
  }

  @Test
  void aClaimedItemDoesNotBringBackAListThatHasExpired() {
    store.append(key, Value.of("item"));
    Steps.ItemTask<IOException> outlastTheList =
        item -> {
          store.expire(key, Lifetime.ttl(Duration.ofMillis(1)));
          await().atMost(PATIENCE).until(() -> !store.contains(key));
          throw new IOException("too late");
        };

    assertThatThrownBy(() -> store.claim(key, outlastTheList)).hasMessage("too late");
    assertThat(store.contains(home)).isFalse();
  }

  @Test
  void aHeldLockIsBusyEvenAfterItsKeyIsDeletedAndOtherKeysAreNot() throws Exception {
    store.lock(
        key,
        () -> {
          store.delete(key);
          threads
              .submit(
                  () -> {
                    assertRefused(
                        LoamException.Kind.BUSY, () -> store.lock(key, NO_WAIT, Run::fence));
                    store.lock(home.child("other"), NO_WAIT, Run::fence);
                  })
              .get();
        });
  }

  @Test
  void aNestedStepOnTheSameKeyFailsAndOneBeneathItKeepsItsRecord() {
    Key inner = key.child("build");
    store.lock(
        key,
        () -> {
          assertRefused(LoamException.Kind.BUSY, () -> store.lock(key, Run::fence));
          store.once(inner, this::count);
        });
    store.lock(key, () -> store.once(inner, this::count));

    assertThat(runs).hasValue(1);
  }

  @Test
  void aLeaseIsRenewedWhileItsWorkRuns() {
    StepOptions brief = StepOptions.DEFAULTS.withLease(Duration.ofSeconds(4));
    store.lock(
        key,
        brief,
        run -> {
          Instant first = noticeEnd();
          await().atMost(PATIENCE).until(() -> noticeEnd().isAfter(first));
          assertThat(run.isHeld()).isTrue();
        });
  }

  private Instant noticeEnd() {
    return store.stat(key.child("running")).orElseThrow().expires().orElseThrow();
  }

  @Test
  void theLeaseOfASilentHolderLapsesAndItCanRecordNothingAfterwards() {
    StepRequest request = new StepRequest(key, Verb.ONCE, 0, "", false, 1, null);
    Holder silent = new Holder("silent", "another machine", 100, "", "", false);
    backendOf(store).execute(new LeaseCommands.Begin(request, silent, List.of()));

    assertThat(store.once(key, run -> Value.of(run.id()))).isEqualTo(Value.of("silent"));
    Command<?> late = new LeaseCommands.Finish(key, "silent", RunEnding.FAILED, null, null);
    assertRefused(LoamException.Kind.LOCK_LOST, () -> backendOf(store).execute(late));
    assertThat(field("state")).isEqualTo("done");
  }

  @ParameterizedTest
  @ValueSource(strings = {"1", "[]", "{\"verb\":\"once\",\"state\":\"done\"}", "{\"a\":{}}"})
  void aKeyWithOtherDataIsRefusedAndKept(String json) {
    store.put(key, Value.parse(json));

    assertRefused(LoamException.Kind.WRONG_TYPE, () -> store.once(key, this::count));
    assertRefused(LoamException.Kind.WRONG_TYPE, () -> store.every(key, HOUR, this::count));
    assertRefused(LoamException.Kind.WRONG_TYPE, () -> store.cached(key, HOUR, this::count));
    assertRefused(LoamException.Kind.WRONG_TYPE, () -> store.lock(key, this::count));
    assertThat(runs).hasValue(0);
    assertThat(store.fetch(key)).isEqualTo(Value.parse(json));
  }

  @Test
  void dataPutAtTheKeyDuringTheRunIsKept() {
    assertRefused(
        LoamException.Kind.WRONG_TYPE,
        () -> store.once(key, () -> Value.of(store.put(key, Value.of("mine")))));
    assertThat(store.fetch(key)).isEqualTo(Value.of("mine"));
  }

  @Test
  void anotherVerbDoesNotMakeAStepForget() {
    store.once(key, this::count);
    store.lock(key, Run::fence);
    assertRefused(LoamException.Kind.WRONG_TYPE, () -> store.every(key, HOUR, this::count));

    assertThat(store.once(key, this::count)).isEqualTo(Value.of(1));
  }

  @Test
  void racingWorkersClaimEachItemOnce() throws Exception {
    List<Value> items = IntStream.range(0, 60).mapToObj(Value::of).toList();
    store.put(key, Value.list(items));
    List<Value> done = new CopyOnWriteArrayList<>();
    race(
        () -> {
          boolean hasClaimed = true;
          while (hasClaimed) {
            hasClaimed = store.claim(key, done::add);
          }
          return true;
        });

    assertThat(done).containsExactlyInAnyOrderElementsOf(items);
    assertThat(store.fetch(home)).isEqualTo(Value.parse("{\"step\":[]}"));
  }

  @Test
  void aFailingItemGoesToTheBackAndAtLastToTheFailures() {
    store.append(key, Value.of("bad"), Value.of("good"));
    List<String> order = new ArrayList<>();
    Set<String> runIds = new HashSet<>();
    Steps.ItemRunTask<IOException> work =
        (item, run) -> {
          order.add(item.asString() + run.attempt());
          runIds.add(run.id());
          if (item.asString().equals("bad")) {
            throw new IOException("bad");
          }
        };
    for (int call = 0; call < 5; call++) {
      try {
        assertThat(store.claim(key, StepOptions.DEFAULTS.withBackoff(Backoff.NONE), work))
            .isEqualTo(call < 4);
      } catch (IOException e) {
        assertThat(e).hasMessage("bad");
      }
    }

    assertThat(order).containsExactly("bad1", "good1", "bad2", "bad3");
    assertThat(runIds).hasSize(2);
    assertThat(store.fetch(home.child("step.failed"))).isEqualTo(Value.list(Value.of("bad")));
  }

  @Test
  void aScalarIsOneItemAndALiveClaimIsNotTakenAgain() throws Exception {
    store.put(key, Value.of("only"));
    store.claim(
        key,
        item -> {
          assertThat(store.fetch(home.child("step.running")).toJson()).contains("only");
          assertThat(threads.submit(() -> store.claim(key, other -> count())).get()).isFalse();
          count();
        });

    assertThat(runs).hasValue(1);
  }

  private Value count() {
    return Value.of(runs.incrementAndGet());
  }

  private String field(String name) {
    return store.fetch(key.child(name)).asString();
  }

  private <T> List<T> race(Callable<T> caller) throws Exception {
    List<T> results = new ArrayList<>();
    for (Future<T> result : threads.invokeAll(Collections.nCopies(RACERS, caller))) {
      results.add(result.get());
    }
    return results;
  }
}
