package dev.loam.internal.commands.tree;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.loam.Key;
import dev.loam.Value;
import dev.loam.internal.machine.Context;
import dev.loam.internal.machine.LiveNode;
import dev.loam.internal.value.Marks;
import dev.loam.internal.value.Packed;
import dev.loam.internal.value.json.Data;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * Carries marks over to a value that was made from the stored one. Clients see only text, so
 * otherwise a read, a change and a write would turn references into plain text, or the reverse.
 */
public final class KeptMarks {
  private KeptMarks() {}

  /** Returns data as it is to be stored. It keeps marks if the commit depends on the old value. */
  public static Value ofData(Context context, Key key, Value value) {
    return Packed.hasMarkable(value) && context.dependsOn(key)
        ? inPlace(context, context.inspect(key), value)
        : value;
  }

  /**
   * Returns what somebody saves from an editor. Only a text that they have typed anew becomes their
   * reference: one that they have merely moved gains no reach by that.
   */
  public static Value ofEdit(Context context, @Nullable LiveNode old, Value value, Key reach) {
    Map<String, Value> weaker = new HashMap<>();
    if (old != null) {
      collectWeaker(context, old, reach, weaker);
    }
    return inPlace(context, old, Marks.marked(value, reach, weaker));
  }

  private static void collectWeaker(Context context, Data old, Key reach, Map<String, Value> into) {
    if (!old.type().isScalar()) {
      for (Data.Children children = old.children(); children.next(); ) {
        collectWeaker(context, children.data(), reach, into);
      }
    } else if (isMarkable(old) && isWeaker(old, reach)) {
      String text = collected(context, old);
      Value known = into.get(text);
      if (known == null || isWeaker(old, Data.of(known).reach())) {
        into.put(text, old.value());
      }
    }
  }

  private static boolean isWeaker(Data string, @Nullable Key than) {
    Key reach = string.reach();
    return reach == null || (than != null && reach.size() > than.size());
  }

  /** A string keeps its mark if it has the same text at the same key, or in the same list. */
  private static Value inPlace(Context context, @Nullable LiveNode old, Value value) {
    if (old == null || old.type() != value.type() || !Packed.hasMarkable(value)) {
      return value;
    } else if (value.type().isScalar()) {
      boolean isSame = isMarkable(old) && Arrays.equals(old.bytes(), Packed.content(value));
      return isSame ? old.value() : value;
    }
    Value[] children = Packed.children(value).clone();
    if (value.type() == Value.Type.LIST) {
      restoreItems(context, old, children);
    } else {
      for (int i = 0; i < children.length; i++) {
        children[i] = inPlace(context, old.member(Packed.name(value, i)), children[i]);
      }
    }
    return Packed.withChildren(value, children);
  }

  /** Equal texts pair off in order, so a list never gains a reference. */
  private static void restoreItems(Context context, LiveNode old, Value[] items) {
    Map<String, Queue<Value>> byText = new HashMap<>();
    for (LiveNode.Walk walk = old.children(); walk.next(); ) {
      Data item = walk.data();
      if (isMarkable(item)) {
        String text = collected(context, item);
        Queue<Value> alike = byText.getOrDefault(text, new ArrayDeque<>(1));
        alike.add(item.value());
        byText.put(text, alike);
      }
    }
    for (int i = 0; i < items.length; i++) {
      Queue<Value> alike = isMarkable(Data.of(items[i])) ? byText.get(items[i].asString()) : null;
      if (alike != null && !alike.isEmpty()) {
        items[i] = alike.remove();
      }
    }
  }

  private static boolean isMarkable(Data data) {
    return data.type() == Value.Type.STRING && Marks.isMarkable(data.bytes());
  }

  private static String collected(Context context, Data string) {
    context.collect(Context.heapBytes(string.value()));
    return new String(string.bytes(), UTF_8);
  }
}
