package dev.loam.internal.machine;

import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.internal.storage.tree.Change;
import dev.loam.internal.storage.tree.Node;
import dev.loam.internal.value.Packed;
import java.util.ArrayList;
import java.util.List;

/**
 * The {@link ItemNotes} and delays of items that are about to be moved, copied or trimmed. They are
 * saved before the change, which would end them, and {@linkplain #restore restored} after.
 */
final class CarriedNotes {
  /** What one item has, and where it will stand in a list that has no holes. */
  private record Carried(Key list, long position, ItemNotes.ItemState state) {}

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
      carried.save(list, 0, relocated(list, from, to));
    }
    return carried;
  }

  /** Saves what a list's items have from a position on. */
  static CarriedNotes ofTrim(Context context, Key list, long first) {
    CarriedNotes carried = new CarriedNotes(context);
    carried.save(list, first, list);
    return carried;
  }

  private void save(Key list, long first, Key target) {
    LiveNode node = ItemNotes.listIfAny(context, list);
    if (node == null) {
      return;
    }
    ItemNotes notes = new ItemNotes(context, list);
    long position = 0;
    for (LiveNode.Walk walk = node.itemsFrom(first); walk.next(); position++) {
      ItemNotes.ItemState state = notes.stateOf(walk.index());
      if (!state.isEmpty()) {
        items.add(new Carried(target, position, state.counted(context)));
      }
    }
  }

  /** Gives the items what they had. Call it right after the change, before a policy can evict. */
  void restore() {
    for (int i = 0; i < movedLists.size(); i++) {
      move(ItemNotes.parkingKey(i), ItemNotes.recordKey(movedLists.get(i)));
    }
    for (Carried item : items) {
      long index = ItemNotes.branchOf(context, item.list).head + item.position;
      new ItemNotes(context, item.list).give(index, item.state);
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
