package dev.loam.internal.embedded;

import static org.assertj.core.api.Assertions.assertThat;

import dev.loam.Key;
import dev.loam.Loam;
import dev.loam.LoamException;
import dev.loam.LoamException.Kind;
import dev.loam.Store;
import dev.loam.Value;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Moves, copies, trims and edits of items on subtrees too large to be packed or quoted. The history
 * must show and restore every state, and an index must agree with its object throughout.
 */
class RearrangingTest {
  private static final List<String> PLACES = List.of("a", "a x", "a y", "b", "b x", "b x z", "c y");

  @TempDir Path directory;
  private Random random;

  @ParameterizedTest
  @ValueSource(longs = {6, 7, 10, 11})
  void everyStateCanBeReadAndRestored(long seed) {
    random = new Random(seed);
    TreeMap<Long, String> states = new TreeMap<>();
    try (Store store = Loam.open(directory)) {
      store.query("a", "--policy", "{\"index\": [\"0\", \"m1\", \".\"]}");
      for (int step = 0; step < 150; step++) {
        String before = store.query("--json");
        String words = "-r " + place() + " " + edit();
        try {
          store.query(words.split(" ", -1));
        } catch (LoamException refusal) {
          assertThat(refusal.kind()).as(words).isIn(Kind.INVALID, Kind.WRONG_TYPE, Kind.MISSING);
          assertThat(store.query("--json")).as(words).isEqualTo(before);
          continue;
        }
        states.put(store.stat(Key.root()).orElseThrow().revision(), store.query("--json"));
        List<Long> revisions = List.copyOf(states.keySet());
        long past = revisions.get(random.nextInt(revisions.size()));
        if (past > 0) {
          checkPast(store, past, states.get(past), "step " + step + ": " + words);
          states.put(store.stat(Key.root()).orElseThrow().revision(), store.query("--json"));
        }
      }
      assertThat(states).hasSizeGreaterThan(40);
      assertThat(store.check()).startsWith("ok");
    }
  }

  private void checkPast(Store store, long revision, String state, String step) {
    String when = Long.toString(revision);
    assertThat(store.query("--at", when, "--json")).as(step).isEqualTo(state);
    String name = List.of("a", "b", "c").get(random.nextInt(3));
    Optional<Value> then = Value.parse(state).get(name);
    if (then.isPresent()
        && then.get().type() == Value.Type.LIST
        && !then.get().asList().isEmpty()) {
      int index = random.nextInt(then.get().asList().size());
      assertThat(Value.parse(store.query("--at", when, "--json", name, Integer.toString(index))))
          .as(step)
          .isEqualTo(then.get().asList().get(index));
    }
    if (random.nextInt(6) == 0) {
      store.query("-r", name, "--revert", when);
      assertThat(store.get(Key.of(name))).as(step).isEqualTo(then);
    }
  }

  private String place() {
    return PLACES.get(random.nextInt(PLACES.size()));
  }

  private String edit() {
    int size = List.of(3, 100, 3_000).get(random.nextInt(3));
    int index = random.nextInt(7) - 3;
    return switch (random.nextInt(12)) {
      case 0, 1 -> "--set " + Value.list(IntStream.range(0, size).mapToObj(Value::of).toList());
      case 2 -> "--set " + object(size / 2);
      case 3, 4 -> "--move " + place();
      case 5 -> "--copy " + place();
      case 6, 7, 8 -> index + " --del";
      case 9 -> index + " = " + random.nextInt();
      case 10 -> "--trim " + List.of(2, 98, 2_900).get(random.nextInt(3));
      default -> random.nextBoolean() ? "--shift" : "+ " + random.nextInt();
    };
  }

  private Value object(int size) {
    Map<String, Value> members = new HashMap<>();
    for (int i = 0; i < size; i++) {
      members.put("m" + i, Value.of(random.nextInt(9)));
    }
    return Value.object(members);
  }
}
