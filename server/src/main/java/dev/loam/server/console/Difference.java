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
  private int steps;
  private boolean isWhole = true;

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
    if (goesOn()) {
      entries.add(
          Value.object(
              Map.of("key", key.toValue(), "before", shown(before), "after", shown(after))));
    }
  }

  private static Value shown(@Nullable Data data) {
    return data == null ? Value.NULL : Excerpt.json(data, VALUE_BYTES);
  }

  void compare(Key key, @Nullable Data before, @Nullable Data after) {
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
        compareItems(key, before.children(), after.children());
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

  /** Compares the items that have the same index, which is how a key names them. */
  private void compareItems(Key key, Data.Children before, Data.Children after) {
    boolean hadMore = before.next();
    boolean hasMore = after.next();
    for (long index = 0; (hadMore || hasMore) && goesOn(); index++) {
      compare(
          Packed.child(key, Long.toString(index).getBytes(UTF_8)),
          hadMore ? before.data() : null,
          hasMore ? after.data() : null);
      hadMore = hadMore && before.next();
      hasMore = hasMore && after.next();
    }
  }
}
