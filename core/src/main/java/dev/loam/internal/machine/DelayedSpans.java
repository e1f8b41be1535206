package dev.loam.internal.machine;

import static java.util.Objects.requireNonNull;

import dev.loam.Key;
import dev.loam.Value;
import dev.loam.internal.storage.tree.Branch;
import dev.loam.internal.storage.tree.Change;
import dev.loam.internal.storage.tree.Items;
import dev.loam.internal.value.Packed;
import org.jspecify.annotations.Nullable;

/**
 * The stretches of a list's indexes in which no item is plain, so that a search for the first plain
 * item leaps over any number of {@link DelayedItems} and of the holes between them. They are stored
 * as a list, in order, and every delayed item lies in one of them.
 */
final class DelayedSpans {
  /** The indexes from one up to, but not including, another. */
  private record Span(long from, long to) {}

  private final Context context;
  private final Key list;
  private final Key spans;

  DelayedSpans(Context context, Key list, Key spans) {
    this.context = context;
    this.list = list;
    this.spans = spans;
  }

  /** Adds the indexes of the list's last items. */
  void add(long from, long to) {
    Span last = peek(Editor.End.BACK);
    boolean joinsLast = last != null && last.to == from;
    if (joinsLast) {
      drop(Editor.End.BACK);
    }
    push(Editor.End.BACK, new Span(joinsLast ? requireNonNull(last).from : from, to));
  }

  /** Gives up the indexes from the list's end on, which new items are about to take. */
  void endAt(long tail) {
    for (Span last; (last = peek(Editor.End.BACK)) != null && last.to > tail; ) {
      drop(Editor.End.BACK);
      if (last.from < tail) {
        push(Editor.End.BACK, new Span(last.from, tail));
      }
    }
  }

  /** Gives up the indexes before the list's start, which new items are about to take. */
  void startAt(long head) {
    for (Span first; (first = peek(Editor.End.FRONT)) != null && first.from < head; ) {
      drop(Editor.End.FRONT);
      if (first.to > head) {
        push(Editor.End.FRONT, new Span(head, first.to));
      }
    }
  }

  /**
   * Returns the index of the first plain item, of which there must be one. All that it has passed
   * on the way becomes one span, so that no search passes it again.
   */
  long findPlain() {
    long head = ItemNotes.branchOf(context, list).head;
    long index = head;
    for (Span first; (first = peek(Editor.End.FRONT)) != null && first.from <= index; ) {
      drop(Editor.End.FRONT);
      index = first.to > index ? firstItemFrom(first.to) : index;
    }
    if (index > head) {
      push(Editor.End.FRONT, new Span(head, index));
    }
    return index;
  }

  private long firstItemFrom(long index) {
    LiveNode.Walk walk = requireNonNull(context.find(list)).membersAfter(Items.name(index - 1));
    walk.next();
    return walk.index();
  }

  private @Nullable Span peek(Editor.End end) {
    LiveNode node = context.find(spans);
    if (node == null || node.isEmpty()) {
      return null;
    }
    Branch stored = (Branch) node.node();
    byte[] name = Items.name(indexAt(stored, end));
    Value[] ends = Packed.children(Items.value(requireNonNull(context.draft.find(stored, name))));
    return new Span(ends[0].asLong(), ends[1].asLong());
  }

  private void drop(Editor.End end) {
    long index = indexAt(ItemNotes.branchOf(context, spans), end);
    emit(new Change(Change.Kind.REMOVE, spans, Value.NULL, index, null));
  }

  private void push(Editor.End end, Span span) {
    Value items = Value.list(Value.list(Value.of(span.from), Value.of(span.to)));
    Change.Kind addition = end == Editor.End.BACK ? Change.Kind.APPEND : Change.Kind.PREPEND;
    emit(Change.of(context.find(spans) == null ? Change.Kind.PUT : addition, spans, items));
  }

  private void emit(Change change) {
    context.edit().mayBeLong();
    context.edit().emit(change);
  }

  private static long indexAt(Branch stored, Editor.End end) {
    return end == Editor.End.FRONT ? stored.head : stored.tail - 1;
  }
}
