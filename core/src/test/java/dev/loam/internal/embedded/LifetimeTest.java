package dev.loam.internal.embedded;

import static dev.loam.internal.client.BackedStore.backendOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.loam.ConflictException;
import dev.loam.FakeClock;
import dev.loam.Key;
import dev.loam.Lifetime;
import dev.loam.Loam;
import dev.loam.LoamException;
import dev.loam.Policy;
import dev.loam.Settings;
import dev.loam.Stat;
import dev.loam.Store;
import dev.loam.Value;
import dev.loam.When;
import dev.loam.internal.client.BackedStore;
import dev.loam.internal.commands.tree.Reads;
import dev.loam.internal.engine.OpenMode;
import dev.loam.internal.storage.disk.LocalDisk;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The parts of lifetimes that the plain model does not have: erasure, policies and odd clocks. */
class LifetimeTest {
  private static final Key A = Key.of("a");
  private static final Key SECRET = Key.of("secret parent", "secret name");
  private static final Duration HOUR = Duration.ofHours(1);

  @TempDir Path directory;
  private final FakeClock clock = new FakeClock();
  private Store store;

  @BeforeEach
  void openWithoutThreads() {
    store =
        new BackedStore(
            Embedded.open(
                LocalDisk.at(directory), Settings.DEFAULTS.withClock(clock), OpenMode.SHORT_LIVED));
  }

  @AfterEach
  void close() {
    store.close();
  }

  private void restart() {
    store.close();
    openWithoutThreads();
  }

  private boolean anyFileHolds(String text) throws IOException {
    return StoreFiles.anyHolds(directory, text);
  }

  /** How the secret's first version is stored. Either way the history must not hold on to it. */
  enum FirstVersion {
    WITH_A_LIFETIME,
    STICKY_WITHOUT_HISTORY
  }

  private void storeSecret(FirstVersion first) throws IOException {
    if (first == FirstVersion.STICKY_WITHOUT_HISTORY) {
      store.policy(Key.root(), Policy.NONE.withHistory(Duration.ZERO));
    }
    storeSecret(first == FirstVersion.WITH_A_LIFETIME ? Lifetime.ttl(HOUR) : Lifetime.sticky());
  }

  /** Puts the secret in an old run, in a newer one and in the log. */
  private void storeSecret(Lifetime ofFirstVersion) throws IOException {
    store.put(SECRET, Value.of("secret 1"), ofFirstVersion);
    store.put(A, Value.of("x".repeat(500_000)));
    store.compact();
    store.put(SECRET, Value.list(Value.of("secret 2".repeat(5000))), Lifetime.ttl(HOUR));
    restart();
    store.append(SECRET, Value.of("secret 3"));
    clock.advance(HOUR);
    assertThat(anyFileHolds("secret")).isTrue();
  }

  @Test
  void compactingErasesAtOnce() throws IOException {
    storeSecret(Lifetime.sticky());
    store.compact();
    assertThat(anyFileHolds("secret")).isFalse();
    assertThat(store.keys()).containsExactly("a");
  }

  @ParameterizedTest
  @EnumSource
  void withNothingRunningTheNextWriteAfterTheTimeErases(FirstVersion first) throws IOException {
    storeSecret(first);
    writeOnceErasureIsDue();
    assertThat(anyFileHolds("secret")).isFalse();
  }

  private void writeOnceErasureIsDue() {
    clock.advance(Duration.ofMinutes(5));
    store.put(Key.of("b"), Value.NULL);
    restart();
  }

  @ParameterizedTest
  @EnumSource
  void anOpenStoreErasesByItself(FirstVersion first) throws IOException {
    storeSecret(first);
    try (Store kept = Loam.open(directory, Settings.DEFAULTS.withClock(clock))) {
      clock.advance(Duration.ofMinutes(4));
      await().atMost(Duration.ofSeconds(30)).until(() -> !anyFileHolds("secret"));
      assertThat(kept.keys()).containsExactly("a");
    }
  }

  @Test
  void aStickyValueThatAnExpiredOneHadReplacedCanStillBeBroughtBack() throws IOException {
    storeSecret(Lifetime.sticky());
    writeOnceErasureIsDue();
    assertThat(anyFileHolds("secret 2") || anyFileHolds("secret 3")).isFalse();
    store.revert(SECRET, When.revision(2));
    assertThat(store.fetch(SECRET)).isEqualTo(Value.of("secret 1"));
  }

  @Test
  void aDeadlineThatPassesBeneathANodeIsAChange() {
    store.put(A.child("stays"), Value.of(1));
    long before = store.put(A.child("goes"), Value.of(1), Lifetime.ttl(HOUR));
    assertThatThrownBy(
            () ->
                store.transaction(
                    tx -> {
                      tx.put(Key.of("copy"), tx.fetch(A));
                      clock.advance(HOUR);
                    }))
        .isInstanceOf(ConflictException.class);
    assertThat(store.putIfRevision(A, before, Value.NULL)).isFalse();
    assertThat(store.putIfRevision(A, store.stat(A).orElseThrow().revision(), Value.NULL)).isTrue();
  }

  @Test
  void aRenewalChangesNoMetadataAndMetadataRenewsNothing() throws IOException {
    store.put(A, Value.of(1), Lifetime.idle(HOUR));
    Stat written = store.stat(A).orElseThrow();
    clock.advance(Duration.ofMinutes(10));
    assertThat(store.contains(A)).isTrue();
    assertThat(store.get(Key.root())).isPresent();
    store.export(A, OutputStream.nullOutputStream());
    assertThat(store.stat(A)).contains(written);

    assertThat(store.get(A)).isPresent();
    restart();
    Stat renewed = store.stat(A).orElseThrow();
    assertThat(renewed.expires()).contains(clock.instant().plus(HOUR));
    assertThat(renewed).usingRecursiveComparison().ignoringFields("expires").isEqualTo(written);
  }

  @Test
  void moreReadsThanTheBufferHoldsAreAllSeenAndStored() {
    int count = 70_000;
    store.policy(A, Policy.of(Lifetime.idle(HOUR)));
    Map<String, Value> members = new HashMap<>();
    for (int i = 0; i < count; i++) {
      members.put("k" + i, Value.of(i));
    }
    store.put(A, Value.object(members));
    clock.advance(Duration.ofMinutes(10));
    Instant renewed = clock.instant().plus(HOUR);
    for (int i = 1; i < count; i++) {
      store.get(A.child("k" + i));
      if (i % 1000 == 0) {
        assertThat(store.stat(A.child("k" + i / 2)).orElseThrow().expires()).contains(renewed);
      }
    }
    clock.advance(Duration.ofMinutes(55));
    assertThat(store.contains(A.child("k0"))).isFalse();
    assertThat(store.stat(A).orElseThrow().size()).isEqualTo(count - 1);
  }

  @Test
  void aLateReadIsStoredBeforeItAnswers() {
    store.put(A, Value.of(1), Lifetime.idle(HOUR));
    clock.advance(Duration.ofMinutes(31));
    assertThat(store.get(A)).isPresent();
    try (Store other = Loam.open(directory, Settings.DEFAULTS.withClock(clock))) {
      assertThat(other.stat(A).orElseThrow().expires()).contains(clock.instant().plus(HOUR));
    }
  }

  @Test
  void aClockThatWasAheadFreezesNoLaterDeadline() {
    clock.advance(Duration.ofDays(400));
    store.put(A, Value.of(1));
    clock.advance(Duration.ofDays(-400));
    store.put(Key.of("b"), Value.of(1), Lifetime.ttl(HOUR));
    store.put(Key.of("c"), Value.of(1), Lifetime.idle(HOUR));
    assertThat(store.get(Key.of("c"))).isPresent();
    restart();
    clock.advance(HOUR);
    assertThat(store.keys()).containsExactly("a");
  }

  @Test
  void noVisitFromAClockThatIsBehindBringsADeadlineNearer() {
    store.put(A, Value.parse("{\"n\":1,\"list\":[]}"), Lifetime.idle(HOUR));
    store.put(Key.of("count"), Value.of(1), Lifetime.idle(HOUR));
    clock.advance(Duration.ofDays(-1));
    assertThat(store.get(A)).isPresent();
    store.increment(A.child("n"), 1);
    store.append(A.child("list"), Value.NULL);
    store.increment(Key.of("count"), 1);
    store.update(tx -> tx.put(A, tx.fetch(A)));
    restart();
    clock.advance(Duration.ofDays(1).plusMinutes(59));
    assertThat(store.keys()).containsExactly("a", "count");
    clock.advance(Duration.ofMinutes(1));
    assertThat(store.keys()).isEmpty();
  }

  @Test
  void entriesAndStatsOfAnIdleKeyShowItsRenewalsWithoutStoringThem() {
    SimulatedMachine machine = new SimulatedMachine(1);
    try (Store simulated = open(machine)) {
      simulated.put(A, Value.of(1), Lifetime.idle(HOUR));
      Map<String, byte[]> before = machine.files();
      for (int i = 0; i < 20; i++) {
        clock.advance(Duration.ofMillis(10));
        Instant renewed = clock.instant().plus(HOUR);
        assertThat(simulated.entry(A).orElseThrow().stat().expires()).contains(renewed);
        clock.advance(Duration.ofMillis(10));
        assertThat(simulated.stat(A).orElseThrow().expires()).contains(renewed);
      }
      assertThat(machine.files()).containsExactlyInAnyOrderEntriesOf(before);
    }
  }

  private Store open(SimulatedMachine machine) {
    return new BackedStore(
        Embedded.open(machine.process(), Settings.DEFAULTS.withClock(clock), OpenMode.SHORT_LIVED));
  }

  @Test
  void readsGoOnWhileNoSweepOrRenewalCanBeStored() throws Exception {
    SimulatedMachine machine = new SimulatedMachine(1);
    Key idle = Key.of("idle");
    try (Store full = open(machine)) {
      full.put(A.child("stays"), Value.of(1));
      full.put(idle, Value.of(2), Lifetime.idle(HOUR.plusMinutes(1)));
      long revision = full.put(A.child("goes"), Value.of(1), Lifetime.ttl(HOUR));
      machine.plan(SimulatedMachine.Fault.DISK_FULL, 0);
      assertThatThrownBy(() -> full.put(Key.of("b"), Value.of("x".repeat(1 << 20))))
          .isInstanceOf(LoamException.class);
      // The log has some room in hand.
      assertThatThrownBy(
              () -> LongStream.range(0, 1000).forEach(i -> full.put(Key.of("b"), Value.of(i))))
          .hasMessageContaining("No space left");
      clock.advance(HOUR);

      Value left = Value.parse("{\"stays\":1}");
      assertThat(full.<Value, RuntimeException>read(tx -> tx.fetch(A))).isEqualTo(left);
      assertThat(full.<Stat, RuntimeException>read(tx -> tx.stat(A).orElseThrow()).revision())
          .isEqualTo(revision);
      assertThat(full.entry(A).orElseThrow().value()).isEqualTo(left);
      assertThat(full.query("a", "--stat")).contains("\"size\"");
      assertThat(full.get(idle)).contains(Value.of(2));
      for (Key key : List.of(A, idle)) {
        CompletableFuture<Object> answer = new CompletableFuture<>();
        backendOf(full)
            .submit(
                new Reads.Describe(key, Reads.Detail.VALUE),
                (result, failure) -> answer.complete(failure == null ? result : failure));
        assertThat(answer.get())
            .matches(result -> result instanceof Optional<?> found && found.isPresent());
      }
      backendOf(full).backup(OutputStream.nullOutputStream());
    }
  }

  @Test
  void emptyingAnImplicitParentInPlaceDoesNotRestartItsTtl() {
    store.put(A.child("x"), Value.of(1));
    store.expire(A, Lifetime.ttl(HOUR));
    clock.advance(Duration.ofMinutes(59));
    store.merge(A, Value.parse("{\"x\":null}"));
    assertThat(store.get(A)).contains(Value.parse("{}"));
    clock.advance(Duration.ofMinutes(1));
    assertThat(store.keys()).isEmpty();
  }

  @Test
  void jitterSpreadsDeadlinesWithinItsFraction() {
    store.policy(A, Policy.of(Lifetime.ttl(Duration.ofSeconds(100))).withJitter(0.2));
    Map<String, Value> members = new HashMap<>();
    for (int i = 0; i < 200; i++) {
      members.put("" + i, Value.NULL);
    }
    store.put(A, Value.object(members));
    long[] spans =
        members.keySet().stream()
            .mapToLong(name -> store.stat(A.child(name)).orElseThrow().lifetime().millis())
            .sorted()
            .toArray();
    assertThat(spans[0]).isBetween(80_000L, 85_000L);
    assertThat(spans[199]).isBetween(115_000L, 120_000L);
  }

  @Test
  void fadingGrowsWithAgeAndNeverReachesWhatMayBeWrittenBack() {
    String text = "abcdefghij".repeat(100);
    store.policy(A, Policy.of(Lifetime.idle(HOUR)).withFading());
    store.put(
        A.child("x"),
        Value.object(Map.of("text", Value.of(text), "number", Value.parse("-1234567.5e3"))));
    Value exact = store.fetch(A);
    clock.advance(Duration.ofMinutes(30));
    long halfWay = differences(text, store.fetch(A));
    clock.advance(Duration.ofMinutes(29));
    Value faded = store.fetch(A);

    assertThat(halfWay).isBetween(80L, 170L);
    assertThat(differences(text, faded)).isGreaterThan(850);
    assertThat(Value.parse(faded.toJson())).isEqualTo(faded).isEqualTo(store.fetch(A));
    assertThat(store.<Value, RuntimeException>read(tx -> tx.fetch(A))).isEqualTo(exact);
    assertThat(store.entry(A).orElseThrow().value()).isEqualTo(exact);
  }

  private static long differences(String text, Value parent) {
    String read = parent.fetch("x").fetch("text").asString();
    return java.util.stream.IntStream.range(0, text.length())
        .filter(i -> text.charAt(i) != read.charAt(i))
        .count();
  }

  @Test
  void capacityEvictsByTheRenewedDeadlineAtAnyDepth() {
    Random random = new Random(1);
    TreeMap<Long, Key> byDeadline = new TreeMap<>();
    store.policy(Key.root(), Policy.NONE.withCapacity(20));
    store.put(Key.of("sticky"), Value.NULL);
    for (int step = 0; step < 400; step++) {
      Key key = Key.of("g" + random.nextInt(4), "k" + random.nextInt(15));
      long millis = random.nextInt(100_000) * 1000L + step + 1;
      store.put(key, Value.NULL, Lifetime.ttl(Duration.ofMillis(millis)));
      byDeadline.values().remove(key);
      byDeadline.put(millis, key);
      if (byDeadline.size() > 20) {
        assertThat(store.contains(byDeadline.pollFirstEntry().getValue())).isFalse();
      }
      assertThat(byDeadline.values()).allMatch(store::contains);
    }
    assertThat(store.contains(Key.of("sticky"))).isTrue();
    assertThat(store.check()).startsWith("ok");
  }
}
