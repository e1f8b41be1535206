package dev.loam.internal.embedded;

import static org.assertj.core.api.Assertions.assertThat;

import dev.loam.FakeClock;
import dev.loam.IfExists;
import dev.loam.Key;
import dev.loam.Lifetime;
import dev.loam.LoamException;
import dev.loam.Settings;
import dev.loam.Store;
import dev.loam.Value;
import dev.loam.When;
import dev.loam.internal.client.BackedStore;
import dev.loam.internal.engine.OpenMode;
import dev.loam.internal.storage.disk.LocalDisk;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Random edits, moves and reverts of subtrees that are large enough to come out of the trash. The
 * model is the tree that was read after each commit.
 */
class RevertModelTest {
  private static final Key CLOCK = Key.of("clock");

  @TempDir Path directory;
  private final FakeClock clock = new FakeClock();
  private final TreeMap<Long, Value> trees = new TreeMap<>();
  private Random random;
  private Store store;

  static LongStream seeds() {
    return LongStream.range(0, Long.getLong("seeds", 4));
  }

  private void open() {
    Settings settings = Settings.DEFAULTS.withClock(clock);
    store = new BackedStore(Embedded.open(LocalDisk.at(directory), settings, OpenMode.SHORT_LIVED));
  }

  @AfterEach
  void close() {
    store.close();
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void aRevertGivesWhatWasReadThenAndLeavesThePastAsItWas(long seed) {
    random = new Random(seed);
    open();
    for (int step = 0; step < 120; step++) {
      trees.put(store.put(CLOCK, Value.of(step)), store.fetch(Key.root()));
      try {
        change();
      } catch (LoamException refusal) {
        assertThat(refusal.kind()).isIn(LoamException.Kind.WRONG_TYPE, LoamException.Kind.MISSING);
      }
      long revision = anyRevision();
      requireSame(store.at(When.revision(revision)).get(Key.root()), revision, Key.root());
      if (random.nextInt(20) == 0) {
        store.close();
        open();
      }
    }
    assertThat(store.check()).startsWith("ok");
  }

  private void change() {
    Key key = anyKey();
    switch (random.nextInt(14)) {
      case 0, 1 -> store.put(key, Value.object(largeMembers()));
      case 2 -> store.put(key, Value.list(List.copyOf(largeMembers().values())));
      case 3 -> store.put(key.child("m" + random.nextInt(9)), text(5));
      case 4 -> store.put(key.child("t"), text(5), Lifetime.ttl(Duration.ofDays(1)));
      case 5, 6 -> store.delete(key);
      case 7 -> move(key, anyKey());
      case 8, 9 -> editList(key);
      case 10 -> undo(key);
      default -> {
        long revision = anyRevision();
        store.revert(key, When.revision(revision));
        requireSame(store.get(key), revision, key);
      }
    }
  }

  private void move(Key from, Key to) {
    if (!to.startsWith(from)) {
      store.move(from, to, IfExists.REPLACE);
    }
  }

  private void editList(Key key) {
    for (int i = random.nextInt(3); i >= 0; i--) {
      switch (random.nextInt(4)) {
        case 0 -> store.append(key, text(5));
        case 1 -> store.prepend(key, text(5));
        case 2 -> store.pop(key);
        default -> store.shift(key);
      }
    }
  }

  private void undo(Key key) {
    store
        .undo(key)
        .ifPresent(
            undone ->
                assertThat(
                        store
                            .get(key)
                            .equals(store.at(When.revision(undone.revision() - 1)).get(key)))
                    .isTrue());
  }

  /** A failure names the place rather than print two large trees. */
  private void requireSame(Optional<Value> read, long revision, Key key) {
    Optional<Value> expected = Optional.of(trees.get(revision));
    for (String name : key.names()) {
      expected =
          expected.filter(value -> value.type() == Value.Type.OBJECT).flatMap(v -> v.get(name));
    }
    assertThat(read.equals(expected)).as("%s as at %d", key, revision).isTrue();
  }

  private long anyRevision() {
    List<Long> all = new ArrayList<>(trees.keySet());
    return all.get(
        all.size()
            - 1
            - random.nextInt(random.nextBoolean() ? all.size() : Math.min(6, all.size())));
  }

  private Key anyKey() {
    Key top = Key.of(random.nextInt(4) == 0 ? "b" : "a");
    return random.nextBoolean() ? top : top.child(random.nextInt(4) == 0 ? "y" : "x");
  }

  private Map<String, Value> largeMembers() {
    Map<String, Value> members = new HashMap<>();
    for (int i = random.nextInt(3); i < 75; i++) {
      members.put("m" + i, text(1000));
    }
    return members;
  }

  private Value text(int length) {
    return Value.of(random.nextInt(1000) + "x".repeat(length));
  }
}
