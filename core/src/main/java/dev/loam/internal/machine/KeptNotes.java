package dev.loam.internal.machine;

import dev.loam.Key;
import dev.loam.Value;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * The {@link ItemNotes} and delays that outlast the replacement of their lists by a write that
 * knows what it replaces. An item of a new list gets what the first equal one of the old had that
 * is left.
 */
final class KeptNotes {
  private final Context context;
  private final Map<Key, Map<Value, Deque<ItemNotes.ItemState>>> byList = new LinkedHashMap<>();

  /** Saves what the items at and beneath a key have. Call {@link #restore} after the change. */
  KeptNotes(Context context, Key key) {
    this.context = context;
    context.edit().mayBeLong();
    for (Key list : Dependents.ownersAtOrBeneath(context, key)) {
      LiveNode old = ItemNotes.listIfAny(context, list);
      if (old != null) {
        byList.put(list, save(new ItemNotes(context, list), old));
      }
    }
  }

  private Map<Value, Deque<ItemNotes.ItemState>> save(ItemNotes notes, LiveNode old) {
    Map<Value, Deque<ItemNotes.ItemState>> byItem = new HashMap<>();
    for (LiveNode.Walk walk = old.children(); walk.next(); ) {
      if (!notes.stateOf(walk.index()).isEmpty()) {
        context.collect(16L + walk.itemBytes());
        byItem.putIfAbsent(walk.data().value(), new ArrayDeque<>(1));
      }
    }
    // An equal item that has nothing keeps its place among those that have.
    for (LiveNode.Walk walk = old.children(); walk.next(); ) {
      Deque<ItemNotes.ItemState> equals = byItem.get(walk.data().value());
      if (equals != null) {
        equals.add(notes.stateOf(walk.index()).counted(context));
      }
    }
    return byItem;
  }

  void restore() {
    for (Map.Entry<Key, Map<Value, Deque<ItemNotes.ItemState>>> list : byList.entrySet()) {
      LiveNode node = context.find(list.getKey());
      if (node != null
          && node.type() == Value.Type.LIST
          && ItemNotes.canBeKept(context, list.getKey())) {
        restore(new ItemNotes(context, list.getKey()), node, list.getValue());
      }
    }
  }

  private static void restore(
      ItemNotes notes, LiveNode list, Map<Value, Deque<ItemNotes.ItemState>> byItem) {
    // An edit ends a walk, so the items are matched first.
    Map<Long, ItemNotes.ItemState> byIndex = new LinkedHashMap<>();
    for (LiveNode.Walk walk = list.children(); walk.next(); ) {
      Deque<ItemNotes.ItemState> equals = byItem.get(walk.data().value());
      if (equals != null && !equals.isEmpty()) {
        byIndex.put(walk.index(), equals.remove());
      }
    }
    for (Map.Entry<Long, ItemNotes.ItemState> item : byIndex.entrySet()) {
      notes.give(item.getKey(), item.getValue());
    }
  }
}
