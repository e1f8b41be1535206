package dev.loam.internal.storage.tree;

import dev.loam.internal.storage.history.HistoryRecords;
import dev.loam.internal.storage.layer.LayerRecord;
import dev.loam.internal.storage.layer.Layers;
import dev.loam.internal.storage.layer.Names;
import dev.loam.internal.storage.layer.RecordBuilder;

/**
 * Tells which records lie beneath a branch that was removed or replaced, so that flushes and merges
 * can drop them. For that, each numbered branch has a back link: a record, named by its number,
 * that holds its parent's. Removing a branch deletes only its own back link.
 */
public final class Orphans {
  /**
   * The parent of all back links. It sorts late, so that a merge drops a branch's members first.
   */
  public static final long BACK_LINKS = Long.MAX_VALUE - 1;

  /** In place of a parent, for a back link that has a tombstone. */
  static final long REMOVED = -1;

  /** In place of a parent, for a back link that has been dropped. */
  static final long UNKNOWN = -2;

  private static final int REMEMBERED = 1024;

  private final Layers layers;

  /** The numbers that were asked about, each negated if its branch is gone. */
  private final long[] remembered = new long[REMEMBERED];

  public Orphans(Layers all) {
    this.layers = all;
  }

  public static RecordBuilder backLink(RecordBuilder record, long number, long parent) {
    record.begin(BACK_LINKS, Names.ofNumber(number), 0, Node.NEVER).number(parent);
    return record.end();
  }

  /** Returns the number of a branch's parent, {@link #REMOVED} or {@link #UNKNOWN}. */
  static long parentOf(Layers layers, long number) {
    LayerRecord link = layers.find(BACK_LINKS, Names.ofNumber(number));
    if (link == null) {
      return UNKNOWN;
    }
    return link.isTombstone() ? REMOVED : link.metadata().number();
  }

  public boolean include(LayerRecord record) {
    if (record.parent < BACK_LINKS) {
      return !HistoryRecords.owns(record.parent) && isGone(record.parent);
    }
    return record.parent == BACK_LINKS
        && !record.isTombstone()
        && isGone(record.metadata().number());
  }

  boolean isGone(long number) {
    if (number <= Records.ROOT) {
      return number != Records.ROOT;
    }
    int slot = (int) (number % REMEMBERED);
    if (Math.abs(remembered[slot]) != number) {
      long verdict = isGone(parentOf(layers, number)) ? -number : number;
      remembered[slot] = verdict;
    }
    return remembered[slot] < 0;
  }
}
