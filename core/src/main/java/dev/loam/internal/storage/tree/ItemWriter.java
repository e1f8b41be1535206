package dev.loam.internal.storage.tree;

import static java.util.Objects.requireNonNull;

import dev.loam.Value;
import dev.loam.internal.value.Packed;
import org.jspecify.annotations.Nullable;

/** Changes the items of a list that has been opened, and keeps its ends and its totals true. */
final class ItemWriter {
  private final RecordWriter records;
  private final Recorder recorder;

  ItemWriter(RecordWriter records, Recorder recorder) {
    this.records = records;
    this.recorder = recorder;
  }

  void push(Branch list, Change change, long inheritedEnd) {
    Value[] items = Packed.children(change.value());
    long first = change.kind() == Change.Kind.APPEND ? list.tail : list.head - items.length;
    for (int i = 0; i < items.length; i++) {
      add(list, first + i, items[i], inheritedEnd);
    }
    list.head = Math.min(list.head, first);
    list.tail = Math.max(list.tail, first + items.length);
  }

  void replace(Branch list, long index, Value item, long inheritedEnd) {
    countOut(list, index);
    add(list, index, item, inheritedEnd);
  }

  /** Takes an item, and moves the list's ends past any holes so that both hold items. */
  void take(Branch list, long index) {
    long head = list.head;
    long tail = list.tail;
    if (list.hasHoles() || (index != list.head && index != list.tail - 1)) {
      takeAmongHoles(list, index);
    } else if (index == list.head) {
      list.head++;
    } else {
      list.tail--;
    }
    countOut(list, index);
    records.putTombstone(list.number, Items.name(index), false);
    // The holes that an end has passed may be filled again, and must not look so in the past.
    for (long hole = head + 1; hole < list.head; hole++) {
      recorder.item(list, hole, null);
    }
    for (long hole = list.tail; hole < tail - 1; hole++) {
      recorder.item(list, hole, null);
    }
  }

  private void takeAmongHoles(Branch list, long index) {
    Holes holes =
        new Holes(
            new Holes.Finder() {
              @Override
              public @Nullable Member find(Branch parent, byte[] name) {
                return records.find(Tree.SHARED_LEVELS, parent.number, name);
              }
            },
            list);
    if (list.hasUncountedHoles) {
      countHoles(list, holes);
    }
    if (index == list.head) {
      long head = holes.isHole(index + 1) ? holes.select(1) : index + 1;
      holes.adjust(records, index + 1, head, -1);
      list.head = head;
    } else if (index == list.tail - 1) {
      long tail = holes.isHole(index - 1) ? holes.select(list.size - 2) + 1 : index;
      holes.adjust(records, tail, index, -1);
      list.tail = tail;
    } else {
      holes.adjust(records, index, index + 1, 1);
    }
  }

  private void countHoles(Branch list, Holes holes) {
    long runStart = list.head;
    for (long index = list.head; index < list.tail; index++) {
      if (!holes.isHole(index)) {
        holes.adjust(records, runStart, index, 1);
        runStart = index + 1;
      }
    }
    list.hasUncountedHoles = false;
  }

  private void add(Branch list, long index, Value value, long inheritedEnd) {
    Member item = Items.member(index, value);
    records.put(list.number, item, inheritedEnd);
    list.size++;
    list.weightBeneath += item.weight();
    list.height = Math.max(list.height, 1 + Packed.depth(value));
  }

  private void countOut(Branch list, long index) {
    Member item = records.find(Tree.SHARED_LEVELS, list.number, Items.name(index));
    recorder.item(list, index, item);
    list.weightBeneath -= requireNonNull(item).weight();
    list.size--;
  }
}
