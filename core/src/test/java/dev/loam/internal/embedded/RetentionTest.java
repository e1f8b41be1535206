package dev.loam.internal.embedded;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.loam.FakeClock;
import dev.loam.Key;
import dev.loam.Lifetime;
import dev.loam.Policy;
import dev.loam.Settings;
import dev.loam.Store;
import dev.loam.Value;
import dev.loam.Watch;
import dev.loam.When;
import dev.loam.internal.backend.Backend;
import dev.loam.internal.client.BackedStore;
import dev.loam.internal.commands.history.Reverts;
import dev.loam.internal.commands.tokens.Token;
import dev.loam.internal.commands.tokens.TokenCommands;
import dev.loam.internal.engine.OpenMode;
import dev.loam.internal.machine.Access;
import dev.loam.internal.machine.Command;
import dev.loam.internal.storage.disk.LocalDisk;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the history keeps as time passes and its budget runs out. */
class RetentionTest {
  private static final Key QUIET = Key.of("quiet");
  private static final Key BUSY = Key.of("busy");
  private static final Key LARGE = Key.of("large");
  private static final Value MEBIBYTE = Value.of("x".repeat(1 << 20));

  @TempDir Path directory;
  private final FakeClock clock = new FakeClock();
  private Store store;

  @BeforeEach
  void open() {
    Settings settings = Settings.DEFAULTS.withClock(clock);
    store = new BackedStore(Embedded.open(LocalDisk.at(directory), settings, OpenMode.SHORT_LIVED));
  }

  @AfterEach
  void close() {
    store.close();
  }

  /** A process without threads does its upkeep when it closes a store that it has written to. */
  private void letUpkeepRun() {
    store.put(Key.of("tick"), Value.NULL);
    store.close();
    open();
  }

  private long overwriteBusyKey(int mebibytes) {
    long first = store.put(BUSY, MEBIBYTE);
    for (int i = 1; i < mebibytes; i++) {
      store.put(BUSY, MEBIBYTE);
    }
    letUpkeepRun();
    return first;
  }

  private void assertIsNotKept(Key key, long revision) {
    assertThatThrownBy(() -> store.at(When.revision(revision)).get(key))
        .hasMessageContaining("the oldest that is kept is revision");
  }

  @Test
  void aWeekIsKeptUnlessAPolicySaysMore() {
    store.policy(QUIET, Policy.NONE.withHistory(Duration.ofDays(30)));
    store.put(QUIET, Value.of(1));
    long first = store.put(BUSY, Value.of(1));
    store.put(QUIET, Value.of(2));
    store.put(BUSY, Value.of(2));
    clock.advance(Duration.ofDays(6));
    letUpkeepRun();
    assertThat(store.at(When.revision(first)).get(BUSY)).contains(Value.of(1));
    clock.advance(Duration.ofDays(2));
    letUpkeepRun();
    assertIsNotKept(BUSY, first);
    assertThat(store.at(When.ago(Duration.ofDays(7))).get(BUSY)).contains(Value.of(2));
    assertThat(store.at(When.revision(first)).get(QUIET)).contains(Value.of(1));
    clock.advance(Duration.ofDays(23));
    letUpkeepRun();
    assertIsNotKept(QUIET, first);
  }

  @Test
  void aBusyKeyPushesOutNeitherAQuietOneNorTheRemovalOfMostOfTheStore() {
    long early = store.put(QUIET, Value.of(1));
    store.put(QUIET, Value.of(2));
    for (int i = 0; i < 56; i++) {
      store.put(LARGE.child("m" + i), MEBIBYTE);
    }
    store.delete(LARGE);
    assertIsNotKept(BUSY, overwriteBusyKey(100));
    assertThat(store.at(When.revision(early)).get(QUIET)).contains(Value.of(1));
    long bytes = Arrays.stream(directory.toFile().listFiles()).mapToLong(File::length).sum();
    assertThat(bytes).isLessThan((4 * 57L + 128) << 20);
    assertThat(store.undo(LARGE)).isPresent();
    assertThat(store.keys(LARGE)).hasSize(56);
  }

  @Test
  void whatExpiresInALargeDeletedSubtreeStaysAwayAndTheRestKeepsItsDeadlines() throws IOException {
    Map<String, Value> members = new HashMap<>();
    for (int i = 0; i < 100; i++) {
      members.put("m" + i, Value.of("x".repeat(1000)));
    }
    store.put(LARGE, Value.object(members));
    for (int hours = 1; hours <= 3; hours++) {
      Lifetime lifetime = Lifetime.ttl(Duration.ofHours(hours));
      store.put(LARGE.child("secret " + hours), Value.of("secret " + hours), lifetime);
    }
    store.delete(LARGE);
    clock.advance(Duration.ofMinutes(70));
    letUpkeepRun();
    assertThat(anyFileHolds("secret 1")).isFalse();
    clock.advance(Duration.ofMinutes(50));
    store.undo(LARGE);
    assertThat(store.keys(LARGE)).hasSize(101).contains("secret 3");
    clock.advance(Duration.ofMinutes(70));
    letUpkeepRun();
    assertThat(store.fetch(LARGE)).isEqualTo(Value.object(members));
    assertThat(anyFileHolds("secret")).isFalse();
    assertThat(store.check()).startsWith("ok");
  }

  @Test
  void aStickyValueOutlastsItsSuccessorThatHasExpiredInADeletedParent() throws IOException {
    Key key = QUIET.child("x");
    long sticky = store.put(key, Value.of(1));
    store.put(key, Value.of("secret"), Lifetime.ttl(Duration.ofHours(1)));
    store.delete(QUIET);
    clock.advance(Duration.ofHours(2));
    letUpkeepRun();
    assertThat(anyFileHolds("secret")).isFalse();
    assertThat(store.at(When.revision(sticky)).get(key)).contains(Value.of(1));
  }

  @Test
  void theSuccessorOfAnErasedItemIsNotReadInItsPlace() {
    long first = store.put(QUIET, Value.parse("[1,2]"), Lifetime.idle(Duration.ofHours(1)));
    store.put(QUIET.child("0"), Value.of(3));
    for (int i = 0; i < 2; i++) {
      clock.advance(Duration.ofMinutes(40));
      store.append(QUIET, Value.NULL);
    }
    letUpkeepRun();
    Value then = store.at(When.revision(first)).get(QUIET).orElse(Value.list());
    assertThat(then.asList()).doesNotContain(Value.of(3));
  }

  @Test
  void aWatcherThatResumesAfterItsKeyWasErasedIsToldOfAGap() throws InterruptedException {
    long seen = store.put(QUIET, Value.of(1), Lifetime.ttl(Duration.ofHours(1)));
    clock.advance(Duration.ofHours(2));
    letUpkeepRun();
    try (Watch watch = store.watch(QUIET, seen)) {
      assertThat(watch.poll(Duration.ofSeconds(10)).orElseThrow().isGap()).isTrue();
    }
  }

  @Test
  void forgettingTheRootTakesWhatAPolicyKeepsToo() throws IOException {
    store.policy(QUIET, Policy.NONE.withHistory(Duration.ofDays(30)));
    store.put(QUIET.child("x"), Value.of("secret"));
    store.delete(QUIET);
    store.forget(Key.root());
    assertThat(anyFileHolds("secret")).isFalse();
    store.put(QUIET, Value.of(1));
    assertThat(store.history(Key.root(), 10)).hasSize(1);
  }

  @Test
  void aLimitedTokensForgettingIsThrottledAndStillReachesEveryFile() throws IOException {
    Backend backend = BackedStore.backendOf(store);
    Token token = Token.of("limited");
    backend.execute(new TokenCommands.Create(token, new Access(QUIET, false)));
    Command<Boolean> plain = new Reverts.Forget(QUIET);
    Command<Boolean> limited = new TokenCommands.Authorized<>(token, plain);
    assertThat(backend.execute(plain)).as("throttled").isFalse();
    assertThat(backend.execute(limited)).as("throttled").isTrue();

    for (String secret : List.of("first secret", "second secret")) {
      store.put(QUIET.child("x"), Value.of(secret));
      store.delete(QUIET);
      assertThat(anyFileHolds(secret)).isTrue();
      backend.forget(limited);
      assertThat(anyFileHolds(secret)).isFalse();
    }
  }

  private boolean anyFileHolds(String text) throws IOException {
    return StoreFiles.anyHolds(directory, text);
  }
}
