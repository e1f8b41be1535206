package dev.loam.server.console;

import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.commands.tree.Lifetimes;
import dev.loam.internal.commands.tree.ListSlice;
import dev.loam.internal.commands.tree.NodeDescription;
import dev.loam.internal.machine.Context;
import dev.loam.internal.machine.ItemPath;
import dev.loam.internal.machine.LiveNode;
import dev.loam.internal.value.Packed;
import dev.loam.internal.value.codec.Utf8;
import dev.loam.internal.value.json.JsonWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What the tree browser reads. The cost depends on what is shown, not on what is stored. */
final class TreeBrowser {
  static final int PAGE_MEMBERS = 50;
  static final int TEXT_BYTES = 256 << 10;
  private static final int SAMPLE_BYTES = 8 << 10;

  private TreeBrowser() {}

  /**
   * Returns a node's summary with its members from a name on, and the name that follows them. A
   * list's items are named by their indexes, and the first page is always from the empty name.
   */
  static Value page(Context context, Key key, String from) {
    LiveNode node = existing(context, key);
    if (node.type() == Value.Type.LIST) {
      return items(context, key, node, position(node, from));
    }
    boolean areItems = context.enteredList(key) != null;
    List<Value> members = new ArrayList<>();
    Value next = Value.NULL;
    if (node.type() == Value.Type.OBJECT) {
      byte[] start = Utf8.encode(from);
      LiveNode first = node.member(start);
      if (first != null) {
        members.add(member(start, first, areItems));
      }
      for (LiveNode.Walk walk = node.membersAfter(start); walk.next(); ) {
        if (members.size() == PAGE_MEMBERS) {
          next = Packed.string(walk.name());
          break;
        }
        members.add(member(walk.name(), walk.member(), areItems));
      }
    }
    return page(node, members, from, next);
  }

  private static Value items(Context context, Key key, LiveNode list, long first) {
    long end = Math.min(list.size(), first + PAGE_MEMBERS);
    List<Value> items = new ArrayList<>();
    for (long position = first; position < end; position++) {
      byte[] name = Utf8.encode(Long.toString(position));
      items.add(member(name, existing(context, Packed.child(key, name)), true));
    }
    Value next = end < list.size() ? Value.of(Long.toString(end)) : Value.NULL;
    return page(list, items, first == 0 ? "" : Long.toString(first), next);
  }

  /** Returns the position that a name has in a list. One that is no index comes after all. */
  private static long position(LiveNode list, String name) {
    long index = name.isEmpty() ? 0 : ItemPath.index(Utf8.encode(name));
    if (index == ItemPath.NO_INDEX) {
      return list.size();
    }
    return ListSlice.position(index, list.size());
  }

  private static Value page(LiveNode node, List<Value> members, String from, Value next) {
    return summary(
        node, Map.of("members", Value.list(members), "from", Value.of(from), "next", next));
  }

  /**
   * Returns the page that ends just before a name. Members can be walked only forwards, so its
   * start is found by bisection, one bit at a time.
   */
  static Value pageBefore(Context context, Key key, String name) {
    LiveNode node = existing(context, key);
    if (node.type() == Value.Type.LIST) {
      return items(context, key, node, Math.max(0, position(node, name) - PAGE_MEMBERS));
    }
    byte[] end = Utf8.encode(name);
    byte[] after = {};
    while (countBetween(node, after, end) > PAGE_MEMBERS) {
      after = Arrays.copyOf(after, after.length + 1);
      for (int bit = 0x80; bit > 0; bit >>= 1) {
        byte[] later = after.clone();
        later[later.length - 1] |= (byte) bit;
        after = countBetween(node, later, end) >= PAGE_MEMBERS ? later : after;
      }
    }
    LiveNode.Walk first = node.membersAfter(after);
    boolean isLater = after.length > 0 && first.next();
    return page(context, key, isLater ? Packed.string(first.name()).asString() : "");
  }

  /** Counts the members between two names, up to one more than a page holds. */
  private static int countBetween(LiveNode node, byte[] after, byte[] before) {
    int count = 0;
    LiveNode.Walk walk = node.membersAfter(after);
    while (count <= PAGE_MEMBERS
        && walk.next()
        && Arrays.compareUnsigned(walk.name(), before) < 0) {
      count++;
    }
    return count;
  }

  /** Returns a node's summary with its indented JSON, or a sample of that if it is long. */
  static Value node(Context context, Key key) {
    // An edit is checked against the node's revision, so the revision must also account for members
    // that have expired.
    context.settled(key);
    LiveNode node = existing(context, key);
    Excerpt.Source json = out -> JsonWriter.write(node, 2, out);
    Excerpt whole = Excerpt.of(TEXT_BYTES, json);
    Excerpt shown = whole.isWhole() ? whole : Excerpt.of(SAMPLE_BYTES, json);
    Map<String, Value> more = new HashMap<>(shown.toValue().asMap());
    Key list = context.enteredList(key);
    more.put("list", list == null ? Value.NULL : list.toValue());
    more.put("policy", new Lifetimes.GetPolicy(key).run(context).toValue());
    return summary(node, more);
  }

  static LiveNode existing(Context context, Key key) {
    LiveNode node = context.inspect(key);
    if (node == null) {
      throw new LoamException(LoamException.Kind.MISSING, "there is nothing at " + key);
    }
    return node;
  }

  private static Value member(byte[] name, LiveNode node, boolean isInList) {
    // An index says nothing about its item, so there an object shows its start too.
    boolean hasPreview = isInList || node.type() != Value.Type.OBJECT;
    return summary(
        node,
        Map.of(
            "name", Packed.string(name),
            "inList", Value.of(isInList),
            "preview", hasPreview ? Excerpt.line(node) : Value.NULL));
  }

  private static Value summary(LiveNode node, Map<String, Value> more) {
    Map<String, Value> fields = new HashMap<>(NodeDescription.of(node, null).toValue().asMap());
    fields.put("spanMillis", Value.of(node.lifetime().millis()));
    fields.putAll(more);
    return Value.object(fields);
  }
}
