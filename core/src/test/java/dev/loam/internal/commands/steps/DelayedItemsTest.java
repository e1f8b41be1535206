package dev.loam.internal.commands.steps;

import static dev.loam.internal.client.BackedStore.backendOf;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.loam.Backoff;
import dev.loam.IfExists;
import dev.loam.Key;
import dev.loam.Lifetime;
import dev.loam.StepStatus;
import dev.loam.Value;
import dev.loam.internal.commands.tree.Composites;
import dev.loam.internal.commands.tree.Lifetimes;
import dev.loam.internal.commands.tree.Lists;
import dev.loam.internal.embedded.Embedded;
import dev.loam.internal.machine.Access;
import dev.loam.internal.machine.Editor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DelayedItemsTest extends LeaseFixture {
  private static final StepRequest CLAIM = request(Verb.CLAIM, 3);
  private static final Retry PAUSING = new Retry(Backoff.DEFAULT, false);

  private void delay(String item, long millis) {
    run(new QueueCommands.Enqueue(KEY, Value.list(Value.of(item)), millis, null));
  }

  private void fail(String id, Retry retry) {
    run(
        new LeaseCommands.Finish(
            KEY, id, RunEnding.FAILED, Value.of(7), null, Value.of("why"), retry));
  }

  private QueueCounts backlog() {
    return run(new QueueCommands.Count(KEY));
  }

  private @Nullable String claimAndSucceed() {
    Value item = begin(CLAIM, "done").value();
    if (item != null) {
      finish("done", RunEnding.DONE);
    }
    return item == null ? null : item.asString();
  }

  @Test
  void aDelayedItemStaysInItsListAndHoldsUpNoOther() {
    delay("later", 5_000);
    delay("now", 0);
    assertThat(tree()).isEqualTo("{'jobs':{'q':['later','now']}}");
    assertThat(store.status(JOBS)).singleElement().returns(1L, StepStatus::delayed);
    assertThat(claimAndSucceed()).isEqualTo("now");
    clock.advance(Duration.ofMillis(4_999));
    assertThat(claimAndSucceed()).isNull();
    assertThat(backlog()).isEqualTo(new QueueCounts(0, 1, 0, 0, 1));
    close();
    open();
    assertThat(claimAndSucceed()).isNull();
    clock.advance(Duration.ofMillis(1));
    assertThat(claimAndSucceed()).isEqualTo("later");
  }

  @Test
  void thePauseDoublesAndTheLastFailureKeepsItsReason() {
    delay("x", 0);
    String runId = begin(CLAIM, "a").lease().runId();
    fail("a", PAUSING);
    assertThat(backlog().dueInMillis()).isBetween(800L, 1_200L);
    assertThat(backlog().paused()).isEqualTo(1);
    clock.advance(Duration.ofMillis(backlog().dueInMillis()));
    begin(CLAIM, "b");
    fail("b", PAUSING);
    assertThat(backlog().dueInMillis()).isBetween(1_600L, 2_400L);
    clock.advance(HOUR);
    begin(CLAIM, "c");
    fail("c", PAUSING);

    assertThat(backlog()).isEqualTo(new QueueCounts(0, 0, 1, 0, 0));
    assertThat(run(new QueueCommands.ListFailures(KEY, 0, 10)).failures().get(0).asMap())
        .containsEntry("item", Value.of("x"))
        .containsEntry("exit", Value.of(7))
        .containsEntry("attempts", Value.of(3))
        .containsEntry("output", Value.of("why"))
        .containsKey("time");

    assertThat(run(new QueueCommands.RetryFailed(KEY, 10))).isEqualTo(1);
    assertThat(tree()).isEqualTo("{'jobs':{'q':['x']}}");
    Lease again = begin(CLAIM, "d").lease();
    assertThat(again.runId()).isEqualTo(runId);
    assertThat(again.attempt()).isEqualTo(1);
  }

  @Test
  void equalItemsKeepTheirOwnAttempts() {
    delay("x", 0);
    begin(CLAIM, "a");
    fail("a", PAUSING);
    delay("x", 0);
    assertThat(begin(CLAIM, "b").lease().attempt()).isEqualTo(1);
    clock.advance(HOUR);
    assertThat(begin(CLAIM, "c").lease().runId()).isEqualTo("a");
  }

  @Test
  void aListMadeAnewInheritsNoDelay() {
    for (Runnable end :
        List.<Runnable>of(
            () -> store.delete(KEY),
            () -> store.delete(JOBS),
            () -> store.put(KEY, Value.list()),
            () -> store.put(Key.root(), Value.parse("{}")),
            () -> {
              store.expire(KEY, Lifetime.ttl(Duration.ofSeconds(1)));
              clock.advance(Duration.ofSeconds(1));
            })) {
      store.delete(KEY);
      delay("old", HOUR.toMillis());
      end.run();
      assertThat(backlog()).isEqualTo(new QueueCounts(0, 0, 0, 0, 0));
      delay("new", 0);
      assertThat(claimAndSucceed()).isEqualTo("new");
    }
  }

  @Test
  void aFailureThatIsRemovedByHandTakesItsRecordAlong() {
    Key failed = JOBS.child("q.failed");
    for (String item : List.of("a", "b")) {
      delay(item, 0);
      begin(CLAIM, item);
      fail(item, new Retry(Backoff.DEFAULT, true));
    }
    run(new Lists.Take(failed, Editor.End.BACK));
    run(new Lists.Push(failed, Editor.End.BACK, Value.list(Value.of("c")), null));

    QueueCommands.FailurePage first = run(new QueueCommands.ListFailures(KEY, 0, 1));
    QueueCommands.FailurePage second = run(new QueueCommands.ListFailures(KEY, first.next(), 1));
    assertThat(first.failures().get(0).asMap()).containsEntry("attempts", Value.of(1));
    assertThat(second.failures())
        .containsExactly(
            Value.parse("{\"item\":\"c\",\"exit\":null,\"attempts\":null,\"time\":null}"));
    assertThat(second.next()).isZero();
  }

  @Test
  void retriedItemsLiveNoLongerInAListThatIsMadeForThem() {
    run(new QueueCommands.Enqueue(KEY, Value.list(Value.of("x")), 0, Lifetime.ttl(HOUR)));
    begin(CLAIM, "a");
    fail("a", new Retry(Backoff.NONE, true));
    store.delete(KEY);
    assertThat(run(new QueueCommands.RetryFailed(KEY, 10))).isEqualTo(1);
    clock.advance(HOUR);
    assertThat(store.get(KEY)).isEmpty();
  }

  @Test
  void delaysAndReasonsFollowAMoveAndACopy() {
    delay("failed", 0);
    begin(CLAIM, "a");
    fail("a", new Retry(Backoff.NONE, true));
    delay("later", 5_000);
    store.move(JOBS, Key.of("moved"));
    store.copy(Key.of("moved"), Key.of("copied"));
    close();
    open();
    for (Key queue : List.of(Key.of("moved", "q"), Key.of("copied", "q"))) {
      assertThat(run(new QueueCommands.Count(queue))).isEqualTo(new QueueCounts(0, 1, 1, 0, 5_000));
      assertThat(store.failures(queue).get(0).output()).contains("why");
    }
    delay("new", 0);
    assertThat(backlog()).isEqualTo(new QueueCounts(1, 0, 0, 0, 0));
    store.move(KEY, Key.of("moved", "q"), IfExists.REPLACE);
    assertThat(run(new QueueCommands.Count(Key.of("moved", "q"))).delayed()).isZero();
  }

  @Test
  void delaysFollowALongTrim() {
    store.append(KEY, IntStream.range(0, 200).mapToObj(Value::of).toArray(Value[]::new));
    delay("later", 5_000);
    delay("now", 0);
    store.trim(KEY, 2);
    assertThat(claimAndSucceed()).isEqualTo("now");
    assertThat(claimAndSucceed()).isNull();
  }

  @Test
  void aMoveThatWouldLoseAClaimedItemIsRefused() {
    store.append(KEY, Lifetime.ttl(HOUR), Value.of("x"));
    begin(CLAIM, "a");
    assertThatThrownBy(() -> store.move(KEY, Key.of("moved"))).hasMessageContaining("is claimed");
    fail("a", PAUSING);
    store.move(KEY, Key.of("moved"));
    assertThat(run(new QueueCommands.Count(Key.of("moved"))).paused()).isEqualTo(1);
  }

  @Test
  void salvageKeepsDelayedItemsAndSaysThatTheyAreDue(@TempDir Path salvaged) {
    delay("first", 0);
    delay("later", 5_000);
    delay("last", 5_000);
    claimAndSucceed();
    backendOf(store).compact();
    store.remove(KEY, Value.of("last"));
    close();
    assertThat(Embedded.salvage(directory, salvaged.resolve("store")).toString())
        .contains("delays");
    directory = salvaged.resolve("store");
    open();
    assertThat(claimAndSucceed()).isEqualTo("later");
    assertThat(claimAndSucceed()).isNull();
  }

  @Test
  void aListInsideAnItemIsNoQueue() {
    Key inner = Key.of("outer", "0");
    store.put(Key.of("outer"), Value.parse("[[1]]"));
    assertThatThrownBy(() -> store.appendDelayed(inner, HOUR, Value.of(2)))
        .hasMessageContaining("keep a queue inside");
    assertThatThrownBy(() -> store.claim(inner, item -> {}))
        .hasMessageContaining("keep a queue inside");
    assertThatThrownBy(() -> store.retryFailed(inner)).hasMessageContaining("keep a queue inside");
    assertThat(tree()).isEqualTo("{'outer':[[1]]}");
  }

  @Test
  void aBackupKeepsDelaysAndReasons(@TempDir Path copies) {
    delay("failed", 0);
    delay("later", 5_000);
    delay("done", 0);
    delay("latest", 9_000);
    begin(CLAIM, "a");
    fail("a", new Retry(Backoff.NONE, true));
    claimAndSucceed();
    Embedded.backup(backendOf(store), copies.resolve("store"));
    close();
    directory = copies.resolve("store");
    open();
    assertThat(store.failures(KEY).get(0).output()).contains("why");
    clock.advance(Duration.ofSeconds(5));
    assertThat(claimAndSucceed()).isEqualTo("later");
    assertThat(backlog()).isEqualTo(new QueueCounts(0, 1, 1, 0, 4_000));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void delayedItemsAndReasonsAreErasedWithTheirList(boolean isMoved) throws IOException {
    store.append(KEY, Lifetime.ttl(HOUR), Value.of("secret 1"), Value.of("secret 2"));
    delay("secret 3", 2 * HOUR.toMillis());
    for (boolean givesUp : List.of(true, false)) {
      begin(CLAIM, "a");
      Retry retry = new Retry(Backoff.parse("1d"), givesUp);
      run(
          new LeaseCommands.Finish(KEY, "a", RunEnding.FAILED, null, null)
              .withOutput(Value.of("secret reason"))
              .withRetry(retry));
    }
    backendOf(store).compact();
    if (isMoved) {
      store.move(JOBS, Key.of("moved"));
    }
    clock.advance(HOUR);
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
  void aTokenForTheListAloneCanDelayItemsButLearnsNothingOfFailures() {
    store.append(JOBS.child("q.failed"), Value.of("x"));
    Access list = new Access(KEY, false);
    run(
        new Composites.Guarded<>(
            list, new QueueCommands.Enqueue(KEY, Value.list(Value.of(1)), 5, null)));
    assertThat(run(new Composites.Guarded<>(list, new QueueCommands.Count(KEY))))
        .isEqualTo(new QueueCounts(0, 1, 0, 0, 5));
    assertThatThrownBy(
            () -> run(new Composites.Guarded<>(list, new QueueCommands.ListFailures(KEY, 0, 1))))
        .hasMessageContaining("limited to");
    assertThatThrownBy(
            () ->
                run(
                    new Composites.Guarded<>(
                        new Access(JOBS, true), new QueueCommands.RetryFailed(KEY, 1))))
        .hasMessageContaining("read-only");
  }

  @Test
  void aWriteThatHasReadTheListKeepsTheDelaysOfTheItemsThatItLeaves() {
    delay("dropped", 1_000);
    delay("twice", 0);
    delay("twice", 2_000);
    delay("first", 3_000);
    store.update(
        tx -> {
          tx.get(JOBS);
          tx.put(JOBS, Value.parse("{\"q\":[\"first\",\"twice\",\"new\",\"twice\"]}"));
        });
    assertThat(backlog()).isEqualTo(new QueueCounts(2, 2, 0, 0, 0));
    assertThat(claimAndSucceed()).isEqualTo("twice");
    assertThat(claimAndSucceed()).isEqualTo("new");
    store.putIfRevision(
        KEY, store.stat(KEY).orElseThrow().revision(), Value.list(Value.of("first")));
    assertThat(backlog()).isEqualTo(new QueueCounts(0, 1, 0, 0, 3_000));
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 100_000})
  void undoingAnAppendLeavesTheOtherItemsDelayed(int length) {
    delay("x".repeat(length), 5_000);
    delay("slip", 0);
    store.query("jobs", "q", "--undo");
    assertThat(backlog()).isEqualTo(new QueueCounts(0, 1, 0, 0, 5_000));
  }

  @Test
  void moreDelaysThanOneCommitHasRoomForAreRefusedWhole() {
    Value[] items = IntStream.range(0, 30_000).mapToObj(Value::of).toArray(Value[]::new);
    assertThatThrownBy(() -> store.appendDelayed(Key.of("q".repeat(4_000)), HOUR, items))
        .hasMessageContaining("160 MiB");
    assertThat(tree()).isEqualTo("{}");
  }

  /** An item of the model. A plain one is due at 0. */
  private record Item(String name, long dueMillis) {}

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3})
  void claimsAgreeWithAModelWhileTheListIsEditedByHand(int seed) {
    Random random = new Random(seed);
    List<Item> model = new ArrayList<>();
    for (int step = 0; step < 400; step++) {
      long now = clock.instant().toEpochMilli();
      String name = "i" + step;
      Value items = Value.list(Value.of(name));
      int choice = model.isEmpty() ? random.nextInt(5) : random.nextInt(15);
      switch (choice) {
        case 0, 1, 2 -> {
          long millis = 1L + random.nextInt(3_000);
          delay(name, millis);
          model.add(new Item(name, now + millis));
        }
        case 3, 4 -> {
          run(new Lists.Push(KEY, choice == 3 ? Editor.End.FRONT : Editor.End.BACK, items, null));
          model.add(choice == 3 ? 0 : model.size(), new Item(name, 0));
        }
        case 5 -> {
          boolean isFront = random.nextBoolean();
          run(new Lists.Take(KEY, isFront ? Editor.End.FRONT : Editor.End.BACK));
          model.remove(isFront ? 0 : model.size() - 1);
        }
        case 6 ->
            run(new Lists.Remove(KEY, Value.of(model.remove(random.nextInt(model.size())).name)));
        case 7 -> clock.advance(Duration.ofMillis(random.nextInt(500)));
        case 8 -> {
          int position = random.nextInt(model.size());
          store.put(KEY.child(Integer.toString(position)), Value.of(name));
          model.set(position, new Item(name, model.get(position).dueMillis));
        }
        case 9 -> {
          store.move(KEY, Key.of("away"));
          if (random.nextBoolean()) {
            store.move(Key.of("away"), KEY);
          } else {
            store.copy(Key.of("away"), KEY);
            store.delete(Key.of("away"));
          }
        }
        default -> {
          Item next = nextOf(model, now);
          assertThat(claimAndSucceed())
              .as("step " + step)
              .isEqualTo(next == null ? null : next.name);
          model.remove(next);
        }
      }
      long later = clock.instant().toEpochMilli();
      assertThat(backlog().delayed())
          .isEqualTo(model.stream().filter(item -> item.dueMillis > later).count());
      assertThat(requireNonNull(store.fetch(KEY)).asList().stream().map(Value::asString))
          .containsExactlyElementsOf(model.stream().map(Item::name).toList());
    }
  }

  private static @Nullable Item nextOf(List<Item> model, long now) {
    Item longestDue =
        model.stream()
            .filter(item -> item.dueMillis > 0 && item.dueMillis <= now)
            .min(Comparator.comparingLong(Item::dueMillis))
            .orElse(null);
    return model.stream()
        .filter(item -> item.dueMillis == 0 || item.equals(longestDue))
        .findFirst()
        .orElse(null);
  }
}
