package dev.loam.internal.storage.tree;

import dev.loam.internal.storage.layer.LayerRecord;
import dev.loam.internal.storage.layer.Memtable;
import dev.loam.internal.storage.layer.MergeCursor;
import dev.loam.internal.storage.layer.RecordCursor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A walk over the members of a numbered branch, through all layers. Where it passes many tombstones
 * in a row it notes a {@link DeletedRange}, which later walks skip. So taking the first member
 * again and again, as a sweep or an eviction does, costs the same each time.
 */
final class MemberWalk implements Member.Cursor {
  private static final int FEWEST_TOMBSTONES = 8;

  /** Follows all names and all due marks. */
  private static final byte[] END = {-1, -1, -1, -1, -1, -1, -1, -1, -1};

  private final Tree tree;
  private final int snapshot;
  private final long parent;
  private MergeCursor records;

  /** Where the older layers were last made to start. */
  private byte[] skippedTo;

  /** The start of the walk, until it has given its first member. */
  private byte @Nullable [] start;

  MemberWalk(Tree tree, int snapshot, long parent, byte[] from) {
    this.tree = tree;
    this.snapshot = snapshot;
    this.parent = parent;
    this.skippedTo = from;
    this.start = from;
    DeletedRange range = rangeAt(from);
    this.records = range == null ? open(from, 0) : skip(from, range);
  }

  private MergeCursor skip(byte[] from, DeletedRange range) {
    skippedTo = range.to();
    return open(from, range.snapshot());
  }

  private MergeCursor open(byte[] from, int skippedBefore) {
    List<RecordCursor> cursors = new ArrayList<>();
    if (snapshot != Memtable.START) {
      tree.top
          .memtable
          .order()
          .addCursors(snapshot, parent, from, skippedBefore, skippedTo, cursors);
    }
    tree.lower.addCursors(parent, skippedTo, cursors);
    return new MergeCursor(cursors);
  }

  @Override
  public @Nullable Member next() {
    LayerRecord record = nextRecord();
    Member member = record == null ? null : Records.read(record, record.name());
    return member == null ? null : member.withOwnContent();
  }

  /** Returns the next member's record, which is good until the next call. */
  @Nullable LayerRecord nextRecord() {
    LayerRecord record = records.next();
    if (record != null && record.isTombstone()) {
      record = passTombstones(record.name());
    }
    start = null;
    return record;
  }

  private @Nullable LayerRecord passTombstones(byte[] first) {
    DeletedRange known = rangeAt(first);
    if (known != null) {
      records = skip(first, known);
    }
    int count = 0;
    LayerRecord record = records.next();
    for (; record != null && record.isTombstone(); record = records.next()) {
      count++;
    }
    if (count >= FEWEST_TOMBSTONES) {
      byte[] to = record == null ? END : record.name();
      tree.top.note(new DeletedRange(parent, start == null ? first : start, to, snapshot));
    }
    return record;
  }

  /** Returns the range that lets the walk skip furthest from a name, if any does. */
  private @Nullable DeletedRange rangeAt(byte[] name) {
    DeletedRange best = null;
    for (DeletedRange range : tree.top.deletedRanges()) {
      if (range.covers(parent, name, snapshot)
          && Arrays.compareUnsigned(range.to(), best == null ? skippedTo : best.to()) > 0) {
        best = range;
      }
    }
    return best;
  }
}
