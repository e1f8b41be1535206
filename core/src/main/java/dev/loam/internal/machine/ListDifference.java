package dev.loam.internal.machine;

import dev.loam.Key;
import dev.loam.Value;
import dev.loam.internal.storage.tree.Items;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The edits at a list's two ends that make it what it once was. They spare the revert of a long
 * list a copy of all its items.
 */
final class ListDifference {
  /** What taking an item costs beyond the item, as a change of its own. */
  private static final int TAKING_WEIGHT = 200;

  private final List<Value> front = new ArrayList<>();
  private final List<Value> back = new ArrayList<>();
  private long shiftCount;
  private long popCount;
  private long weight;

  private ListDifference() {}

  /** Returns the edits, or null if they would weigh more than a limit. */
  static @Nullable ListDifference between(LiveNode now, LiveNode old, long mostWeight) {
    ListDifference edits = new ListDifference();
    LiveNode.Walk items = now.children();
    LiveNode.Walk olds = old.children();
    boolean hasItem = items.next();
    boolean hasOld = olds.next();
    // An item keeps its index, which lines the two up. Only the contents decide what stays.
    while (hasItem && hasOld && olds.index() < items.index() && edits.weight <= mostWeight) {
      edits.bringBack(olds, edits.front);
      hasOld = olds.next();
    }
    while (hasItem && hasOld && items.index() < olds.index() && edits.weight <= mostWeight) {
      edits.shiftCount++;
      edits.weight += TAKING_WEIGHT + items.itemBytes();
      hasItem = items.next();
    }
    while (hasItem && hasOld && items.isItem(Items.encode(olds.data().value()))) {
      hasItem = items.next();
      hasOld = olds.next();
    }
    for (; hasItem && edits.weight <= mostWeight; hasItem = items.next()) {
      edits.popCount++;
      edits.weight += TAKING_WEIGHT + items.itemBytes();
    }
    for (; hasOld && edits.weight <= mostWeight; hasOld = olds.next()) {
      edits.bringBack(olds, edits.back);
    }
    return edits.weight <= mostWeight ? edits : null;
  }

  private void bringBack(LiveNode.Walk old, List<Value> end) {
    end.add(old.data().value());
    weight += Items.weight(old.itemBytes());
  }

  long weight() {
    return weight;
  }

  void apply(Editor editor, Key list) {
    for (long i = 0; i < shiftCount; i++) {
      editor.take(list, Editor.End.FRONT);
    }
    for (long i = 0; i < popCount; i++) {
      editor.take(list, Editor.End.BACK);
    }
    if (!front.isEmpty()) {
      editor.push(list, Editor.End.FRONT, Value.list(front), null);
    }
    if (!back.isEmpty()) {
      editor.push(list, Editor.End.BACK, Value.list(back), null);
    }
  }
}
