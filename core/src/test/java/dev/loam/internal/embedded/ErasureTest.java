package dev.loam.internal.embedded;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.loam.FakeClock;
import dev.loam.Key;
import dev.loam.Lifetime;
import dev.loam.LoamException;
import dev.loam.Policy;
import dev.loam.Schedule;
import dev.loam.Settings;
import dev.loam.StepOptions;
import dev.loam.Store;
import dev.loam.Value;
import dev.loam.Watch;
import dev.loam.When;
import dev.loam.internal.client.BackedStore;
import dev.loam.internal.commands.history.PastReads;
import dev.loam.internal.commands.tree.Reads;
import dev.loam.internal.embedded.SimulatedMachine.Fault;
import dev.loam.internal.engine.LocalBackend;
import dev.loam.internal.engine.OpenMode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Erasure without compaction: it removes all that has ended, and rewrites little else. */
class ErasureTest {
  private static final Pattern TAG = Pattern.compile("tag \\d+;");
  private static final Duration ERASE_WITHIN = Duration.ofMinutes(5);
  private static final Key STICKY = Key.of("sticky");

  private final FakeClock clock = new FakeClock();
  private SimulatedMachine machine = new SimulatedMachine(0);
  private Random random = new Random(0);
  private OpenMode mode = new OpenMode(false, 1 << 20, 8).withPartBytes(4096);
  private LocalBackend backend;
  private Store store;
  private int tagCount;

  /** The names and values that no file may hold once erasure has had its time. */
  private final Set<String> ended = new HashSet<>();

  private final Set<String> values = new HashSet<>();

  private void open() {
    Settings settings = Settings.DEFAULTS.withClock(clock).withEraseWithin(ERASE_WITHIN);
    backend = Embedded.open(machine.process(), settings, mode);
    store = new BackedStore(backend);
  }

  /** With nothing running, the first write after the time erases as it closes the store. */
  private void erase() {
    while (backend.runMaintenance()) {
      // Each round sweeps some more.
    }
    clock.advance(ERASE_WITHIN);
    store.increment(Key.of("writes"), 1);
    store.close();
    open();
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3, 4, 5, 6, 7, 8})
  void nothingThatHasEndedIsLeftInAnyFile(long seed) {
    endAtRandom(seed, Policy.NONE.withHistory(Duration.ZERO));
  }

  /**
   * A deleted value stays until its deadline. A name may stay for the sake of an earlier value.
   * With the last three seeds, an object expires that has a past from before it was moved.
   */
  @ParameterizedTest
  @ValueSource(longs = {11, 12, 13, 14, 609, 620, 636})
  void nothingThatHasLeftTheHistoryIsLeftInAnyFile(long seed) {
    endAtRandom(seed, Policy.NONE);
  }

  private void endAtRandom(long seed, Policy ofRoot) {
    machine = new SimulatedMachine(seed);
    random = new Random(seed);
    mode = mode.withPartBytes(1024 << random.nextInt(9));
    tagCount = 100_000;
    ended.clear();
    values.clear();
    open();
    store.policy(Key.root(), ofRoot);
    for (int round = 0; round < 25; round++) {
      for (int left = random.nextInt(50); left > 0; left--) {
        change();
      }
      if (random.nextInt(5) == 0) {
        store.compact();
      }
      Set<String> before = visibleTags();
      clock.advance(Duration.ofMinutes(random.nextInt(3) == 0 ? random.nextInt(600) : 1));
      before.removeAll(visibleTags());
      ended.addAll(before);
      Set<String> alive = visibleTags();
      Set<String> gone = new HashSet<>(ended);
      gone.removeAll(tagsInHistory());
      if (ofRoot.history().isEmpty()) {
        gone.retainAll(values);
      }
      if (random.nextBoolean()) {
        eraseUntilAFault();
      }
      erase();
      machine.cutPower();
      open();

      machine
          .files()
          .forEach(
              (name, bytes) ->
                  assertThat(tagsIn(new String(bytes, ISO_8859_1)))
                      .as("%s with seed %d", name, seed)
                      .noneMatch(gone::contains));
      alive.removeAll(visibleTags());
      ended.addAll(alive);
      assertThat(store.check()).startsWith("ok");
    }
    assertThat(ended).isNotEmpty();
  }

  @Test
  @Tag("long")
  void nothingIsLeftWithManySeeds() {
    LongStream.range(100, 600).forEach(this::nothingThatHasEndedIsLeftInAnyFile);
    LongStream.range(600, 800).forEach(this::nothingThatHasLeftTheHistoryIsLeftInAnyFile);
  }

  private void eraseUntilAFault() {
    machine.plan(random.nextBoolean() ? Fault.POWER_CUT : Fault.KILL, random.nextInt(150));
    try {
      erase();
    } catch (LoamException expected) {
      // The next process goes on from here.
    }
    machine.heal();
    machine.killAll();
    open();
  }

  private void change() {
    Key key = existingKey();
    Value old = store.fetch(key);
    if (!key.isRoot() && random.nextInt(5) == 0) {
      move(key);
      return;
    } else if (key.isRoot() || (old.type() == Value.Type.OBJECT && random.nextInt(3) > 0)) {
      Key child = random.nextBoolean() ? key.child(tag()) : key.child(tag()).child(tag());
      store.put(child, value(2), lifetime());
      return;
    }
    // Data that is deleted while it is sticky need not be erased, so only a leaf is taken as proof.
    boolean isExpiringLeaf =
        old.type().isScalar()
            && !store.stat(key).orElseThrow().lifetime().equals(Lifetime.sticky());
    int choice = random.nextInt(5);
    if (choice == 0) {
      store.delete(key);
    } else if (choice == 1) {
      store.put(key, value(2), lifetime());
    } else if (choice == 2 && old.type() == Value.Type.LIST) {
      store.append(key, Value.of(tag()));
    } else {
      store.expire(key, lifetime());
    }
    if (choice <= 1 && isExpiringLeaf) {
      ended.addAll(tagsIn(old.toJson()));
    }
  }

  /** The new parents are younger than what arrives beneath them, and yet must take it along. */
  private void move(Key key) {
    Key parent = existingKey();
    if (!parent.startsWith(key) && store.fetch(parent).type() == Value.Type.OBJECT) {
      Key target = parent.child(tag());
      store.move(key, random.nextBoolean() ? target : target.child(tag()));
      store.expire(target, lifetime());
    }
  }

  private Key existingKey() {
    Key key = Key.root();
    while (key.size() < 5
        && store.stat(key).filter(stat -> stat.type() == Value.Type.OBJECT).isPresent()
        && random.nextInt(4) > 0) {
      List<String> names = new ArrayList<>(store.keys(key));
      names.remove("writes");
      if (names.isEmpty()) {
        break;
      }
      key = key.child(names.get(random.nextInt(names.size())));
    }
    return key;
  }

  private Lifetime lifetime() {
    return random.nextBoolean()
        ? Lifetime.sticky()
        : Lifetime.ttl(Duration.ofSeconds(30L << random.nextInt(14)));
  }

  private String tag() {
    return "tag " + tagCount++ + ";";
  }

  private Value value(int depth) {
    int kind = random.nextInt(depth == 0 ? 1 : 4);
    if (kind == 0) {
      String tag = tag();
      values.add(tag);
      return Value.of(tag + " ".repeat(random.nextInt(12) == 0 ? 1100 : 0));
    } else if (kind == 1) {
      return Value.list(value(0), value(0));
    }
    Map<String, Value> members = new TreeMap<>();
    for (int left = random.nextInt(4); left > 0; left--) {
      members.put(tag(), value(depth - 1));
    }
    return Value.object(members);
  }

  private Set<String> visibleTags() {
    return tagsIn(store.fetch(Key.root()).toJson());
  }

  /** Returns the names and values that can be read at some revision. */
  private Set<String> tagsInHistory() {
    Set<String> tags = new HashSet<>();
    for (long revision = backend.execute(new Reads.Revision()); revision >= 0; revision--) {
      When when = When.revision(revision);
      try {
        tags.addAll(
            tagsIn(
                backend
                    .execute(new PastReads.At<>(Key.root(), when, new Reads.Get(Key.root())))
                    .orElseThrow()
                    .toJson()));
      } catch (LoamException refusal) {
        assertThat(refusal).hasMessageContaining("history");
        break;
      }
    }
    return tags;
  }

  private static Set<String> tagsIn(String text) {
    return TAG.matcher(text).results().map(MatchResult::group).collect(Collectors.toSet());
  }

  private void storeStickyData() {
    for (int group = 0; group < 20; group++) {
      Map<String, Value> members = new TreeMap<>();
      for (int i = 0; i < 100; i++) {
        members.put("member " + i, Value.of("sticky value " + "x".repeat(40)));
      }
      store.put(STICKY.child("group " + group), Value.object(members));
    }
  }

  private Set<String> stickyParts() {
    Set<String> names = new HashSet<>(machine.files().keySet());
    names.removeIf(
        name ->
            !name.startsWith("run-")
                || !new String(machine.files().get(name), ISO_8859_1).contains("sticky value"));
    return names;
  }

  @Test
  void expiringKeysThatWereCompactedWithStickyOnesRewriteNoneOfThose() {
    open();
    storeStickyData();
    for (int i = 1; i <= 12; i++) {
      store.put(Key.of("sessions", tag()), value(1), Lifetime.ttl(Duration.ofMinutes(5L * i)));
    }
    store.compact();
    Set<String> parts = stickyParts();
    for (int i = 0; i < 14; i++) {
      erase();
    }
    assertNoFileHoldsATag();
    assertThat(stickyParts()).hasSizeGreaterThan(4).isEqualTo(parts);
  }

  @Test
  void endingOldStickyDataRewritesOnlyItsPart() {
    open();
    storeStickyData();
    Key secret = STICKY.child("group 7").child("member 50");
    store.put(secret, Value.of(tag()));
    store.compact();
    Set<String> parts = stickyParts();
    store.expire(secret, Lifetime.ttl(Duration.ofSeconds(1)));
    erase();
    erase();
    assertNoFileHoldsATag();
    parts.removeAll(stickyParts());
    assertThat(parts).hasSize(1);
  }

  @Test
  void aBranchThatIsDeletedBeneathAnExpiringOneIsErasedWithIt() {
    open();
    Key parent = Key.of("parent");
    store.put(parent.child("kept"), Value.of(1));
    storeStickyData();
    for (int i = 0; i < 300; i++) {
      store.put(parent.child("deleted").child("member " + i), Value.of(tag()));
    }
    store.compact();
    store.expire(parent, Lifetime.ttl(Duration.ofMinutes(1)));
    store.delete(parent.child("deleted"));
    erase();
    erase();
    assertNoFileHoldsATag();
  }

  private void assertNoFileHoldsATag() {
    machine
        .files()
        .forEach((name, bytes) -> assertThat(tagsIn(new String(bytes, ISO_8859_1))).isEmpty());
  }

  @Test
  void onlyWatchersOfWhatWasErasedGetAGap() throws InterruptedException {
    open();
    Key sessions = Key.of("sessions");
    Key kept = sessions.child("kept");
    long start = store.put(STICKY, Value.of(0));
    for (int i = 1; i <= 3; i++) {
      store.put(sessions.child(tag()), value(2), Lifetime.ttl(Duration.ofSeconds(1)));
      store.put(STICKY, Value.of(i));
      store.put(kept, Value.of(i));
      erase();
      erase();
    }
    assertNoFileHoldsATag();
    for (Key key : List.of(STICKY, kept)) {
      try (Watch watch = store.watch(key, start)) {
        for (int i = 1; i <= 3; i++) {
          assertThat(watch.poll(Duration.ZERO).orElseThrow().changes())
              .singleElement()
              .satisfies(change -> assertThat(change.value()).isPresent());
        }
        assertThat(watch.poll(Duration.ZERO)).isEmpty();
      }
    }
    for (Key key : List.of(Key.root(), sessions, sessions.child("tag 0;").child("member"))) {
      try (Watch watch = store.watch(key, start)) {
        assertThat(watch.poll(Duration.ZERO).orElseThrow().isGap()).as("%s", key).isTrue();
      }
    }
  }

  @Test
  void aProcessThatIsBehindDoesNotReplayWhatWasRedacted() throws InterruptedException {
    open();
    store.put(STICKY, Value.of(0));
    Store behind = store;
    try (Watch watch = behind.watch(STICKY)) {
      open();
      for (int i = 0; i < 100; i++) {
        store.put(Key.of("filler"), Value.of(i));
      }
      store.put(Key.of("both"), Value.parse("{\"kept\": 1, \"ended\": 2}"));
      store.expire(Key.of("both", "ended"), Lifetime.ttl(Duration.ofSeconds(1)));
      erase();
      erase();
      assertThat(behind.fetch(Key.root())).isEqualTo(store.fetch(Key.root()));
      store.put(STICKY, Value.of(1));
      assertThat(watch.poll(Duration.ofSeconds(10)).orElseThrow().isGap()).isFalse();
    } finally {
      behind.close();
    }
  }

  @Test
  void stepsAndLocksLeaveTheWatchHistoryAlone() throws InterruptedException {
    open();
    long revision = store.put(STICKY, Value.of(1));
    store.put(STICKY, Value.of(2));
    for (int i = 0; i < 3; i++) {
      store.lock(Key.of("job"), lease -> {});
      store.every(Key.of("report"), Duration.ofMinutes(1), () -> {});
      store.append(Key.of("queue"), Value.of(i));
      store.claim(Key.of("queue"), item -> {});
      store.hold(Key.of("leader"), Value.of(i), () -> {});
      store.rate(Key.of("calls"), 9, Duration.ofMinutes(1), () -> {});
      store.schedule(Key.of("nightly"), Schedule.of("* * * * *"), () -> {});
      for (int run = 0; run < 8; run++) {
        store.lock(Key.of("pool"), StepOptions.DEFAULTS.withSlots(2), lease -> {});
      }
      erase();
    }
    try (Watch watch = store.watch(STICKY, revision)) {
      assertThat(watch.poll(Duration.ZERO).orElseThrow().isGap()).isFalse();
    }
  }
}
