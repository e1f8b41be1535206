package dev.loam.internal.embedded;

import dev.loam.Value;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/** Keys that pass through lists, worked out on plain values. */
final class ModelItems {
  private ModelItems() {}

  /** Returns the part of a value that some names lead to, or null. */
  static Value find(Value value, List<String> names) {
    if (value == null || names.isEmpty()) {
      return value;
    }
    List<String> rest = names.subList(1, names.size());
    if (value.type() != Value.Type.LIST) {
      return find(value.get(names.get(0)).orElse(null), rest);
    }
    int position = position(value, names.get(0));
    return position < 0 ? null : find(value.asList().get(position), rest);
  }

  /** Returns whether something can be stored where the names lead. */
  static boolean fits(Value value, List<String> names) {
    if (value == null || names.isEmpty()) {
      return true;
    }
    Value child = find(value, names.subList(0, 1));
    return (child != null || value.type() == Value.Type.OBJECT)
        && fits(child, names.subList(1, names.size()));
  }

  /** Returns a value with one part replaced, or removed for null. A missing value is null too. */
  static Value edit(Value value, List<String> names, UnaryOperator<Value> change) {
    if (names.isEmpty()) {
      return change.apply(value);
    }
    List<String> rest = names.subList(1, names.size());
    if (value != null && value.type() == Value.Type.LIST) {
      List<Value> items = new ArrayList<>(value.asList());
      int position = position(value, names.get(0));
      items.set(position, edit(items.get(position), rest, change));
      items.remove(null);
      return Value.list(items);
    }
    Map<String, Value> members = value == null ? new HashMap<>() : new HashMap<>(value.asMap());
    members.compute(names.get(0), (name, old) -> edit(old, rest, change));
    return Value.object(members);
  }

  private static int position(Value list, String name) {
    int size = list.asList().size();
    int index = name.matches("-?[0-9]+") ? Integer.parseInt(name) : size;
    return index >= size ? -1 : index < 0 ? size + index : index;
  }
}
