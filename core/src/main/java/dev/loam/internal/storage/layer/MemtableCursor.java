package dev.loam.internal.storage.layer;

import org.jspecify.annotations.Nullable;

/** A walk over some of a memtable's entries, in the order of their keys. */
final class MemtableCursor extends RecordCursor {
  private final Memtable memtable;
  private final int[] addresses;
  private final int snapshot;
  private int next;

  /** Sorts each parent's entries as the walk comes to them, so that they are fetched only once. */
  private @Nullable EntrySorter sorter;

  private int sortedEnd;

  /**
   * Makes a cursor over sorted entries, which starts at an index.
   *
   * @param snapshot the snapshot whose version of each key is wanted, or 0 for the entry itself
   */
  MemtableCursor(Memtable memtable, int[] addresses, int from, int snapshot) {
    this.memtable = memtable;
    this.addresses = addresses;
    this.next = from;
    this.snapshot = snapshot;
  }

  /** Returns a cursor over entries with distinct keys, which are in any order. */
  static MemtableCursor sorting(Memtable memtable, int[] addresses) {
    MemtableCursor cursor = new MemtableCursor(memtable, addresses, 0, 0);
    cursor.sorter = new EntrySorter(memtable, addresses);
    return cursor;
  }

  @Override
  public boolean next() {
    while (next < addresses.length) {
      if (sorter != null && next == sortedEnd) {
        sortedEnd = sorter.sortParentAt(next);
      }
      if (next % EntrySorter.FETCHED_ENTRIES == 0) {
        memtable.touch(
            addresses, next, Math.min(addresses.length, next + EntrySorter.FETCHED_ENTRIES));
      }
      int address = addresses[next++];
      memtable.read(address, this);
      int wanted = snapshot == 0 ? address : memtable.locateLike(snapshot, address, this);
      if (wanted != 0) {
        if (wanted != address) {
          memtable.read(wanted, this);
        }
        return true;
      }
    }
    return false;
  }
}
