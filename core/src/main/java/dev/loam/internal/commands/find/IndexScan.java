package dev.loam.internal.commands.find;

import dev.loam.internal.storage.tree.Index;
import dev.loam.internal.storage.tree.Member;
import dev.loam.internal.storage.tree.RangeWalk;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Tests the members that some entries of an index lead to, in the order of those entries. */
final class IndexScan implements Candidates {
  private final Selection selection;
  private final IndexRange range;
  private final byte[] from;
  private final byte[] to;
  private final boolean isBackward;
  private boolean needsMembers = true;
  private @Nullable RangeWalk walk;

  /** The name of the entry that has led to the current member. */
  byte[] entry = Member.NO_BYTES;

  IndexScan(Selection selection, IndexRange range, byte[] from, byte[] to, boolean isBackward) {
    this.selection = selection;
    this.range = range;
    this.from = from;
    this.to = to;
    this.isBackward = isBackward;
  }

  /** Returns a scan that turns to no member, for a count that the entries settle by themselves. */
  static IndexScan counting(Selection selection, IndexRange range) {
    IndexScan scan = new IndexScan(selection, range, range.from, range.to, false);
    scan.needsMembers = false;
    return scan;
  }

  @Override
  public boolean next() {
    if (walk == null) {
      walk = selection.members.walk(range.index, from, to, isBackward);
    }
    while (selection.members.nextEntry(walk)) {
      Member found = walk.member();
      entry = found.name;
      byte[] name = Arrays.copyOfRange(entry, range.index.nameAt(entry), entry.length);
      // A member has one entry for each item in a field, of which a test picks at most one.
      if (!Index.hasItemKey(found, range.fixedFields)
          && selection.allowsName(name)
          && (!needsMembers || (selection.members.lookUp(name) && selection.accepts()))) {
        return true;
      }
    }
    return false;
  }

  @Override
  public void rewind() {
    walk = null;
  }
}
