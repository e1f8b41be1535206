package dev.loam.server.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.machine.Context;
import dev.loam.internal.machine.ItemPath;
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
  private static final int LEAD_CHARACTERS = 40;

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
    LiveNode top = TreeBrowser.existing(context, key);
    if (top.type().isScalar()) {
      search.visit(key, top, false);
    }
    for (int level = after.size(); level >= key.size(); level--) {
      search.resume(context.inspect(after.prefix(level)), after, level);
    }
    return Value.object(
        Map.of(
            "hits", Value.list(search.hits),
            "searched", Value.of(search.nodeCount),
            "next",
                search.stoppedAt == null || top.type().isScalar()
                    ? Value.NULL
                    : search.stoppedAt.toValue()));
  }

  /** Visits what follows {@code after} in the node that its first so many names lead to. */
  private void resume(@Nullable LiveNode node, Key after, int level) {
    if (node == null || node.type().isScalar()) {
      return;
    }
    Key key = after.prefix(level);
    if (level == after.size()) {
      visitAll(key, node.type(), node.children(), 0);
    } else if (node.type() == Value.Type.OBJECT) {
      visitAll(key, node.type(), node.membersAfter(Packed.name(after, level)), 0);
    } else {
      long next = Math.max(0, ItemPath.index(Packed.name(after, level)) + 1);
      visitAll(key, node.type(), node.itemsFrom(next), next);
    }
  }

  private void visitAll(Key parent, Value.Type type, Data.Children walk, long firstIndex) {
    boolean isList = type == Value.Type.LIST;
    for (long index = firstIndex; stoppedAt == null && walk.next(); index++) {
      byte[] name = isList ? Long.toString(index).getBytes(UTF_8) : walk.name();
      visit(Packed.child(parent, name), walk.data(), !isList && placeIn(name) >= 0);
    }
  }

  private void visit(Key key, Data data, boolean nameMatches) {
    nodeCount++;
    spentBytes += NODE_BYTES;
    boolean isScalar = data.type().isScalar();
    int place = isScalar && data.type() != Value.Type.BYTES ? placeIn(data.bytes()) : -1;
    if (nameMatches || place >= 0) {
      hits.add(Value.object(Map.of("key", key.toValue(), "preview", preview(data, place))));
    }
    if (hits.size() == MOST_HITS || spentBytes > BUDGET_BYTES) {
      stoppedAt = key;
    } else if (!isScalar) {
      visitAll(key, data.type(), data.children(), 0);
    }
  }

  /** Returns about how many characters precede the wanted text, or -1 if it is not there. */
  private int placeIn(byte[] text) {
    spentBytes += text.length;
    return new String(text, UTF_8).toLowerCase(Locale.ROOT).indexOf(wanted);
  }

  /** Returns a line of the value, which starts shortly before a match that lies far inside it. */
  private static Value preview(Data data, int place) {
    if (place <= LEAD_CHARACTERS) {
      return Excerpt.line(data);
    }
    String text = new String(data.bytes(), UTF_8);
    int start = text.offsetByCodePoints(Math.min(place, text.length()), -LEAD_CHARACTERS / 4);
    return Excerpt.line(Data.of(Value.of("…" + text.substring(start))));
  }
}
