package dev.loam.internal.embedded;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * The model as it was at each revision. Each item is shared with the later trees for as long as it
 * stays in them, so it ends by the last deadline that it was given.
 */
final class ModelPast {
  /** An item as it once was, with a way to what has become of it. */
  private record Was(ModelTree.Item item, Value value, boolean isImplicit, Map<String, Was> members) {}

  private final TreeMap<Long, Was> byRevision = new TreeMap<>();
  int checkedCount;

  void note(long revision, ModelTree model) {
    byRevision.putIfAbsent(revision, freeze(model.find(Key.root()), ModelTree.NEVER));
    noteEnds(model.find(Key.root()), ModelTree.NEVER);
  }

  private static Was freeze(ModelTree.Item item, long inherited) {
    Map<String, Was> members = new TreeMap<>();
    item.members.forEach((name, member) -> members.put(name, freeze(member, inherited)));
    return new Was(item, item.value, item.isImplicit, members);
  }

  private static void noteEnds(ModelTree.Item item, long inherited) {
    item.lastEnd = Math.min(inherited, item.deadline);
    item.hasHadLifetime |= item.lastEnd != ModelTree.NEVER;
    item.members.values().forEach(member -> noteEnds(member, item.lastEnd));
  }

  void clear() {
    byRevision.clear();
  }

  /**
   * Checks one revision. What never had a lifetime must be there, what has ended must not, and
   * nothing may be there that was not.
   */
  void check(Store store, Random random, long nowMillis) {
    List<Long> revisions = new ArrayList<>(byRevision.keySet());
    long revision = revisions.get(random.nextInt(revisions.size()));
    Value tree = store.at(When.revision(revision)).entry(Key.root()).orElseThrow().value();
    compare(Key.root(), byRevision.get(revision), tree, nowMillis, revision);
  }

  private void compare(Key key, Was was, Value read, long nowMillis, long revision) {
    if (read == null) {
      assertThat(mustBeThere(was)).as("%s is missing at %d", key, revision).isFalse();
      return;
    }
    assertThat(was).as("%s at %d", key, revision).isNotNull();
    checkedCount++;
    if (was.value == null) {
      Set<String> names = new TreeSet<>(read.asMap().keySet());
      names.addAll(was.members.keySet());
      for (String name : names) {
        compare(key.child(name), was.members.get(name), read.get(name).orElse(null), nowMillis, revision);
      }
    } else if (was.item.hasHadLifetime && read.type() == Value.Type.LIST) {
      // Items that were taken leave by the deadline that the list had then.
      assertThat(was.value.asList()).as("%s at %d", key, revision).containsSubsequence(read.asList().isEmpty() ? was.value.asList() : read.asList());
    } else {
      assertThat(read).as("%s at %d", key, revision).isEqualTo(was.value);
    }
  }

  private static boolean mustBeThere(Was was) {
    return !was.item.hasHadLifetime
        && (!was.isImplicit || was.members.values().stream().anyMatch(ModelPast::mustBeThere));
  }
}
