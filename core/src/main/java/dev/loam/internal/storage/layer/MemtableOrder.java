package dev.loam.internal.storage.layer;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The order of a memtable's names. Writers pay nothing for it: a walk first files the new entries
 * under their parents, and then sorts those of its own parent.
 *
 * <p>A parent's names are kept as a few sorted batches, each several times smaller than the one
 * before. So walks that alternate with writes, as in a sweep, sort each name only a few times.
 */
public final class MemtableOrder {
  private static final int BATCH_RATIO = 4;
  private static final int[] NONE = {};

  private final Memtable memtable;
  private final Map<Long, Children> byParent = new HashMap<>();
  private int filedEnd = Memtable.START;

  /** Entries in the order of their names, none of which lies after the last address. */
  private static final class Batch {
    final int[] addresses;
    final int lastAddress;

    Batch(int[] addresses, int lastAddress) {
      this.addresses = addresses;
      this.lastAddress = lastAddress;
    }
  }

  private static final class Children {
    final List<Batch> batches = new ArrayList<>(0);
    int[] unsorted = NONE;
    int unsortedCount;
  }

  MemtableOrder(Memtable memtable) {
    this.memtable = memtable;
  }

  /**
   * Adds cursors over a parent's members in a snapshot. Names that were added before an address may
   * be left out up to a later start, which lets a walk skip a stretch that it knows to be deleted.
   */
  public synchronized void addCursors(
      int snapshot,
      long parent,
      byte[] from,
      int oldBefore,
      byte[] oldFrom,
      List<RecordCursor> cursors) {
    for (Batch batch : batchesOf(snapshot, parent)) {
      int start = lowerBound(batch, parent, batch.lastAddress < oldBefore ? oldFrom : from);
      if (start < batch.addresses.length) {
        cursors.add(new MemtableCursor(memtable, batch.addresses, start, snapshot));
      }
    }
  }

  /** Adds cursors over a parent's members before a name, the last one first. */
  public synchronized void addBackwardCursors(
      int snapshot, long parent, byte[] before, List<RecordCursor> cursors) {
    for (Batch batch : batchesOf(snapshot, parent)) {
      int count = lowerBound(batch, parent, before);
      if (count > 0) {
        cursors.add(new BackwardMemtableCursor(memtable, batch.addresses, count, snapshot));
      }
    }
  }

  private List<Batch> batchesOf(int snapshot, long parent) {
    fileUpTo(snapshot);
    Children children = byParent.get(parent);
    if (children == null) {
      return List.of();
    } else if (children.unsortedCount > 0) {
      sort(children);
    }
    return children.batches;
  }

  private void fileUpTo(int end) {
    LayerRecord record = new LayerRecord();
    for (int at = memtable.first(filedEnd, end); at < end; at = memtable.next(at, end)) {
      if (memtable.addsName(at)) {
        Long parent = memtable.read(at, record).parent;
        Children children = byParent.get(parent);
        if (children == null) {
          children = new Children();
          byParent.put(parent, children);
        }
        if (children.unsortedCount == children.unsorted.length) {
          children.unsorted = Arrays.copyOf(children.unsorted, 2 * children.unsortedCount + 2);
        }
        children.unsorted[children.unsortedCount++] = at;
      }
    }
    filedEnd = Math.max(filedEnd, end);
  }

  private void sort(Children children) {
    int[] addresses = Arrays.copyOf(children.unsorted, children.unsortedCount);
    int lastAddress = addresses[addresses.length - 1];
    List<Batch> batches = children.batches;
    while (!batches.isEmpty()
        && batches.get(batches.size() - 1).addresses.length < BATCH_RATIO * addresses.length) {
      int[] older = batches.remove(batches.size() - 1).addresses;
      int[] both = Arrays.copyOf(older, older.length + addresses.length);
      System.arraycopy(addresses, 0, both, older.length, addresses.length);
      addresses = both;
    }
    batches.add(new Batch(EntrySorter.sort(memtable, addresses), lastAddress));
    children.unsorted = NONE;
    children.unsortedCount = 0;
  }

  private int lowerBound(Batch batch, long parent, byte[] name) {
    LayerRecord record = new LayerRecord();
    int low = 0;
    for (int high = name.length == 0 ? 0 : batch.addresses.length; low < high; ) {
      int middle = (low + high) >>> 1;
      memtable.read(batch.addresses[middle], record);
      if (record.compareTo(parent, name, 0, name.length) < 0) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }
}
