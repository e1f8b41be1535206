package dev.loam.internal.storage.tree;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.loam.Key;
import dev.loam.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Every tree that a draft has finished stays what it was, whatever is built on it later. */
class TreeSnapshotsTest {
  private static final Key ROOT = Key.of("all");

  private record Snapshot(Tree tree, TreeMap<String, TreeMap<String, String>> content) {}

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3, 4})
  void oldTreesAndTheirForksKeepTheirContent(long seed) {
    Random random = new Random(seed);
    List<Snapshot> snapshots = new ArrayList<>();
    snapshots.add(new Snapshot(Tree.empty(), new TreeMap<>()));
    for (int round = 0; round < 600; round++) {
      // A fork is what a batch leaves behind that the disk had no room for.
      int from = random.nextInt(60) == 0 ? random.nextInt(snapshots.size()) : snapshots.size() - 1;
      snapshots.add(change(snapshots.get(from), random));
      check(snapshots.get(random.nextInt(snapshots.size())), random);
    }
    snapshots.forEach(snapshot -> check(snapshot, random));
  }

  @RepeatedTest(3)
  void readersSeeWholeBatchesWhileAWriterGoesOn() throws Exception {
    AtomicReference<Snapshot> latest =
        new AtomicReference<>(new Snapshot(Tree.empty(), new TreeMap<>()));
    CompletableFuture<Void> writer =
        CompletableFuture.runAsync(
            () -> {
              Random random = new Random(5);
              for (int round = 0; round < 3_000; round++) {
                latest.set(change(latest.get(), random));
              }
            });
    Random random = new Random(6);
    do {
      check(latest.get(), random);
    } while (!writer.isDone());
    writer.get();
  }

  private static Snapshot change(Snapshot base, Random random) {
    TreeMap<String, TreeMap<String, String>> content = new TreeMap<>();
    base.content.forEach((group, members) -> content.put(group, new TreeMap<>(members)));
    Draft draft = new Draft(random.nextInt(200) == 0 ? base.tree.frozen() : base.tree);
    for (int left = 1 + random.nextInt(8); left > 0; left--) {
      draft.begin(0);
      String group = "g" + random.nextInt(4);
      String name = name(random);
      if (random.nextInt(150) == 0 && content.remove(group) != null) {
        draft.apply(Change.of(Change.Kind.DELETE, ROOT.child(group)));
      } else if (random.nextInt(12) == 0 && content.containsKey(group)) {
        // Walks note a long stretch of deleted names, which must not hide what comes back.
        Map<String, String> stretch = content.get(group).tailMap(name);
        List<String> names = stretch.keySet().stream().limit(20).toList();
        boolean isUndone = random.nextInt(3) == 0;
        Draft.Savepoint before = draft.savepoint();
        for (String each : names) {
          draft.apply(Change.of(Change.Kind.DELETE, ROOT.child(group).child(each)));
        }
        if (draft.trail(ROOT.child(group))[2] instanceof Branch rest) {
          draft.members(rest, name.getBytes(UTF_8)).next();
        }
        if (isUndone) {
          draft.restore(before);
        } else {
          names.forEach(stretch::remove);
          content.values().removeIf(Map::isEmpty);
        }
      } else {
        String text = "v".repeat(random.nextInt(30) == 0 ? 5_000 : 1) + random.nextInt();
        content.computeIfAbsent(group, unused -> new TreeMap<>()).put(name, text);
        draft.apply(Change.of(Change.Kind.PUT, ROOT.child(group).child(name), Value.of(text)));
      }
    }
    return new Snapshot(draft.finish(), content);
  }

  private static String name(Random random) {
    int number = random.nextInt(60);
    return "a long shared start ".repeat(number % 3 * 4) + number;
  }

  private static void check(Snapshot snapshot, Random random) {
    Draft reader = new Draft(snapshot.tree);
    for (int group = 0; group < 4; group++) {
      Key key = ROOT.child("g" + group);
      TreeMap<String, String> expected =
          snapshot.content.getOrDefault("g" + group, new TreeMap<>());
      String name = name(random);
      Node found = reader.trail(key.child(name))[3];
      assertThat(found == null ? null : new String(found.bytes(), UTF_8))
          .isEqualTo(expected.get(name));

      List<Map.Entry<String, String>> walked = new ArrayList<>();
      if (reader.trail(key)[2] instanceof Branch branch) {
        Member.Cursor cursor = reader.members(branch, name.getBytes(UTF_8));
        for (Member member = cursor.next(); member != null; member = cursor.next()) {
          walked.add(Map.entry(new String(member.name, UTF_8), new String(member.bytes(), UTF_8)));
        }
      }
      assertThat(walked).isEqualTo(List.copyOf(expected.tailMap(name).entrySet()));
    }
  }
}
