package dev.loam.internal.commands.steps;

import static java.util.Objects.requireNonNull;

import dev.loam.Key;
import dev.loam.Lifetime;
import dev.loam.Value;
import dev.loam.internal.machine.Context;
import dev.loam.internal.machine.Editor;
import dev.loam.internal.machine.ItemNotes;
import dev.loam.internal.machine.LiveNode;
import dev.loam.internal.storage.tree.Items;
import dev.loam.internal.value.Limits;
import dev.loam.internal.value.Marks;
import dev.loam.internal.value.Packed;
import dev.loam.internal.value.Timestamps;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The items of a queue that have failed for good, in its two lists of failures. */
final class FailedItems {
  /** A page of failures, or a commit that puts them back, ends after about this many bytes. */
  private static final long BATCH_BYTES = 1 << 20;

  /** What a place in the second list adds to an item's index. No index is this high. */
  private static final long SECOND_LIST = 1L << 60;

  private final Context context;
  private final Key queue;
  private final List<Key> lists;

  FailedItems(Context context, Key queue) {
    StepRequest names = new StepRequest(queue, Verb.CLAIM, 0, "", false, 1, null);
    ItemNotes.checkQueue(context, queue);
    this.context = context;
    this.queue = queue;
    this.lists = List.of(names.failures(), names.expiringFailures());
  }

  long count() {
    return QueueCounts.itemsIn(context, lists.get(0)) + QueueCounts.itemsIn(context, lists.get(1));
  }

  /** Describes the failures after a place, which is 0 or what the previous page ended with. */
  QueueCommands.FailurePage page(long after, long limit) {
    List<Value> failures = new ArrayList<>();
    long bytes = 0;
    long place = after;
    for (int i = (int) Math.min(after / SECOND_LIST, lists.size()); i < lists.size(); i++) {
      long base = i * SECOND_LIST;
      LiveNode node = listOrItem(lists.get(i));
      if (node != null && node.type().isScalar() && place <= base) {
        // Apocrypha's listener keeps a lone item without its list.
        failures.add(describe(node.value(), null));
        place = base + 1;
      }
      if (node == null || node.type().isScalar()) {
        continue;
      }
      ItemNotes notes = new ItemNotes(context, lists.get(i));
      LiveNode.Walk walk =
          place > base ? node.membersAfter(Items.name(place - base)) : node.children();
      while (walk.next()) {
        if (failures.size() >= limit || bytes >= BATCH_BYTES) {
          return new QueueCommands.FailurePage(failures, place);
        }
        Value failure = describe(walk.data().value(), ItemRecord.decode(notes.on(walk.index())));
        failures.add(context.hold(failure));
        bytes += Packed.size(failure);
        place = base + walk.index();
      }
    }
    return new QueueCommands.FailurePage(failures, 0);
  }

  /** An item that somebody else has put among the failures has no record. */
  private static Value describe(Value item, @Nullable ItemRecord record) {
    Map<String, Value> fields = new HashMap<>();
    fields.put("item", Marks.plain(item));
    for (String name : List.of("exit", "attempts", "time")) {
      fields.put(name, Value.NULL);
    }
    if (record != null) {
      fields.put("run", Value.of(record.runId()));
      fields.put("attempts", Value.of(record.attempts()));
      fields.put("time", Value.of(Timestamps.format(record.timeMillis())));
      fields.put("state", Value.of(record.ending().label()));
      if (record.exitStatus() != null) {
        fields.put("exit", record.exitStatus());
      }
      if (record.output() != null) {
        fields.put("output", record.output());
      }
    }
    return Value.object(fields);
  }

  /** Moves up to so many items to the back of the queue, and returns how many it has moved. */
  long retry(long limit) {
    context.access().checkWrite(queue);
    long moved = 0;
    long bytes = 0;
    for (Key list : lists) {
      for (LiveNode node;
          moved < limit
              && bytes < BATCH_BYTES
              && (node = listOrItem(list)) != null
              && !node.isEmpty(); ) {
        bytes += Packed.size(retryFirst(list, node));
        moved++;
      }
    }
    return moved;
  }

  private Value retryFirst(Key list, LiveNode node) {
    Lifetime rest = restOfLife(node);
    boolean isLast = node.type().isScalar() || node.size() == 1;
    ItemRecord record = null;
    Value item;
    if (node.type().isScalar()) {
      item = node.value();
    } else {
      LiveNode.Walk first = node.children();
      first.next();
      record = ItemRecord.decode(new ItemNotes(context, list).on(first.index()));
      item = requireNonNull(context.edit().take(list, Editor.End.FRONT));
    }
    if (isLast) {
      context.edit().delete(list);
    }
    context.edit().push(queue, Editor.End.BACK, Value.list(item), rest);
    if (!context.exists(queue)) {
      throw Limits.exceeded(
          "the list " + queue, "what its parent's capacity has room for; raise the capacity");
    } else if (record != null) {
      new ItemNotes(context, queue).add(Editor.End.BACK, ItemRecord.of(record.runId(), 0).encode());
    }
    return item;
  }

  /** Returns the lifetime for a queue that is made anew, so that its items live no longer. */
  private @Nullable Lifetime restOfLife(LiveNode failures) {
    if (failures.lifetime().kind() == Lifetime.Kind.STICKY) {
      return null;
    }
    long millis = failures.expiresMillis() - context.nowMillis();
    return new Lifetime(Lifetime.Kind.TTL, Math.min(millis, Limits.DURATION_MILLIS));
  }

  private @Nullable LiveNode listOrItem(Key list) {
    LiveNode node = context.inspect(list);
    if (node != null && node.type() == Value.Type.OBJECT) {
      throw Editor.wrongType("find failed items in", list, node.type(), "delete it first");
    }
    return node;
  }
}
