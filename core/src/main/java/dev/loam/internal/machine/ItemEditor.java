package dev.loam.internal.machine;

import static java.util.Objects.requireNonNull;

import dev.loam.Key;
import dev.loam.Lifetime;
import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.storage.tree.Branch;
import dev.loam.internal.storage.tree.Change;
import dev.loam.internal.storage.tree.Items;
import dev.loam.internal.storage.tree.Member;
import dev.loam.internal.value.Limits;
import dev.loam.internal.value.Packed;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/**
 * Edits what lies at a key that passes through a list. An item is stored as one value, so an edit
 * inside it replaces the item.
 *
 * @param list the key of the outermost list on the way
 */
record ItemEditor(Context context, Key list) {
  /** Stores a value in place of an item or inside one. */
  void put(Key key, Value value, @Nullable Lifetime lifetime) {
    context.edit().admit(key, value);
    if (lifetime != null && lifetime.millis() > 0) {
      throw noLifetime(key);
    }
    edit(key, value);
  }

  /** Deletes an item, or a part of one, that is there. */
  void delete(Key key) {
    edit(key, null);
  }

  /** Takes the item at a position from a list that lies inside an item. */
  Value take(Key inner, long position) {
    Key key = inner.child(Long.toString(position));
    Value item = requireNonNull(context.find(key)).value();
    delete(key);
    return item;
  }

  LoamException noLifetime(Key key) {
    return LoamException.invalid(
        "cannot give a lifetime to "
            + key
            + ": a list's items end with the list; give it to "
            + list
            + ", or keep the items in an object");
  }

  private void edit(Key key, @Nullable Value value) {
    Branch stored = (Branch) requireNonNull(context.inspect(list)).node();
    long position = positionAt(key, list.size(), stored.size);
    Member item = ItemPath.item(context, stored, position);
    Value old = context.load(item);
    Value edited = replaced(old, key, list.size() + 1, value);
    Change.Kind kind = edited == null ? Change.Kind.DELETE_ITEM : Change.Kind.SET_ITEM;
    Change change = new Change(kind, list, edited == null ? old : edited, Items.index(item), null);
    if (edited != null) {
      Limits.checkCommit(Packed.size(edited));
    }
    context.edit().emit(change.at(position, stored.size));
  }

  /** Returns a value with the part at the rest of a key replaced, or removed for null. */
  private static @Nullable Value replaced(
      @Nullable Value old, Key key, int level, @Nullable Value value) {
    if (level == key.size()) {
      return value;
    } else if (old != null && old.type() == Value.Type.LIST) {
      List<Value> items = new ArrayList<>(old.asList());
      int position = (int) positionAt(key, level, items.size());
      Value item = replaced(items.remove(position), key, level + 1, value);
      if (item != null) {
        items.add(position, item);
      }
      return Value.list(items);
    } else if (old != null && old.type() != Value.Type.OBJECT) {
      throw Editor.notAnObject(key.prefix(level), old.type());
    }
    SortedMap<byte[], Value> members = Packed.newMembers();
    for (int i = 0; old != null && i < Packed.children(old).length; i++) {
      members.put(Packed.name(old, i), Packed.children(old)[i]);
    }
    byte[] name = Packed.name(key, level);
    Value member = replaced(members.remove(name), key, level + 1, value);
    if (member != null) {
      members.put(name, member);
    }
    return Packed.object(members);
  }

  private static long positionAt(Key key, int level, long size) {
    long index = ItemPath.index(Packed.name(key, level));
    if (index == ItemPath.NO_INDEX) {
      throw Editor.notAnObject(key.prefix(level), Value.Type.LIST);
    } else if (ItemPath.position(index, size) < 0) {
      throw ItemPath.pastTheEnd(key, level, size);
    }
    return ItemPath.position(index, size);
  }
}
