package dev.loam;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Backoff, delays, failures and waiting for an item. */
abstract class QueuesContract extends StoreFixture {
  private static final Duration HOUR = Duration.ofHours(1);
  private static final StepOptions NO_WAIT = StepOptions.DEFAULTS.withWait(Duration.ZERO);
  private static final StepOptions BRISK = StepOptions.DEFAULTS.withBackoff(Backoff.parse("20ms"));

  private final String home = "queues-" + UUID.randomUUID();
  private final Key queue = Key.of(home, "q");
  private final List<String> seen = new CopyOnWriteArrayList<>();

  private void note(Value item, Run run) {
    seen.add(item.asString() + run.attempt());
  }

  @Test
  void aWaitingClaimIsWokenByAnAppend() throws Exception {
    FutureTask<Boolean> claim =
        new FutureTask<>(() -> store.claim(queue, StepOptions.DEFAULTS.withWait(HOUR), this::note));
    Thread waiter = new Thread(claim);
    waiter.start();
    await()
        .pollInterval(Duration.ofMillis(5))
        .until(() -> waiter.getState() == Thread.State.TIMED_WAITING);
    other.appendDelayed(queue, HOUR, Value.of("later"));
    other.query("--delay", "50ms", home, "q", "+", "soon");
    assertThat(claim.get()).isTrue();
    assertThat(seen).containsExactly("soon1");
    assertThat(store.claim(queue, StepOptions.DEFAULTS, this::note)).isFalse();
  }

  @Test
  void aClaimWaitsForAPausedItemUnlessItIsToldNotTo() {
    store.append(queue, Value.of("a"), Value.of("b"));
    fail(StepOptions.DEFAULTS.withBackoff(Backoff.parse("1h")), new IOException());
    fail(BRISK, new IOException());
    assertThat(other.claim(queue, StepOptions.DEFAULTS, this::note)).isTrue();
    assertThat(other.claim(queue, NO_WAIT, this::note)).isFalse();
    assertThat(seen).containsExactly("a1", "b1", "b2");
    assertThat(store.fetch(queue)).isEqualTo(json("['a']"));
  }

  @Test
  void anInterruptCostsNoAttemptAndAFinalExceptionCostsThemAll() {
    StepOptions options = BRISK.withGiveUpOn(IOException.class);
    store.append(queue, Value.of("a"), Value.of("b"));
    fail(options.withAttempts(1), new InterruptedException());
    fail(options, new FileNotFoundException("a.png"));
    assertThat(seen).containsExactly("a1", "a1");

    FailedItem failure = other.failures(queue).get(0);
    assertThat(failure.item()).isEqualTo(Value.of("a"));
    assertThat(failure.attempts()).isEqualTo(1);
    assertThat(failure.output()).contains("java.io.FileNotFoundException: a.png");
    assertThat(failure.time()).isPresent();
    assertThat(other.retryFailed(queue)).isEqualTo(1);
    store.claim(queue, NO_WAIT, this::note);
    store.claim(queue, NO_WAIT, (item, run) -> seen.add(run.id()));
    assertThat(seen).endsWith("b1", failure.runId().orElseThrow());
  }

  @Test
  void moreFailuresThanOneCommandTakesAreListedAndRetriedInOrder() {
    Value[] items = IntStream.range(0, 2_100).mapToObj(Value::of).toArray(Value[]::new);
    store.append(Key.of(home, "q.failed"), items);
    assertThat(store.failures(queue)).map(FailedItem::item).containsExactly(items);
    assertThat(store.retryFailed(queue)).isEqualTo(items.length);
    assertThat(store.fetch(queue).asList()).containsExactly(items);
    assertThat(store.retryFailed(queue)).isZero();
  }

  @Test
  void onceWithABackoffTriesAgainUnderOneRunId() throws IOException {
    List<Run> runs = new ArrayList<>();
    Steps.RunWork<Value, IOException> failsTwice =
        run -> {
          runs.add(run);
          if (run.attempt() < 3) {
            throw new IOException("down");
          }
          return Value.of("up");
        };
    assertThat(store.once(queue, BRISK, failsTwice)).isEqualTo(Value.of("up"));
    assertThat(runs).hasSize(3).allMatch(run -> run.id().equals(runs.get(0).id()));
    assertThatThrownBy(() -> store.once(Key.of(home, "two"), BRISK.withAttempts(2), failsTwice))
        .hasMessage("down");
    assertThatThrownBy(
            () ->
                store.once(Key.of(home, "one"), BRISK.withGiveUpOn(IOException.class), failsTwice))
        .hasMessage("down");
    assertThat(runs).hasSize(6);
  }

  @Test
  void racingWorkersLoseNoItemThatPausesOrIsDelayed() throws Exception {
    Value[] items = IntStream.range(0, 30).mapToObj(Value::of).toArray(Value[]::new);
    store.appendDelayed(queue, Duration.ofMillis(30), items);
    Set<String> attempts = ConcurrentHashMap.newKeySet();
    Set<Value> done = ConcurrentHashMap.newKeySet();
    StepOptions options = BRISK.withWait(Duration.ofMillis(100));
    inParallel(
        20,
        worker -> {
          while (done.size() < items.length) {
            try {
              (worker % 2 == 0 ? store : other)
                  .claim(
                      queue,
                      options,
                      (item, run) -> {
                        assertThat(attempts.add(item + " " + run.attempt())).isTrue();
                        if (run.attempt() <= item.asLong() % 3) {
                          throw new IOException("flaky");
                        }
                        done.add(item);
                      });
            } catch (IOException flaky) {
              assertThat(flaky).hasMessage("flaky");
            }
          }
        });
    assertThat(attempts).hasSize(2 * items.length);
    assertThat(store.fetch(Key.of(home))).isEqualTo(json("{'q':[]}"));
  }

  private void fail(StepOptions options, Exception failure) {
    Steps.ItemRunTask<Exception> work =
        (item, run) -> {
          note(item, run);
          throw failure;
        };
    assertThatThrownBy(() -> store.claim(queue, options, work)).isSameAs(failure);
  }
}
