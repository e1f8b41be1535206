package dev.loam.cli.transfer;

import dev.loam.Value;
import dev.loam.internal.value.Packed;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Collects the items of a list, or the members of an object in any order. */
final class Children {
  private final List<Child> children = new ArrayList<>();

  private record Child(byte[] name, Value value) implements Comparable<Child> {
    @Override
    public int compareTo(Child other) {
      return Arrays.compareUnsigned(name, other.name);
    }
  }

  /** Adds a member, or an item, whose name is not looked at. */
  void add(byte[] name, Value value) {
    children.add(new Child(name, value));
  }

  boolean isEmpty() {
    return children.isEmpty();
  }

  /** Returns all as a list, and starts afresh. */
  Value takeList() {
    return Packed.list(takeValues());
  }

  /**
   * Returns all as an object, and starts afresh. Of members with one name the last is kept, since a
   * file is read once before its repeated names are known.
   */
  Value takeObject() {
    children.sort(null);
    byte[][] names = new byte[children.size()][];
    int count = 0;
    for (int i = 0; i < names.length; i++) {
      Child child = children.get(i);
      count -= count > 0 && Arrays.equals(names[count - 1], child.name) ? 1 : 0;
      names[count] = child.name;
      children.set(count++, child);
    }
    if (count < names.length) {
      names = Arrays.copyOf(names, count);
      children.subList(count, children.size()).clear();
    }
    return Packed.object(names, takeValues());
  }

  private Value[] takeValues() {
    Value[] values = new Value[children.size()];
    for (int i = 0; i < values.length; i++) {
      values[i] = children.get(i).value;
    }
    children.clear();
    return values;
  }
}
