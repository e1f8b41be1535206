package dev.loam.internal.machine;

import static java.util.Objects.requireNonNull;

import dev.loam.Key;
import dev.loam.Value;
import dev.loam.internal.storage.tree.Branch;
import dev.loam.internal.storage.tree.Change;
import dev.loam.internal.value.Packed;
import dev.loam.internal.value.codec.Decoder;
import dev.loam.internal.value.codec.Encoder;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/**
 * What Loam remembers about single items of a list, such as why one has failed. An item has no
 * metadata, so its note is one of the list's {@link Dependents}, filed under its index.
 *
 * <p>A note goes when its item leaves the list, by whatever means, and all go when the list is
 * replaced. So a note never describes another item, and no item depends on its note to be found.
 */
public final class ItemNotes {
  private static final String RECORD_NAME = "about items";

  /** All that one item has. */
  record ItemState(@Nullable Value note, DelayedItems.@Nullable Delay delay) {
    boolean isEmpty() {
      return note == null && delay == null;
    }

    /** Counts these among what a command holds, and returns them. */
    ItemState counted(Context context) {
      context.collect(16 + (note == null ? 0 : Packed.size(note)));
      return this;
    }
  }

  private final Context context;
  private final Key list;
  private final Key notes;

  public ItemNotes(Context context, Key list) {
    context.access().checkRead(list);
    this.context = context;
    this.list = list;
    this.notes = recordKey(list).child("notes");
  }

  /** Returns the key beneath which a list's notes and its {@link DelayedItems} lie. */
  static Key recordKey(Key list) {
    return Dependents.recordKey(list, RECORD_NAME);
  }

  /** Returns the key at which such records lie for a moment while their list moves. */
  static Key parkingKey(int number) {
    return SystemKeys.of(RECORD_NAME, Integer.toString(number));
  }

  /** Returns whether a key is that of a note, of a delay, or of something that holds only those. */
  public static boolean owns(Key key) {
    for (int level = 0; Packed.isSystem(key) && level < key.size(); level++) {
      // No user's name can pass for it, since those are mirrored behind a slash.
      if (key.name(level).equals(RECORD_NAME) && (level == 0 || key.name(level - 1).equals("="))) {
        return true;
      }
    }
    return false;
  }

  /** Returns the note on the item at an index that a walk over the list gave, if it has one. */
  public @Nullable Decoder on(long index) {
    return read(context, notes.child(nameOf(index)));
  }

  /** Returns the list at a key, if any of its items has a note or a delay. */
  static @Nullable LiveNode listIfAny(Context context, Key list) {
    return context.find(recordKey(list)) == null ? null : context.find(list);
  }

  ItemState stateOf(long index) {
    LiveNode note = context.find(notes.child(nameOf(index)));
    return new ItemState(
        note == null ? null : note.value(), new DelayedItems(context, list).of(index));
  }

  /** Gives an item what another had. Call it in the order of the indexes. */
  void give(long index, ItemState state) {
    if (state.note != null) {
      context.edit().emit(Change.of(Change.Kind.PUT, notes.child(nameOf(index)), state.note));
    }
    if (state.delay != null) {
      new DelayedItems(context, list).delay(index, index + 1, state.delay);
    }
  }

  /** Makes a note on the item that has just been added at one end. */
  public void add(Editor.End end, Encoder note) {
    if (!canBeKept(context, list)) {
      return;
    }
    Branch items = branchOf(context, list);
    write(
        context, notes.child(nameOf(end == Editor.End.FRONT ? items.head : items.tail - 1)), note);
  }

  /** Keeps the notes and the delays of a list true, just before a change to its items. */
  static void prepareFor(Context context, Change change) {
    Key list = change.key();
    boolean isAddition =
        change.kind() == Change.Kind.APPEND || change.kind() == Change.Kind.PREPEND;
    if (isAddition) {
      new DelayedItems(context, list).prepareToAdd(change);
    } else if (change.kind() != Change.Kind.SET_ITEM) {
      remove(context, new ItemNotes(context, list).notes.child(nameOf(change.index())));
      new DelayedItems(context, list).forget(change.index());
    }
  }

  /** Removes the notes and the delays of a list that is about to be deleted or replaced. */
  static void forgetAll(Context context, Key list) {
    remove(context, recordKey(list));
  }

  /** Refuses a queue that lies inside an item of another list, where items have no indexes. */
  public static void checkQueue(Context context, Key queue) {
    context.access().checkRead(queue);
    Key outer = context.enteredList(queue);
    if (outer != null) {
      throw Editor.wrongType(
          "keep a queue inside",
          outer,
          Value.Type.LIST,
          "give the queue a key beneath objects only");
    }
  }

  /** A capacity may have had no room for a new list, or an ancestor may have become a list. */
  static boolean canBeKept(Context context, Key list) {
    return context.find(list) != null && context.enteredList(list) == null;
  }

  static Branch branchOf(Context context, Key list) {
    return (Branch) requireNonNull(context.draft.node(list));
  }

  /** Returns a name that sorts as the number does, which must not be negative. */
  static String nameOf(long number) {
    return HexFormat.of().toHexDigits(number);
  }

  // These records follow from the list, so a transaction that changes it need not depend on them,
  // and they are reached without telling its observer.

  static @Nullable Decoder read(Context context, Key record) {
    LiveNode node = context.find(record);
    byte[] bytes = node == null ? null : node.bytes();
    return bytes == null ? null : Decoder.trusted(bytes, 0, bytes.length);
  }

  static void write(Context context, Key record, Encoder content) {
    Value bytes = Packed.scalar(Value.Type.BYTES, content.toByteArray());
    context.edit().mayBeLong();
    context.edit().emit(Change.of(Change.Kind.PUT, record, bytes));
  }

  static void remove(Context context, Key record) {
    if (context.find(record) != null) {
      context.edit().mayBeLong();
      context.edit().emit(Change.of(Change.Kind.DELETE, record));
    }
  }
}
