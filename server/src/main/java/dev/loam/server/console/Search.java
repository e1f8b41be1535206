package dev.loam.server.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.machine.Context;
import dev.loam.internal.machine.LiveNode;
import dev.loam.internal.value.Packed;
import dev.loam.internal.value.json.Data;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One page of a search through names and values, in the order of keys and ignoring case. It stops
 * after a bounded amount of work and says where, so a large store is searched in steps.
 */
final class Search {
  static final int MOST_HITS = 50;
  private static final long BUDGET_BYTES = 8 << 20;
  private static final long NODE_BYTES = 64;

  private final String wanted;
  private final List<Value> hits = new ArrayList<>();
  private long spentBytes;
  private long nodeCount;
  private @Nullable Key stoppedAt;

  private Search(String text) {
    this.wanted = text.toLowerCase(Locale.ROOT);
  }

  /**
   * Searches beneath a key, starting after the key {@code after}. To start at the beginning, pass
   * the same key twice.
   */
  static Value run(Context context, Key key, String text, Key after) {
    if (!after.startsWith(key)) {
      throw LoamException.invalid("a search can go on only from beneath " + key);
    }
    Search search = new Search(text);
    search.resume(key, TreeBrowser.existing(context, key), after);
    return Value.object(
        Map.of(
            "hits", Value.list(search.hits),
            "searched", Value.of(search.nodeCount),
            "next", search.stoppedAt == null ? Value.NULL : search.stoppedAt.toValue()));
  }

  /**
   * Visits what follows {@code after} beneath a node that is {@code after} itself or an ancestor of
   * it.
   */
  private void resume(Key key, LiveNode node, Key after) {
    if (node.type() != Value.Type.OBJECT) {
      return;
    } else if (key.size() == after.size()) {
      visitAll(key, node.children());
      return;
    }
    byte[] name = Packed.name(after, key.size());
    LiveNode onTheWay = node.member(name);
    if (onTheWay != null) {
      resume(Packed.child(key, name), onTheWay, after);
    }
    visitAll(key, node.membersAfter(name));
  }

  private void visitAll(Key parent, LiveNode.Walk walk) {
    while (stoppedAt == null && walk.next()) {
      Key key = Packed.child(parent, walk.name());
      LiveNode node = walk.member();
      boolean isObject = node.type() == Value.Type.OBJECT;
      nodeCount++;
      if (matches(walk.name()) || (!isObject && holds(node))) {
        Value preview = isObject ? Value.of("{…}") : Excerpt.line(node);
        hits.add(Value.object(Map.of("key", key.toValue(), "preview", preview)));
      }
      if (hits.size() == MOST_HITS || spentBytes > BUDGET_BYTES) {
        stoppedAt = key;
      } else if (isObject) {
        visitAll(key, node.children());
      }
    }
  }

  private boolean holds(Data data) {
    if (data.type().isScalar()) {
      return data.type() != Value.Type.BYTES && matches(data.bytes());
    }
    for (Data.Children each = data.children(); each.next(); ) {
      if ((data.type() == Value.Type.OBJECT && matches(each.name())) || holds(each.data())) {
        return true;
      }
    }
    return false;
  }

  private boolean matches(byte[] text) {
    spentBytes += text.length + NODE_BYTES;
    return new String(text, UTF_8).toLowerCase(Locale.ROOT).contains(wanted);
  }
}
