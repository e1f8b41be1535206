package dev.loam.internal.machine;

import static dev.loam.internal.machine.ItemNotes.nameOf;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

import dev.loam.Key;
import dev.loam.internal.storage.tree.Branch;
import dev.loam.internal.storage.tree.Change;
import dev.loam.internal.value.Packed;
import dev.loam.internal.value.codec.Decoder;
import dev.loam.internal.value.codec.Encoder;
import org.jspecify.annotations.Nullable;

/**
 * The items of a list that may not be claimed before some time. They stay in the list, so all that
 * deletes, expires, copies or shows a list needs to know nothing of them. This index, which is one
 * of the list's {@link Dependents}, finds the next item to claim without passing those that wait.
 *
 * <p>An item counts as delayed here until it leaves the list, also when its time has come. The
 * others are called plain. The records are:
 *
 * <pre>
 * at/INDEX        when the item is due, and whether it pauses after a failure
 * due/TIME+INDEX  the same items in the order of their times
 * first           the first name in due, since a walk from the start would pass every tombstone
 * paused          how many of the items pause after a failure
 * spans           the {@link DelayedSpans}
 * </pre>
 */
public final class DelayedItems {
  private static final int NUMBER_DIGITS = 16;

  /** Why an item waits. The order is stored. */
  public enum Cause {
    /** It was added with a delay. */
    DELAY,
    /** It has failed, and pauses before its next attempt. */
    PAUSE
  }

  record Delay(long dueMillis, Cause cause) {}

  private final Context context;
  private final Key list;
  private final Key table;

  public DelayedItems(Context context, Key list) {
    context.access().checkRead(list);
    this.context = context;
    this.list = list;
    this.table = ItemNotes.recordKey(list).child("delays");
  }

  /** Delays the last so many items, which have just been appended. */
  public void delayLast(int count, long dueMillis, Cause cause) {
    if (count == 0 || !ItemNotes.canBeKept(context, list)) {
      return;
    }
    long end = ItemNotes.branchOf(context, list).tail;
    delay(end - count, end, new Delay(dueMillis, cause));
  }

  /** Delays the items from one index up to another, after which no item is delayed yet. */
  void delay(long from, long to, Delay delay) {
    // System records are usually too few to count, but here each item has two, with the list's key.
    context.edit().countLogged((to - from) * 2 * (Packed.nameBytes(table) + 4 * NUMBER_DIGITS));
    String first = dueName(delay.dueMillis, from);
    if (isEmpty() || first.compareTo(firstName()) < 0) {
      write(table.child("first"), new Encoder().text(first));
    }
    for (long index = from; index < to; index++) {
      write(markKey(index), new Encoder().number(delay.dueMillis).choice(delay.cause));
      write(table.child("due").child(dueName(delay.dueMillis, index)), new Encoder(0));
    }
    if (delay.cause == Cause.PAUSE) {
      write(table.child("paused"), new Encoder().number(paused() + to - from));
    }
    spans().add(from, to);
  }

  @Nullable Delay of(long index) {
    Decoder mark = ItemNotes.read(context, markKey(index));
    return mark == null ? null : new Delay(mark.number(), mark.choice(Cause.values()));
  }

  /** Returns whether a list that is not empty has an item that can be claimed now. */
  public boolean hasReady() {
    return isEmpty() || hasPlain() || firstDueMillis() <= context.nowMillis();
  }

  /**
   * Returns the index of the item to claim, which the caller must then remove: the first plain one
   * or the one that has been due longest, whichever stands first. There must be one that {@link
   * #hasReady is ready}.
   */
  public long nextReady() {
    if (isEmpty()) {
      return ItemNotes.branchOf(context, list).head;
    }
    long plain = hasPlain() ? spans().findPlain() : Long.MAX_VALUE;
    String first = firstName();
    return timeIn(first) <= context.nowMillis() ? Math.min(plain, indexIn(first)) : plain;
  }

  /** Returns the earliest time of a delayed item, of which there must be one. */
  public long firstDueMillis() {
    return timeIn(firstName());
  }

  /** Returns how many of the items have come back after a failure, with a pause. */
  public long paused() {
    Decoder count = ItemNotes.read(context, table.child("paused"));
    return count == null ? 0 : count.number();
  }

  /** Returns how many items cannot be claimed yet. It passes the delayed ones that can. */
  public long countWaiting() {
    if (isEmpty()) {
      return 0;
    }
    String first = firstName();
    long waiting = size();
    if (timeIn(first) <= context.nowMillis()) {
      waiting--;
      LiveNode.Walk walk = dueAfter(first);
      while (walk.next() && timeIn(new String(walk.name(), US_ASCII)) <= context.nowMillis()) {
        waiting--;
      }
    }
    return waiting;
  }

  /** Makes sure that the items which a change is about to add count as plain. */
  void prepareToAdd(Change change) {
    if (isEmpty()) {
      return;
    }
    Branch items = ItemNotes.branchOf(context, list);
    if (change.kind() == Change.Kind.APPEND) {
      spans().endAt(items.tail);
    } else {
      spans().startAt(items.head);
    }
  }

  /** Forgets the item at an index, which is about to leave the list. */
  void forget(long index) {
    Delay delay = of(index);
    if (delay == null) {
      return;
    } else if (size() == 1) {
      ItemNotes.remove(context, table);
      return;
    }
    String name = dueName(delay.dueMillis, index);
    if (delay.cause == Cause.PAUSE) {
      write(table.child("paused"), new Encoder().number(paused() - 1));
    }
    if (name.equals(firstName())) {
      LiveNode.Walk later = dueAfter(name);
      later.next();
      write(table.child("first"), new Encoder().text(new String(later.name(), US_ASCII)));
    }
    ItemNotes.remove(context, markKey(index));
    ItemNotes.remove(context, table.child("due").child(name));
  }

  public boolean isEmpty() {
    return context.find(table) == null;
  }

  private long size() {
    return requireNonNull(context.find(table.child("at"))).size();
  }

  private boolean hasPlain() {
    return ItemNotes.branchOf(context, list).size > size();
  }

  private DelayedSpans spans() {
    return new DelayedSpans(context, list, table.child("spans"));
  }

  private LiveNode.Walk dueAfter(String name) {
    return requireNonNull(context.find(table.child("due"))).membersAfter(name.getBytes(US_ASCII));
  }

  private String firstName() {
    return requireNonNull(ItemNotes.read(context, table.child("first"))).text();
  }

  private Key markKey(long index) {
    return table.child("at").child(nameOf(index));
  }

  private void write(Key record, Encoder content) {
    ItemNotes.write(context, record, content);
  }

  private static String dueName(long dueMillis, long index) {
    return nameOf(dueMillis) + nameOf(index);
  }

  private static long timeIn(String dueName) {
    return Long.parseLong(dueName, 0, NUMBER_DIGITS, 16);
  }

  private static long indexIn(String dueName) {
    return Long.parseLong(dueName, NUMBER_DIGITS, 2 * NUMBER_DIGITS, 16);
  }
}
