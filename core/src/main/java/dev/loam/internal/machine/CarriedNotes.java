package dev.loam.internal.machine;

import static java.util.Objects.requireNonNull;

import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.storage.tree.Change;
import dev.loam.internal.storage.tree.Node;
import dev.loam.internal.value.Packed;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The {@link ItemNotes} and delays of items that are about to be moved, copied or stored anew. They
 * are picked up before the change, which would end them, and {@linkplain #putDown put down} after.
 */
final class CarriedNotes {
  /** What one item has, and where it will stand in a list that has no holes. */
  private record Carried(
      Key list, long position, byte @Nullable [] note, DelayedItems.@Nullable Delay delay) {}

  private final Context context;
  private final List<Carried> items = new ArrayList<>();

  /** The lists whose records are parked, each under its number here. */
  private final List<Key> movedLists = new ArrayList<>();

  private CarriedNotes(Context context) {
    this.context = context;
  }

  /** A moved list keeps its indexes, so its records move whole, at the same cost for any number. */
  static CarriedNotes ofMove(Context context, Key from, Key to) {
    CarriedNotes carried = new CarriedNotes(context);
    for (Key list : Dependents.ownersAtOrBeneath(context, from)) {
      refuseToLoseClaims(context, list);
      if (context.find(ItemNotes.recordKey(list)) != null) {
        carried.move(ItemNotes.recordKey(list), ItemNotes.parkingKey(carried.movedLists.size()));
        carried.movedLists.add(relocated(list, from, to));
      }
    }
    return carried;
  }

  /**
   * A claimed item that fails returns to the key that it was claimed from. If its list had a
   * deadline it could not, since nothing there would end it in time.
   */
  private static void refuseToLoseClaims(Context context, Key list) {
    LiveNode node = context.find(list);
    if (node != null
        && node.expiresMillis() != Node.NEVER
        && Dependents.hasClaimedItems(context, list)) {
      throw new LoamException(
          LoamException.Kind.BUSY,
          "cannot move "
              + list
              + ": it has a deadline, and an item of it is claimed; try again when that is done");
    }
  }

  static CarriedNotes ofCopy(Context context, Key from, Key to) {
    CarriedNotes carried = new CarriedNotes(context);
    for (Key list : Dependents.ownersAtOrBeneath(context, from)) {
      carried.pickUp(list, 0, relocated(list, from, to));
    }
    return carried;
  }

  /** Picks up what a list's items have from a position on. */
  static CarriedNotes ofTrim(Context context, Key list, long first) {
    CarriedNotes carried = new CarriedNotes(context);
    carried.pickUp(list, first, list);
    return carried;
  }

  /** An item of a new value gets what the first equal one of the old list has that is left. */
  static CarriedNotes ofRewrite(Context context, Key key, Value value) {
    context.edit().mayBeLong();
    CarriedNotes carried = new CarriedNotes(context);
    for (Key list : Dependents.ownersAtOrBeneath(context, key)) {
      Value part = value;
      for (int level = key.size(); level < list.size(); level++) {
        part = part.get(list.name(level)).orElse(Value.NULL);
      }
      LiveNode old = carried.withNotes(list);
      if (old != null && part.type() == Value.Type.LIST) {
        carried.match(list, old, Packed.children(part));
      }
    }
    return carried;
  }

  private void match(Key list, LiveNode old, Value[] newItems) {
    Map<Value, Deque<Integer>> positions = new HashMap<>();
    for (int position = 0; position < newItems.length; position++) {
      positions.putIfAbsent(newItems[position], new ArrayDeque<>(1));
      requireNonNull(positions.get(newItems[position])).add(position);
    }
    int first = items.size();
    for (LiveNode.Walk walk = old.children(); newItems.length > 0 && walk.next(); ) {
      Deque<Integer> free = positions.get(walk.data().value());
      if (free != null && !free.isEmpty()) {
        pickUpItem(list, walk.index(), list, free.remove());
      }
    }
    items.subList(first, items.size()).sort(Comparator.comparingLong(Carried::position));
  }

  private void pickUp(Key list, long first, Key target) {
    LiveNode node = withNotes(list);
    if (node != null) {
      long position = 0;
      for (LiveNode.Walk walk = node.itemsFrom(first); walk.next(); position++) {
        pickUpItem(list, walk.index(), target, position);
      }
    }
  }

  private void pickUpItem(Key list, long index, Key target, long position) {
    byte[] note = new ItemNotes(context, list).bytesOn(index);
    DelayedItems.Delay delay = new DelayedItems(context, list).of(index);
    if (note != null || delay != null) {
      context.collect(16 + (note == null ? 0 : note.length));
      items.add(new Carried(target, position, note, delay));
    }
  }

  /** Returns the list at a key, if any of its items has something to carry. */
  private @Nullable LiveNode withNotes(Key list) {
    return context.find(ItemNotes.recordKey(list)) == null ? null : context.find(list);
  }

  /** Gives the items what they had. Call it right after the change, before a policy can evict. */
  void putDown() {
    for (int i = 0; i < movedLists.size(); i++) {
      move(ItemNotes.parkingKey(i), ItemNotes.recordKey(movedLists.get(i)));
    }
    for (Carried item : items) {
      long index = ItemNotes.branchOf(context, item.list).head + item.position;
      if (item.note != null) {
        new ItemNotes(context, item.list).put(index, item.note);
      }
      if (item.delay != null) {
        new DelayedItems(context, item.list).delay(index, index + 1, item.delay);
      }
    }
  }

  private void move(Key from, Key to) {
    context.edit().emit(Change.ofDeparture(from, to));
    context.edit().emit(Change.ofArrival(Change.Kind.MOVE_IN, to, from, null, null));
  }

  private static Key relocated(Key key, Key from, Key to) {
    Key moved = to;
    for (int level = from.size(); level < key.size(); level++) {
      moved = Packed.child(moved, Packed.name(key, level));
    }
    return moved;
  }
}
