package dev.loam.internal.storage.layer;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Walks several cursors as one. Of the records with one key it gives only the newest. */
public final class MergeCursor {
  private final RecordCursor[] cursors;

  /** The indexes of the cursors that have not ended, by their current keys and then by age. */
  private final int[] order;

  /** Whether the cursor at each place in the order has the same key as the one before it. */
  private final boolean[] isRepeat;

  /** The start of each cursor's name, which settles most comparisons. */
  private final long[] prefixes;

  private int first;
  private boolean hasStarted;

  /** 1, or -1 if the cursors go from the last key to the first. */
  private final int direction;

  public MergeCursor(List<? extends RecordCursor> newestFirst) {
    this(newestFirst, 1);
  }

  /** Merges cursors that go from the last key to the first. */
  public static MergeCursor backward(List<? extends RecordCursor> newestFirst) {
    return new MergeCursor(newestFirst, -1);
  }

  private MergeCursor(List<? extends RecordCursor> newestFirst, int direction) {
    this.direction = direction;
    cursors = newestFirst.toArray(new RecordCursor[0]);
    order = new int[cursors.length];
    prefixes = new long[cursors.length];
    isRepeat = new boolean[cursors.length + 1];
  }

  /** Returns the next record, which is good until the next call, or null after the last. */
  public @Nullable LayerRecord next() {
    if (first == cursors.length) {
      return null;
    } else if (hasStarted && first == cursors.length - 1) {
      RecordCursor only = cursors[order[first]];
      if (only.next()) {
        return only;
      }
      first++;
      return null;
    }
    int last = first;
    if (hasStarted) {
      while (isRepeat[last + 1]) {
        last++;
      }
    } else {
      hasStarted = true;
      for (int i = 0; i < order.length; i++) {
        order[i] = i;
      }
      last = order.length - 1;
    }
    int stop = first;
    for (int place = last; place >= stop; place--) {
      // The cursors after this place are in order, and this one is sorted in among them.
      int cursor = order[place + first - stop];
      if (cursors[cursor].next()) {
        sortIn(cursor, place + first - stop);
      } else {
        System.arraycopy(order, first, order, first + 1, place - stop);
        first++;
      }
    }
    return first == cursors.length ? null : cursors[order[first]];
  }

  private void sortIn(int cursor, int from) {
    LayerRecord record = cursors[cursor];
    long prefix = Names.prefix(record.array, record.nameAt, record.nameEnd);
    prefixes[cursor] = prefix;
    int place = from;
    boolean repeatsPrevious = false;
    for (; place + 1 < order.length; place++) {
      int other = order[place + 1];
      LayerRecord next = cursors[other];
      int comparison =
          record.parent == next.parent && prefix != prefixes[other]
              ? Long.compareUnsigned(prefix, prefixes[other])
              : record.compareTo(next.parent, next.array, next.nameAt, next.nameEnd);
      if (direction * comparison < 0 || (comparison == 0 && cursor < other)) {
        isRepeat[place + 1] = comparison == 0;
        break;
      }
      order[place] = other;
      isRepeat[place] = isRepeat[place + 1];
      repeatsPrevious = comparison == 0;
    }
    order[place] = cursor;
    isRepeat[place] = repeatsPrevious;
  }
}
