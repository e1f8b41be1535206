package dev.loam.internal.commands.tree;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.machine.Editor;
import dev.loam.internal.machine.ItemPath;
import dev.loam.internal.machine.LiveNode;
import dev.loam.internal.value.json.Data;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Some consecutive items of a stored list, as a list that is read only as it is walked. */
public final class ListSlice implements Data {
  private final LiveNode list;
  private final long first;
  private final long count;

  /**
   * Selects the items from one index up to another. A negative index counts from the end, and one
   * that is past an end stands for that end.
   */
  public ListSlice(Key key, LiveNode list, long from, long to) {
    if (list.type() != Value.Type.LIST) {
      throw Editor.wrongType("slice", key, list.type(), "only a list has items");
    }
    this.list = list;
    this.first = position(from, list.size());
    this.count = Math.max(0, position(to, list.size()) - first);
  }

  /** Returns the position of an index, which may count from the end, or else the nearer end. */
  public static long position(long index, long size) {
    return index < 0 ? Math.max(0, size + index) : Math.min(index, size);
  }

  /** Returns the index that a user has given as text, under a name such as {@code from}. */
  public static long index(String name, String text) {
    long index = ItemPath.index(text.getBytes(UTF_8));
    if (index == ItemPath.NO_INDEX) {
      throw LoamException.invalid(name + " takes an integer, not " + Value.of(text));
    }
    return index;
  }

  @Override
  public Value.Type type() {
    return Value.Type.LIST;
  }

  @Override
  public byte[] bytes() {
    return new byte[0];
  }

  @Override
  public @Nullable Key reach() {
    return null;
  }

  @Override
  public Children children() {
    LiveNode.Walk walk = list.itemsFrom(first);
    walk.limit(count);
    return walk;
  }

  @Override
  public Value value() {
    List<Value> items = new ArrayList<>();
    for (Children walk = children(); walk.next(); ) {
      items.add(walk.data().value());
    }
    return Value.list(items);
  }
}
