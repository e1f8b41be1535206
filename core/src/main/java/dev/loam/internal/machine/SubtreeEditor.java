package dev.loam.internal.machine;

import static java.util.Objects.requireNonNull;

import dev.loam.IfExists;
import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.storage.tree.Change;
import dev.loam.internal.storage.tree.Deadline;
import dev.loam.internal.storage.tree.Heights;
import dev.loam.internal.storage.tree.Items;
import dev.loam.internal.storage.tree.Node;
import dev.loam.internal.value.Limits;
import dev.loam.internal.value.json.Data;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The edits that work on a whole subtree without loading it: move, copy and trim. Each makes
 * several changes, so its command needs a savepoint.
 */
public final class SubtreeEditor {
  /** A trim that drops at most so many items always takes them one by one. */
  private static final int FEW_ITEMS = 64;

  /** Nor does one that keeps the greater part, as long as one commit has room for them. */
  private static final long MOST_SHIFTED_WEIGHT = 8 << 20;

  /** What becomes of the source. The order is encoded. */
  public enum Mode {
    MOVE,
    COPY
  }

  private final Context context;
  private final Editor editor;

  public SubtreeEditor(Context context) {
    this.context = context;
    this.editor = context.edit();
  }

  /** Moves or copies a node to a key, which must be free unless it is to be replaced. */
  public void place(Mode mode, Key from, Key to, IfExists ifExists) {
    String verb = mode == Mode.MOVE ? "move" : "copy";
    context.access().checkWrite(to);
    if (mode == Mode.MOVE) {
      context.access().checkWrite(from);
    }
    LiveNode source = context.settled(from);
    boolean isTaken = context.exists(to);
    if (source == null) {
      throw new LoamException(
          LoamException.Kind.MISSING, "cannot " + verb + " " + from + ": it is missing");
    } else if (to.isRoot()) {
      throw LoamException.invalid("cannot " + verb + " " + from + " onto the root; give a key");
    } else if (ItemPath.canonical(context, to).startsWith(ItemPath.canonical(context, from))) {
      throw LoamException.invalid(
          "cannot " + verb + " " + from + " into itself; give a target outside it");
    } else if (isTaken && ifExists == IfExists.REFUSE) {
      throw new LoamException(
          LoamException.Kind.WRONG_TYPE,
          "cannot "
              + verb
              + " "
              + from
              + " to "
              + to
              + ": that exists; delete it first, or ask to replace it (-r before the path)");
    }
    if (context.enteredList(from) != null || context.enteredList(to) != null) {
      placeValue(mode, from, to, source);
    } else {
      placeNode(mode, from, to);
    }
  }

  private void placeNode(Mode mode, Key from, Key to) {
    int firstNewLevel = editor.preparePath(to);
    LiveNode source = requireNonNull(context.find(from));
    if (to.size() + Heights.of(source.node()) > Limits.DEPTH) {
      Limits.checkDepth(to.size() + height(source));
    }
    Change.Kind kind = mode == Mode.MOVE ? Change.Kind.MOVE_IN : Change.Kind.COPY;
    Value quoted = source.weight() <= Change.QUOTED_WEIGHT ? source.value() : null;
    Change arrival = Change.ofArrival(kind, to, from, quoted, deadlineAt(from, to));
    CarriedNotes notes =
        mode == Mode.MOVE
            ? CarriedNotes.ofMove(context, from, to)
            : CarriedNotes.ofCopy(context, from, to);
    if (mode == Mode.MOVE) {
      editor.emit(Change.ofDeparture(from, to));
    } else {
      context.countCopy(source.weight());
    }
    editor.emit(arrival);
    notes.restore();
    PolicyEnforcer.afterArrival(context, to, firstNewLevel);
    if (context.observer != null) {
      // The source has been read, so what is later found at the target depends on nothing else.
      context.observer.replaced(to);
    }
  }

  /** An item is no node that could be linked elsewhere, so its value is stored anew. */
  private void placeValue(Mode mode, Key from, Key to, LiveNode source) {
    Key list = context.enteredList(to);
    if (list != null
        && (source.hasDeadlinesBeneath()
            || source.expiresMillis() < requireNonNull(context.find(list)).expiresMillis())) {
      throw new ItemEditor(context, list).noLifetime(to);
    }
    Deadline deadline = list == null ? deadlineAt(from, to) : null;
    boolean replacesSource =
        ItemPath.canonical(context, from).startsWith(ItemPath.canonical(context, to));
    editor.put(to, source.value(), null);
    if (deadline != null && context.find(to) != null) {
      editor.emit(Change.ofDeadline(Change.Kind.SET_DEADLINE, to, deadline));
      PolicyEnforcer.keepWithinCapacity(context, to);
    }
    if (mode == Mode.MOVE && !replacesSource) {
      editor.delete(from);
    }
  }

  private static int height(Data data) {
    int height = 0;
    for (Data.Children children = data.children(); children.next(); ) {
      height = Math.max(height, 1 + height(children.data()));
    }
    return height;
  }

  /**
   * Returns the earliest of a node's deadline and those of the ancestors that it leaves behind. If
   * any of them is fixed, so is the result, since reads could otherwise put it off beyond that one.
   */
  private @Nullable Deadline deadlineAt(Key from, Key to) {
    Deadline earliest = null;
    boolean isFixed = false;
    @Nullable Node[] trail = context.trail(from);
    for (int level = 1; level < trail.length; level++) {
      Deadline deadline = requireNonNull(trail[level]).deadline;
      if (deadline != null && (level >= to.size() || !to.startsWith(from.prefix(level)))) {
        isFixed |= !deadline.isIdle();
        if (earliest == null || deadline.deadlineMillis() < earliest.deadlineMillis()) {
          earliest = deadline;
        }
      }
    }
    return earliest != null && earliest.isIdle() && isFixed
        ? new Deadline(Deadline.Kind.TTL, earliest.spanMillis(), earliest.deadlineMillis())
        : earliest;
  }

  /** Keeps only the last items of a list, and returns how many it has dropped. */
  public long trim(Key key, long kept) {
    context.access().checkWrite(key);
    LiveNode list = context.inspect(key);
    if (list != null && list.type() != Value.Type.LIST) {
      throw Editor.wrongType("trim", key, list.type(), "only a list has items");
    } else if (list == null || list.size() <= kept) {
      return 0;
    }
    long size = list.size();
    long dropped = size - kept;
    if (context.enteredList(key) != null) {
      List<Value> items = list.value().asList();
      editor.update(key, Value.list(items.subList((int) dropped, items.size())), null);
    } else if (isShifted(list, dropped)) {
      for (long i = 0; i < dropped; i++) {
        editor.take(key, Editor.End.FRONT);
      }
    } else {
      CarriedNotes notes = CarriedNotes.ofTrim(context, key, dropped);
      keepLast(key, list, kept);
      notes.restore();
    }
    return dropped;
  }

  private static boolean isShifted(LiveNode list, long dropped) {
    return (dropped <= FEW_ITEMS || dropped <= list.size() / 2)
        && weigh(list, 0, dropped, MOST_SHIFTED_WEIGHT) <= MOST_SHIFTED_WEIGHT;
  }

  /** Replaces a list by a copy of its end, which takes no look at the items that go. */
  private void keepLast(Key key, LiveNode list, long kept) {
    long first = list.size() - kept;
    long weight = weigh(list, first, kept, Long.MAX_VALUE);
    List<Value> items = new ArrayList<>();
    for (LiveNode.Walk walk = list.itemsFrom(first);
        weight <= Change.QUOTED_WEIGHT && walk.next(); ) {
      items.add(walk.data().value());
    }
    if (weight <= Change.QUOTED_WEIGHT) {
      editor.update(key, Value.list(items), null);
      return;
    }
    context.countCopy(weight);
    Deadline deadline = editor.visited(list.deadline());
    editor.emit(
        Change.ofArrival(Change.Kind.COPY, key, key, null, deadline).at(first, list.size()));
  }

  /** Returns the weight of some items, and stops early once that is past a limit. */
  private static long weigh(LiveNode list, long first, long count, long limit) {
    long weight = 0;
    LiveNode.Walk walk = list.itemsFrom(first);
    for (long i = 0; i < count && weight <= limit && walk.next(); i++) {
      weight += Items.weight(walk.itemBytes());
    }
    return weight;
  }
}
