package dev.loam.internal.machine;

import static java.util.Objects.requireNonNull;

import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.storage.tree.Branch;
import dev.loam.internal.storage.tree.Holes;
import dev.loam.internal.storage.tree.Items;
import dev.loam.internal.storage.tree.Member;
import dev.loam.internal.storage.tree.Node;
import dev.loam.internal.value.Packed;
import dev.loam.internal.value.codec.Utf8;
import org.jspecify.annotations.Nullable;

/**
 * Follows a key that passes through a list. Beneath a list an integer names an item, and a negative
 * one counts from the end. An item and its parts are no nodes of their own, so they are shown with
 * the list's revision and lifetime: any change of the list may give the key another meaning.
 */
public final class ItemPath {
  /** What {@link #index} gives for a name that is no integer. */
  public static final long NO_INDEX = Long.MIN_VALUE;

  private static final int MOST_DIGITS = 18;

  private ItemPath() {}

  /** Returns the integer that a name spells in its shortest form, or {@link #NO_INDEX}. */
  public static long index(byte[] name) {
    int first = name.length > 0 && name[0] == '-' ? 1 : 0;
    if (name.length == first || (name[first] == '0' && name.length > 1)) {
      return NO_INDEX;
    }
    long number = 0;
    for (int i = first; i < name.length; i++) {
      if (name[i] < '0' || name[i] > '9') {
        return NO_INDEX;
      }
      // A longer number is past the end of any list.
      number = i - first < MOST_DIGITS ? 10 * number + name[i] - '0' : Long.MAX_VALUE / 2;
    }
    return first == 0 ? number : -number;
  }

  /** Returns the position that an index has in a list of some size, or -1 if it has none. */
  public static long position(long index, long size) {
    long position = index < 0 ? size + index : index;
    return position < 0 || position >= size ? -1 : position;
  }

  /** Returns the part of a value that one name leads to, or null. */
  public static @Nullable Value child(Value value, Key key, int level) {
    if (value.type() != Value.Type.LIST) {
      return value.get(key.name(level)).orElse(null);
    }
    Value[] items = Packed.children(value);
    long position = position(index(Packed.name(key, level)), items.length);
    return position < 0 ? null : items[(int) position];
  }

  /** Returns the key's trail, continued from the list at a level. */
  static @Nullable Node[] trail(Context context, Key key, int listLevel) {
    @Nullable Node[] trail = context.draft.trail(key).clone();
    for (int level = listLevel;
        level < key.size() && trail[level] instanceof Branch parent;
        level++) {
      byte[] name = Packed.name(key, level);
      if (parent.type == Value.Type.OBJECT) {
        trail[level + 1] = (Node) context.draft.find(parent, name);
      } else if (position(index(name), parent.size) >= 0) {
        Member item = item(context, parent, position(index(name), parent.size));
        context.spend(item.length());
        trail[level + 1] = Items.asNode(item, parent);
      }
    }
    return trail;
  }

  static Member item(Context context, Branch list, long position) {
    byte[] name = Items.name(Holes.indexAt(context.draft, list, position));
    return requireNonNull(context.draft.find(list, name));
  }

  /**
   * For a missing key that passes through a list: returns the key of the scalar or the list that
   * stops it, or null if there is only no such member. A list stops an index that is past its end.
   */
  public static @Nullable Key obstacle(Context context, Key key) {
    @Nullable Node[] trail = context.trail(key);
    int level = 0;
    while (trail[level + 1] != null) {
      level++;
    }
    return requireNonNull(trail[level]).type == Value.Type.OBJECT ? null : key.prefix(level);
  }

  /** Returns the key with each of its negative indexes counted from the start instead. */
  static Key canonical(Context context, Key key) {
    @Nullable Node[] trail = context.trail(key);
    byte[][] names = new byte[key.size()][];
    for (int level = 0; level < names.length; level++) {
      names[level] = Packed.name(key, level);
      if (trail[level + 1] != null
          && trail[level] instanceof Branch list
          && list.type == Value.Type.LIST) {
        names[level] = Utf8.encode(Long.toString(position(index(names[level]), list.size)));
      }
    }
    return Packed.key(names);
  }

  /** Returns the refusal of a key whose name at a level is an index past the end of a list. */
  public static LoamException pastTheEnd(Key key, int level, long size) {
    return LoamException.invalid(
        "the index "
            + key.name(level)
            + " is past the end of "
            + key.prefix(level)
            + (size == 0
                ? ", which is empty"
                : "; give one from 0 to " + (size - 1) + ", or from -" + size + " to -1"));
  }
}
