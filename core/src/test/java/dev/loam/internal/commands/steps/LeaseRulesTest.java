package dev.loam.internal.commands.steps;

import static dev.loam.internal.client.BackedStore.backendOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.loam.Durations;
import dev.loam.Key;
import dev.loam.Lifetime;
import dev.loam.Loam;
import dev.loam.Settings;
import dev.loam.StepOptions;
import dev.loam.Steps;
import dev.loam.Store;
import dev.loam.Value;
import dev.loam.internal.commands.Commands;
import dev.loam.internal.commands.tree.Composites;
import dev.loam.internal.machine.Access;
import dev.loam.internal.machine.Command;
import dev.loam.internal.steps.LeaseAcquirer;
import dev.loam.internal.value.codec.Decoder;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The rules that depend on the clock, the machine and the token. */
class LeaseRulesTest {
  private static final Key KEY = Key.of("jobs", "step");
  private static final Duration HOUR = Duration.ofHours(1);
  private static final StepRequest LOCK = new StepRequest(KEY, Verb.LOCK, 0, "", false, 1, null);
  private static final StepRequest CLAIM = new StepRequest(KEY, Verb.CLAIM, 0, "", false, 2, null);

  private volatile Instant now = Instant.parse("2030-05-01T14:00:00Z");
  private Store store;

  @BeforeEach
  void open(@TempDir Path directory) {
    store = Loam.open(directory.resolve("store"), Settings.DEFAULTS.withClock(() -> now));
  }

  @AfterEach
  void close() {
    store.close();
  }

  @ParameterizedTest
  @CsvSource({
    "1h, PT58M59S, false",
    "1h, PT59M, true",
    "100s, PT89S, false",
    "100s, PT90S, true",
    "1h, -PT30S, false",
    "1h, -PT30M, true",
    "1h, -PT12H, true"
  })
  void everyAllowsForJitterAndAClockSetBack(String period, Duration later, boolean runs) {
    store.every(KEY, Durations.parse(period), () -> {});
    now = now.plus(later);
    assertThat(store.every(KEY, Durations.parse(period), () -> {})).isEqualTo(runs);
  }

  @Test
  void everyCountsFromTheStartOfTheLastSuccess() {
    StepOptions patient = StepOptions.DEFAULTS.withLease(Duration.ofDays(1));
    store.every(KEY, HOUR, patient, run -> now = now.plus(HOUR));
    assertThat(store.fetch(KEY.child("took"))).isEqualTo(Value.of("1h"));
    assertThat(store.every(KEY, HOUR, () -> {})).isTrue();
  }

  @Test
  void aResultFromTheFutureIsNotFresh() {
    store.cached(KEY, HOUR, () -> Value.of("old"));
    now = now.minus(HOUR);
    assertThat(store.cached(KEY, HOUR, () -> Value.of("new"))).isEqualTo(Value.of("new"));
  }

  @Test
  void aStepIsForgottenWithItsLifetime() {
    store.once(KEY, StepOptions.DEFAULTS.withLifetime(Lifetime.ttl(HOUR)), run -> Value.of(1));
    now = now.plus(HOUR);
    assertThat(store.once(KEY, () -> Value.of(2))).isEqualTo(Value.of(2));
  }

  @Test
  void afterTheClockIsSetBackAHolderHasOneMoreLease() {
    begin(LOCK, "first", "here");
    now = now.minus(HOUR);
    assertThat(LeaseAcquirer.peek(backendOf(store), LOCK).outcome())
        .isEqualTo(Decision.Outcome.OPEN);
    assertThat(begin(LOCK, "second", "there").outcome()).isEqualTo(Decision.Outcome.BUSY);
    now = now.plusSeconds(15);
    assertThat(begin(LOCK, "second", "there").outcome()).isEqualTo(Decision.Outcome.RUN);
  }

  @Test
  void onItsOwnMachineACommandKeepsItsLeaseUntilItIsFoundDead() {
    begin(LOCK, "first", "here");
    now = now.plus(HOUR);
    assertThat(store.contains(KEY.child("running"))).isFalse();
    assertThat(begin(LOCK, "second", "here").outcome()).isEqualTo(Decision.Outcome.BUSY);
    assertThat(begin(LOCK, "second", "here", "first").outcome()).isEqualTo(Decision.Outcome.RUN);
  }

  @Test
  void aLapsedLeaseThatNobodyTookCanBeRenewed() {
    begin(LOCK, "first", "here");
    now = now.plus(HOUR);
    backendOf(store).execute(new LeaseCommands.Renew(KEY, "first", ""));
    assertThat(begin(LOCK, "second", "there").outcome()).isEqualTo(Decision.Outcome.BUSY);
    assertThat(store.contains(KEY.child("running"))).isTrue();
  }

  @Test
  void aRepeatedRequestGetsTheSameItem() {
    store.append(KEY, Value.of("a"), Value.of("b"));
    assertThat(begin(CLAIM, "first", "here")).isEqualTo(begin(CLAIM, "first", "here"));
    assertThat(store.fetch(KEY)).isEqualTo(Value.list(Value.of("b")));
  }

  @Test
  void crashesUseUpAnItemsAttempts() {
    store.append(KEY, Value.of("poison"));
    begin(CLAIM, "first", "here");
    assertThat(begin(CLAIM, "second", "here", "first").lease().runId()).isEqualTo("first");
    Decision last = begin(CLAIM, "third", "here", "second");

    assertThat(last.outcome()).isEqualTo(Decision.Outcome.EMPTY);
    assertThat(last.buried()).isEqualTo(1);
    assertThat(store.fetch(CLAIM.failures())).isEqualTo(Value.list(Value.of("poison")));
  }

  @Test
  void deletingAListResetsItsAttempts() {
    store.append(KEY, Value.of("x"));
    begin(CLAIM, "first", "here");
    backendOf(store).execute(new LeaseCommands.Finish(KEY, "first", RunEnding.FAILED, null, null));
    store.delete(KEY);
    store.append(KEY, Value.of("x"));
    assertThat(begin(CLAIM, "second", "here").lease().attempt()).isEqualTo(1);
  }

  @Test
  void workWhoseLeaseIsTakenIsInterrupted() {
    StepOptions brief = StepOptions.DEFAULTS.withLease(Duration.ofSeconds(2));
    Steps.RunTask<InterruptedException> work =
        run -> {
          String holder = LeaseAcquirer.heldByThisThread().get(0);
          begin(LOCK, "thief", "there", holder);
          new CountDownLatch(1).await();
        };

    assertThatThrownBy(() -> store.lock(KEY, brief, work))
        .hasMessageContaining("was lost")
        .hasCauseInstanceOf(InterruptedException.class);
    assertThat(Thread.interrupted()).isFalse();
  }

  @Test
  void aTokenReachesOnlyTheLeasesInItsScope() {
    begin(LOCK, "first", "here");
    Holder holder = new Holder("second", "", 15_000, "", "", false);
    List<Command<?>> writes =
        List.of(
            new LeaseCommands.Begin(LOCK, holder, List.of("first")),
            new LeaseCommands.Renew(KEY, "first", ""),
            new LeaseCommands.Finish(KEY, "first", RunEnding.DONE, null, null));
    Access elsewhere = new Access(Key.of("other"), false);
    for (Command<?> write : writes) {
      assertDenied(elsewhere, write, "limited to other");
      assertDenied(new Access(Key.root(), true), write, "read-only");
    }
    assertDenied(elsewhere, new LeaseCommands.Peek(LOCK, ""), "limited to other");
    assertDenied(elsewhere, new LeaseCommands.Survey(Key.root(), 9), "limited to other");
  }

  private void assertDenied(Access access, Command<?> command, String why) {
    assertThatThrownBy(() -> backendOf(store).execute(Composites.Guarded.of(access, command)))
        .hasMessageContaining(why);
  }

  private Decision begin(StepRequest request, String id, String machine, String... dead) {
    Holder holder = new Holder(id, id, 15_000, machine, "", true);
    byte[] sent = Commands.encode(new LeaseCommands.Begin(request, holder, List.of(dead)));
    return (Decision) backendOf(store).execute(Commands.decode(Decoder.of(sent)));
  }
}
