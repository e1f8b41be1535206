package dev.loam.internal.embedded;

import static org.assertj.core.api.Assertions.assertThat;

import dev.loam.Key;
import dev.loam.Store;
import dev.loam.Value;
import dev.loam.When;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * The model as it was at each revision, against which the store's reads of the past are checked.
 */
final class ModelPast {
  /** An item as it once was, with a way to what has become of it. */
  private record Was(
      ModelTree.Item item, Value value, boolean isImplicit, Map<String, Was> members) {}

  private static final long JUMP = 10_000;

  private final TreeMap<Long, Was> byRevision = new TreeMap<>();
  int checkedCount;

  void note(long revision, ModelTree model) {
    model.noteLifetimes();
    if (!byRevision.isEmpty() && revision - byRevision.lastKey() > JUMP) {
      // The first write to a restored backup starts its history.
      clear();
    }
    byRevision.putIfAbsent(revision, freeze(model.find(Key.root())));
  }

  private static Was freeze(ModelTree.Item item) {
    Map<String, Was> members = new TreeMap<>();
    item.members.forEach((name, member) -> members.put(name, freeze(member)));
    return new Was(item, item.value, item.isImplicit, members);
  }

  void clear() {
    byRevision.clear();
  }

  /**
   * Checks some top-level keys at one revision, and returns the tree. What has never had a lifetime
   * must be there, and nothing may be there that was not.
   */
  Value check(Store store, Random random, List<String> names) {
    List<Long> revisions = new ArrayList<>(byRevision.keySet());
    long revision = revisions.get(random.nextInt(revisions.size()));
    Value tree = store.at(When.revision(revision)).entry(Key.root()).orElseThrow().value();
    for (String name : names) {
      compare(
          Key.of(name),
          byRevision.get(revision).members.get(name),
          tree.get(name).orElse(null),
          revision);
    }
    return tree;
  }

  private void compare(Key key, Was was, Value read, long revision) {
    if (read == null) {
      assertThat(was != null && mustBeThere(was))
          .as("%s is missing at %d", key, revision)
          .isFalse();
      return;
    }
    assertThat(was).as("%s at %d", key, revision).isNotNull();
    checkedCount++;
    if (was.value == null) {
      Set<String> names = new TreeSet<>(read.asMap().keySet());
      names.addAll(was.members.keySet());
      if (was.item.hasMoved[0] && was.item.hasHadLifetime[0]) {
        // Where it has expired, it has taken the past of its members along.
        names.retainAll(read.asMap().keySet());
      }
      for (String name : names) {
        compare(key.child(name), was.members.get(name), read.get(name).orElse(null), revision);
      }
    } else if (was.item.hasHadLifetime[0] && read.type() == Value.Type.LIST) {
      // Items that were taken leave by the deadline that the list had then.
      assertThat(was.value.asList())
          .as("%s at %d", key, revision)
          .containsSubsequence(read.asList().isEmpty() ? was.value.asList() : read.asList());
    } else {
      assertThat(read).as("%s at %d", key, revision).isEqualTo(was.value);
    }
  }

  private static boolean mustBeThere(Was was) {
    return !was.item.hasHadLifetime[0]
        && (!was.isImplicit || was.members.values().stream().anyMatch(ModelPast::mustBeThere));
  }
}
