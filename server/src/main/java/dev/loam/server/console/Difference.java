package dev.loam.server.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.loam.Key;
import dev.loam.Value;
import dev.loam.internal.machine.LiveNode;
import dev.loam.internal.value.Packed;
import dev.loam.internal.value.json.Data;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Where two states of a subtree differ. Each entry has a {@code key}, and the start of its JSON
 * {@code before} and {@code after}, which is null where it is missing.
 */
final class Difference {
  static final int MOST_ENTRIES = 100;
  private static final int MOST_STEPS = 500_000;
  private static final int VALUE_BYTES = 1 << 10;

  private final List<Value> entries = new ArrayList<>();
  private final BiPredicate<Key, LiveNode> isIgnored;
  private int steps;
  private boolean isWhole = true;

  Difference(BiPredicate<Key, LiveNode> isIgnored) {
    this.isIgnored = isIgnored;
  }

  /** Returns the {@code entries}, and whether they are the {@code whole} difference. */
  Value toValue() {
    return Value.object(Map.of("entries", Value.list(entries), "whole", Value.of(isWhole)));
  }

  /** Returns whether the limits allow one more step, and notes it if they do not. */
  boolean goesOn() {
    isWhole &= entries.size() < MOST_ENTRIES && ++steps <= MOST_STEPS;
    return isWhole;
  }

  /** Adds an entry, without comparing. */
  void add(Key key, @Nullable Data before, @Nullable Data after) {
    addTexts(key, shown(before), shown(after));
  }

  void compareLifetimes(Key key, @Nullable LiveNode before, @Nullable LiveNode after) {
    if (before != null && after != null) {
      addTexts(
          key, Value.of("lifetime " + before.lifetime()), Value.of("lifetime " + after.lifetime()));
    }
  }

  private void addTexts(Key key, Value before, Value after) {
    if (goesOn()) {
      entries.add(Value.object(Map.of("key", key.toValue(), "before", before, "after", after)));
    }
  }

  private static Value shown(@Nullable Data data) {
    return data == null ? Value.NULL : Excerpt.json(data, VALUE_BYTES);
  }

  void compare(Key key, @Nullable Data before, @Nullable Data after) {
    if ((before == null ? after : before) instanceof LiveNode node && isIgnored.test(key, node)) {
      return;
    }
    if (before == null || after == null || before.type() != after.type()) {
      if (before != null || after != null) {
        add(key, before, after);
      }
    } else if (before.type().isScalar()) {
      if (!Arrays.equals(before.bytes(), after.bytes())) {
        add(key, before, after);
      }
    } else if (!isUnchanged(before, after)) {
      if (before.type() == Value.Type.OBJECT) {
        compareMembers(key, before.children(), after.children());
      } else {
        compareItems(key, new Window(before), new Window(after));
      }
    }
  }

  private static boolean isUnchanged(Data before, Data after) {
    return before instanceof LiveNode old
        && after instanceof LiveNode node
        && old.revision() == node.revision();
  }

  private void compareMembers(Key key, Data.Children before, Data.Children after) {
    boolean hadMore = before.next();
    boolean hasMore = after.next();
    while ((hadMore || hasMore) && goesOn()) {
      int order =
          !hadMore ? 1 : !hasMore ? -1 : Arrays.compareUnsigned(before.name(), after.name());
      compare(
          Packed.child(key, order <= 0 ? before.name() : after.name()),
          order <= 0 ? before.data() : null,
          order >= 0 ? after.data() : null);
      hadMore = order <= 0 ? before.next() : hadMore;
      hasMore = order >= 0 ? after.next() : hasMore;
    }
  }

  /**
   * Compares items side by side. Where they differ it looks ahead for a place at which the lists
   * agree again, or all that follow a removed item would seem to have changed.
   */
  private void compareItems(Key key, Window olds, Window news) {
    while ((olds.at(0) != null || news.at(0) != null) && goesOn()) {
      if (isEqual(olds.at(0), news.at(0))) {
        olds.take();
        news.take();
        continue;
      }
      int removed = 0;
      int added = 0;
      for (int gap = 1; removed + added == 0 && gap <= MOST_ENTRIES; gap++) {
        removed = isEqual(olds.at(gap), news.at(0)) ? gap : 0;
        added = removed == 0 && isEqual(olds.at(0), news.at(gap)) ? gap : 0;
      }
      if (removed + added == 0) {
        Key item = (news.at(0) == null ? olds : news).keyIn(key);
        compare(item, olds.take(), news.take());
      }
      for (; removed > 0; removed--) {
        add(olds.keyIn(key), olds.take(), null);
      }
      for (; added > 0; added--) {
        add(news.keyIn(key), null, news.take());
      }
    }
  }

  /** Stops at the first difference, and so reads little of items that are not equal. */
  private boolean isEqual(@Nullable Data one, @Nullable Data other) {
    if (one == null || other == null || one.type() != other.type() || ++steps > MOST_STEPS) {
      return false;
    } else if (one.type().isScalar()) {
      return Arrays.equals(one.bytes(), other.bytes());
    }
    Data.Children others = other.children();
    for (Data.Children ones = one.children(); ones.next(); ) {
      if (!others.next()
          || (one.type() == Value.Type.OBJECT && !Arrays.equals(ones.name(), others.name()))
          || !isEqual(ones.data(), others.data())) {
        return false;
      }
    }
    return !others.next();
  }

  /** A walk over a list's items that can look ahead. */
  private static final class Window {
    private final Data.Children items;
    private final List<Data> ahead = new ArrayList<>();
    private boolean hasMore = true;
    private long index;

    Window(Data list) {
      this.items = list.children();
    }

    @Nullable Data at(int offset) {
      while (ahead.size() <= offset && hasMore) {
        hasMore = items.next() && ahead.add(items.data());
      }
      return offset < ahead.size() ? ahead.get(offset) : null;
    }

    /** Returns the key of the next item. */
    Key keyIn(Key list) {
      return Packed.child(list, Long.toString(index).getBytes(UTF_8));
    }

    @Nullable Data take() {
      index++;
      return at(0) == null ? null : ahead.remove(0);
    }
  }
}
