package dev.loam;

import static dev.loam.internal.client.BackedStore.backendOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.loam.internal.commands.steps.Holder;
import dev.loam.internal.commands.steps.LeaseCommands;
import dev.loam.internal.commands.steps.RunEnding;
import dev.loam.internal.commands.steps.StepRequest;
import dev.loam.internal.commands.steps.Verb;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;

/** What schedules, loops, slots, rates and holds promise wherever the store lives. */
public abstract class SchedulingContract extends StoreFixture {
  private static final int RACERS = 20;
  private static final StepOptions NO_WAIT = StepOptions.DEFAULTS.withWait(Duration.ZERO);

  private final Key key = Key.of("jobs-" + UUID.randomUUID(), "step");
  private final AtomicInteger runs = new AtomicInteger();

  @Test
  void racersFillTheSlotsAndNoMore() throws Exception {
    CountDownLatch filled = new CountDownLatch(3);
    AtomicInteger inside = new AtomicInteger();
    race(
        handle ->
            handle.lock(
                key,
                StepOptions.DEFAULTS.withSlots(3),
                run -> {
                  assertThat(inside.incrementAndGet()).isLessThanOrEqualTo(3);
                  filled.countDown();
                  filled.await();
                  runs.incrementAndGet();
                  inside.decrementAndGet();
                }));
    assertThat(runs).hasValue(RACERS);
  }

  @Test
  void racersKeepToARate() throws Exception {
    race(handle -> handle.rate(key, 8, Duration.ofMillis(150), runs::incrementAndGet));
    List<PastRun> past = store.runs(key);
    assertThat(past).hasSize(RACERS);
    for (int i = 8; i < RACERS; i++) {
      assertThat(Duration.between(past.get(i).started(), past.get(i - 8).started()))
          .isGreaterThanOrEqualTo(Duration.ofMillis(150));
    }
    assertRefused(
        LoamException.Kind.BUSY, () -> store.rate(key, 1, Duration.ofHours(1), NO_WAIT, run -> {}));
  }

  @Test
  void eachRacerHoldsItsOwnValueAndNoneIsLeft() throws Exception {
    race(
        handle -> {
          Value own = Value.of("!" + UUID.randomUUID());
          handle.hold(key, own, () -> assertThat(store.fetch(key)).isEqualTo(own));
        });
    assertThat(store.contains(key.parent())).isFalse();
  }

  @Test
  void ofRacersOneRunsAScheduledTime() throws Exception {
    Schedule yearly = Schedule.of("@yearly", "UTC");
    assertThat(store.schedule(key, yearly, runs::incrementAndGet)).isFalse();
    store.put(key.child("since"), Value.of("2020-01-01T00:00:00.000Z"));
    race(handle -> handle.schedule(key, yearly, runs::incrementAndGet));
    assertThat(runs).hasValue(1);
    assertThat(store.schedule(key, yearly, NO_WAIT.withForce(), run -> {})).isTrue();
  }

  /** Nothing else would wake it, since it cannot see the holder and the lease lasts a day. */
  @Test
  void aWaiterIsWokenByTheRelease() throws Exception {
    StepRequest lock = new StepRequest(key, Verb.LOCK, 0, "", false, 1, null);
    Holder elsewhere = new Holder("far", "", Duration.ofDays(1).toMillis(), "", "", false);
    backendOf(other).execute(new LeaseCommands.Begin(lock, elsewhere, List.of()));
    Future<?> waiter = threads.submit(() -> store.lock(key, () -> {}));
    // This one waits as that does, so that is most likely asleep when this has given up.
    assertRefused(
        LoamException.Kind.BUSY,
        () -> store.lock(key, NO_WAIT.withWait(Duration.ofMillis(100)), run -> {}));
    backendOf(other).execute(new LeaseCommands.Finish(key, "far", RunEnding.DONE, null, null));
    waiter.get();
    assertThat(store.runs(key)).extracting(PastRun::state).containsExactly("done", "done");
  }

  @Test
  void aWaitForAKeyEndsWithTheValueThatItAccepts() throws Exception {
    Duration day = Duration.ofDays(1);
    assertThat(store.waitFor(key, Duration.ofMillis(10))).isEmpty();
    store.put(key, Value.of("starting"));
    assertThat(store.waitFor(key, day)).contains(Value.of("starting"));
    // The second look is made once the wait follows the key.
    CountDownLatch looks = new CountDownLatch(2);
    Predicate<Value> isReady =
        value -> {
          looks.countDown();
          return value.equals(Value.of("ready"));
        };
    Future<Optional<Value>> waiter = threads.submit(() -> store.waitFor(key, isReady, day));
    looks.await();
    other.put(key, Value.of("ready"));
    other.delete(key);
    assertThat(waiter.get()).contains(Value.of("ready"));
  }

  @Test
  void aLoopOutlastsAFailureAndEndsWhenItIsInterrupted() {
    StepOptions options = StepOptions.DEFAULTS.withBackoff(new Backoff(1, 1));
    assertThatThrownBy(
            () ->
                store.loop(
                    key,
                    Duration.ofMillis(20),
                    options,
                    run -> {
                      if (runs.incrementAndGet() == 2) {
                        throw new IOException("flaky");
                      } else if (runs.get() == 4) {
                        Thread.currentThread().interrupt();
                      }
                    }))
        .isInstanceOf(InterruptedException.class);
    assertThat(store.runs(key))
        .extracting(run -> run.state() + run.output().orElse(""))
        .containsExactly("done", "done", "failedjava.io.IOException: flaky", "done");
  }

  @Test
  void forceRunsAgainButTakesNobodysTurn() {
    StepOptions forced = NO_WAIT.withForce();
    store.once(key, () -> Value.of(1));
    assertThat(store.once(key, forced, run -> Value.of(2))).isEqualTo(Value.of(2));
    store.lock(
        key,
        () ->
            assertRefused(
                LoamException.Kind.BUSY, () -> store.once(key, forced, run -> Value.of(3))));
    assertThat(store.once(key, () -> Value.of(4))).isEqualTo(Value.of(2));
    assertThat(store.status(key.parent()))
        .singleElement()
        .satisfies(row -> assertThat(row.state()).isEqualTo("done"));
  }

  private interface Racer {
    void run(Store handle) throws Exception;
  }

  private void race(Racer racer) throws InterruptedException, ExecutionException {
    List<Future<?>> racers = new ArrayList<>();
    for (int i = 0; i < RACERS; i++) {
      Store handle = i % 2 == 0 ? store : other;
      racers.add(
          threads.submit(
              () -> {
                racer.run(handle);
                return null;
              }));
    }
    for (Future<?> each : racers) {
      each.get();
    }
  }
}
