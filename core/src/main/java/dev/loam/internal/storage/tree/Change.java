package dev.loam.internal.storage.tree;

import dev.loam.Key;
import dev.loam.Value;
import dev.loam.internal.storage.history.HistoryEdit;
import dev.loam.internal.value.Packed;
import dev.loam.internal.value.codec.Decoder;
import dev.loam.internal.value.codec.Encoder;
import org.jspecify.annotations.Nullable;

/**
 * One step of a commit, with every decision already made. The log holds these, replay applies them
 * and watchers are shown them.
 *
 * @param value the value put, moved or copied, the items added, the item set or taken, or the
 *     message; else JSON's null
 * @param index for a change to a list, the item's index. For the removal of a node, how many
 *     ancestors went with it because it was their last member. For a jump, its distance. For a put,
 *     0 or {@link #OVER_HOUSEKEEPING}. For an arrival, 1 if the value is left out. For a
 *     restoration, one more than its revision.
 * @param deadline the node's deadline after a put or a change of lifetime
 * @param other the other end of a move or a copy
 * @param place where a user's list was changed; null for a change that Loam 0.1.0 made
 */
public record Change(
    Kind kind,
    Key key,
    Value value,
    long index,
    @Nullable Deadline deadline,
    @Nullable Key other,
    @Nullable Place place) {
  /**
   * Up to this weight a change holds its value, so that the log has it for watchers and salvage.
   */
  public static final long QUOTED_WEIGHT = 64 << 10;

  /** The index of a put which replaces no deadlines beneath its key but those of housekeeping. */
  public static final long OVER_HOUSEKEEPING = 1;

  private static final Kind[] KINDS = Kind.values();
  private static final int SYSTEM = 1;
  private static final int HAS_DEADLINE = 2;
  private static final int HAS_INDEX = 4;

  private static final int HAS_OTHER = 16;
  private static final int HAS_PLACE = 32;

  /**
   * A place in a list as users count it, without holes.
   *
   * @param position that of the first item that the change adds, or of the item that it names
   * @param listSize the number of items before the change
   */
  public record Place(long position, long listSize) {}

  /** The order is part of the stored format. */
  public enum Kind {
    PUT,
    DELETE,
    EXPIRE,
    EVICT,
    APPEND,
    PREPEND,
    /** Takes the item at the index, which is the first. */
    SHIFT,
    /** Takes the item at the index, which is the last. */
    POP,
    /** Takes the item at the index. */
    REMOVE,
    LIFETIME,
    /** Tells a topic's listeners, and leaves the tree as it is. */
    PUBLISH,
    /** Sets a deadline without counting as a write: a renewal, or a policy's part in a put. */
    SET_DEADLINE,
    /** Files a node in its parent's due index as late as is right. */
    REFILE,
    /** Raises the revision by the index. It is the first change of its commit. */
    JUMP,
    /** Stands for a change that the history cannot tell, because it has expired. No log has it. */
    REDACTED,
    /** Replaces the item at the index. */
    SET_ITEM,
    /** Takes the item at the index, which a user has named by its position. */
    DELETE_ITEM,
    /**
     * Unlinks a node, with all beneath it, for the {@link #MOVE_IN} that follows in its commit. The
     * ancestors that it shares with the other end stay, even if it was their last member.
     */
    MOVE_OUT,
    /** Links the node that was last moved out, in place of any that is there. */
    MOVE_IN,
    /**
     * Puts a copy of the node at the other end; with a place, only of a list's items from there.
     */
    COPY,
    /**
     * Gives a branch just the indexes that the value lists, and writes about index more entries in
     * those that are not ready.
     */
    INDEX,
    /** Puts the key's own node as it was at an earlier revision. */
    RESTORE,
    /** Takes something out of the {@link Trash}. It takes no revision. */
    DISCARD,
    /** Makes the {@link HistoryEdit} that its value holds. It takes no revision. */
    EDIT_HISTORY;

    @SuppressWarnings("EnumOrdinal") // The order is the format.
    int code() {
      return ordinal();
    }

    static Kind withCode(int code) {
      return KINDS[code];
    }

    /** Returns whether the change takes a revision and is shown to watchers. */
    public boolean counts() {
      return this != SET_DEADLINE
          && this != REFILE
          && this != DISCARD
          && this != EDIT_HISTORY
          && this != INDEX;
    }

    /** Returns whether the change removes a node with all beneath it. */
    public boolean isRemoval() {
      return this == DELETE || this == MOVE_OUT || this == DISCARD || isEnding();
    }

    /** Returns whether the change brings a node from another key, or from the past. */
    public boolean isArrival() {
      return this == MOVE_IN || this == COPY || this == RESTORE;
    }

    /** Returns whether the change puts a new node in place of whatever its key holds. */
    public boolean replaces() {
      return this == PUT || isArrival();
    }

    /** Returns whether the change adds, replaces or takes items of the list at its key. */
    public boolean changesItems() {
      return this == APPEND
          || this == PREPEND
          || this == SHIFT
          || this == POP
          || this == REMOVE
          || this == SET_ITEM
          || this == DELETE_ITEM;
    }

    /** Returns whether the change comes from the end of a lifetime and not from a user. */
    public boolean isEnding() {
      return this == EXPIRE || this == EVICT;
    }
  }

  public Change(Kind kind, Key key, Value value, long index, @Nullable Deadline deadline) {
    this(kind, key, value, index, deadline, null, null);
  }

  public static Change of(Kind kind, Key key) {
    return new Change(kind, key, Value.NULL, 0, null);
  }

  public static Change of(Kind kind, Key key, Value value) {
    return new Change(kind, key, value, 0, null);
  }

  public static Change ofDeadline(Kind kind, Key key, @Nullable Deadline deadline) {
    return new Change(kind, key, Value.NULL, 0, deadline);
  }

  /** Returns the first half of a move. */
  public static Change ofDeparture(Key from, Key to) {
    return new Change(Kind.MOVE_OUT, from, Value.NULL, 0, null, to, null);
  }

  /** Returns a copy, or the second half of a move. Only watchers need the value. */
  public static Change ofArrival(
      Kind kind, Key to, Key from, @Nullable Value value, @Nullable Deadline deadline) {
    return new Change(
        kind, to, value == null ? Value.NULL : value, value == null ? 1 : 0, deadline, from, null);
  }

  public static Change ofRestoration(Key key, long revision, @Nullable Deadline deadline) {
    return new Change(Kind.RESTORE, key, Value.NULL, revision + 1, deadline);
  }

  public static Change of(HistoryEdit edit) {
    Encoder out = new Encoder();
    edit.encode(out);
    Value encoded = Packed.scalar(Value.Type.BYTES, out.toByteArray());
    return of(Kind.EDIT_HISTORY, Packed.systemRoot(), encoded);
  }

  HistoryEdit historyEdit() {
    return HistoryEdit.decode(Decoder.trusted(Packed.bytes(value), 0, Packed.bytes(value).length));
  }

  /** Returns this change with its {@link Place}. */
  public Change at(long position, long listSize) {
    return new Change(kind, key, value, index, deadline, other, new Place(position, listSize));
  }

  /** Returns whether it is an arrival that is too large for the log to quote. */
  public boolean omitsValue() {
    return kind.isArrival() && index != 0;
  }

  public boolean replacesOnlyHousekeeping() {
    return kind == Kind.PUT && index == OVER_HOUSEKEEPING;
  }

  /** Returns this change with what applying it has shown, which matters only to a few kinds. */
  Change withOutcome(int emptiedAncestors) {
    long newIndex = kind.isRemoval() ? emptiedAncestors : index;
    return newIndex == index
        ? this
        : new Change(kind, key, value, newIndex, deadline, other, place);
  }

  /**
   * Writes {@code kind:1 | flags:1 | key | value | index:number? | deadline? | other? | place?}.
   */
  public void encode(Encoder out) {
    int flags =
        (Packed.isSystem(key) ? SYSTEM : 0)
            | (deadline != null ? HAS_DEADLINE : 0)
            | (index != 0 ? HAS_INDEX : 0)
            | (other != null ? HAS_OTHER : 0)
            | (place != null ? HAS_PLACE : 0);
    out.choice(kind).u8(flags).key(key).value(value);
    if (index != 0) {
      out.number(index);
    }
    if (deadline != null) {
      deadline.encode(out);
    }
    if (other != null) {
      out.key(other);
    }
    if (place != null) {
      out.number(place.position).number(place.listSize);
    }
  }

  public static Change decode(Decoder in) {
    Kind kind = in.choice(KINDS);
    int flags = in.u8();
    Key key = decodeKey(in, flags);
    Value value = in.value();
    long index = (flags & HAS_INDEX) != 0 ? in.number() : 0;
    Deadline deadline = (flags & HAS_DEADLINE) != 0 ? Deadline.decode(in) : null;
    Key other = (flags & HAS_OTHER) != 0 ? decodeKey(in, flags) : null;
    Place place = (flags & HAS_PLACE) != 0 ? new Place(in.number(), in.number()) : null;
    return new Change(kind, key, value, index, deadline, other, place);
  }

  /** Both keys of a change lie in the same space. */
  private static Key decodeKey(Decoder in, int flags) {
    return (flags & SYSTEM) != 0 ? Packed.systemKey(in.names()) : in.key();
  }
}
