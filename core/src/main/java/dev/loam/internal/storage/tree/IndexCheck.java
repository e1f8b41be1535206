package dev.loam.internal.storage.tree;

import dev.loam.internal.value.codec.Encoder;
import java.util.Arrays;
import java.util.List;

/** Checks that an index has just the entries that its branch's members call for. */
final class IndexCheck {
  private IndexCheck() {}

  /** An index that is being built may lack entries, but must have no others. */
  static boolean isSound(Tree tree, Branch collection, Index index) {
    Draft draft = new Draft(tree);
    FieldReader reader = new FieldReader(draft, collection);
    Encoder scratch = new Encoder();
    long unexplained = 0;
    for (RangeWalk walk = index.walk(draft, Member.NO_BYTES, RangeWalk.END, false); walk.next(); ) {
      unexplained++;
    }
    RangeWalk members = draft.range(collection, Member.NO_BYTES, RangeWalk.END, false);
    while (members.next() && reader.turnTo(members)) {
      List<Member> entries = index.entriesOf(reader, scratch);
      int found = entries == null ? 0 : countStored(tree, index, entries);
      if (index.isReady && (entries == null || found < entries.size())) {
        return false;
      }
      unexplained -= found;
    }
    return unexplained == 0
        && Orphans.parentOf(tree.layers(), index.entries.number) == collection.number;
  }

  private static int countStored(Tree tree, Index index, List<Member> entries) {
    int count = 0;
    for (Member entry : entries) {
      Member stored = tree.find(index.entries, entry.name);
      count += stored != null && Arrays.equals(stored.bytes(), entry.bytes()) ? 1 : 0;
    }
    return count;
  }
}
