package dev.loam.internal.commands.find;

import dev.loam.internal.storage.tree.Index;
import dev.loam.internal.storage.tree.Member;
import dev.loam.internal.storage.tree.Prefetch;
import dev.loam.internal.storage.tree.RangeWalk;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Tests the members that some entries of an index lead to, in the order of those entries. The
 * members lie anywhere in memory, so it reads a few entries ahead and has theirs fetched together.
 */
final class IndexScan implements Candidates {
  private final Selection selection;
  private final IndexRange range;
  private final byte[] from;
  private final byte[] to;
  private final boolean isBackward;
  private boolean needsMembers = true;
  private @Nullable RangeWalk walk;

  /** The entries that have been read ahead, and their members' names. */
  private final byte[][] entries = new byte[Prefetch.KEYS][];

  private final byte[][] names = new byte[Prefetch.KEYS][];
  private int count;
  private int next;
  private int batchSize = 1;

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

  /** Makes it read ahead for so many matches from the start, and returns it. */
  IndexScan expecting(long matches) {
    batchSize = (int) Math.min(matches, Prefetch.KEYS);
    return this;
  }

  @Override
  public boolean next() {
    while (next < count || readAhead()) {
      byte[] name = names[next++];
      if (!needsMembers
          || (selection.members.lookUp(name) && (range.isExact || selection.accepts()))) {
        return true;
      }
    }
    return false;
  }

  /** Returns the name of the entry that has led to the current member. */
  byte[] entry() {
    return entries[next - 1];
  }

  private boolean readAhead() {
    if (walk == null) {
      walk = selection.members.walk(range.index, from, to, isBackward);
    }
    count = 0;
    next = 0;
    while (count < batchSize && selection.members.nextEntry(walk)) {
      Member found = walk.member();
      byte[] entry = found.name;
      byte[] name = Arrays.copyOfRange(entry, range.index.nameAt(entry), entry.length);
      // A member has one entry for each item in a field, of which a test picks at most one.
      if (!Index.hasItemKey(found, range.fixedFields) && selection.allowsName(name)) {
        entries[count] = entry;
        names[count++] = name;
      }
    }
    batchSize = Math.min(2 * batchSize, Prefetch.KEYS);
    if (needsMembers && count >= Prefetch.FEWEST_KEYS) {
      selection.members.prefetch(names, count);
    }
    return count > 0;
  }

  @Override
  public void rewind() {
    walk = null;
    count = 0;
  }
}
