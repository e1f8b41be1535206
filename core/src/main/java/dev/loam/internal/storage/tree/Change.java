package dev.loam.internal.storage.tree;

import dev.loam.Key;
import dev.loam.Value;
import dev.loam.internal.value.Packed;
import dev.loam.internal.value.codec.Decoder;
import dev.loam.internal.value.codec.Encoder;
import org.jspecify.annotations.Nullable;

/**
 * One step of a commit, with every decision already made. The log holds these, replay applies them
 * and watchers are shown them.
 *
 * @param value the value put, the items added, the item taken or the message; else JSON's null
 * @param index for a change to a list, the item's index. For the removal of a node, how many
 *     ancestors went with it because it was their last member. For a jump, its distance.
 * @param deadline the node's deadline after a put or a change of lifetime
 * @param endsLifetime whether it has removed or replaced a user's data that must be erased
 */
public record Change(
    Kind kind,
    Key key,
    Value value,
    long index,
    @Nullable Deadline deadline,
    boolean endsLifetime) {
  private static final Kind[] KINDS = Kind.values();
  private static final int SYSTEM = 1;
  private static final int HAS_DEADLINE = 2;
  private static final int HAS_INDEX = 4;
  private static final int ENDS_LIFETIME = 8;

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
    /** Stands in the history for a change that {@link Redaction} has taken out. */
    REDACTED;

    /** Returns whether the change takes a revision and is shown to watchers. */
    public boolean counts() {
      return this != SET_DEADLINE && this != REFILE;
    }

    /** Returns whether the change removes a node with all beneath it. */
    public boolean isRemoval() {
      return this == DELETE || isEnding();
    }

    /** Returns whether the change comes from the end of a lifetime and not from a user. */
    public boolean isEnding() {
      return this == EXPIRE || this == EVICT;
    }
  }

  public Change(Kind kind, Key key, Value value, long index, @Nullable Deadline deadline) {
    this(kind, key, value, index, deadline, false);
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

  /** Returns this change with what applying it has shown, which matters only to a few kinds. */
  Change withOutcome(int emptiedAncestors, boolean hasEndedLifetime) {
    long newIndex = kind.isRemoval() ? emptiedAncestors : index;
    return newIndex == index && hasEndedLifetime == endsLifetime
        ? this
        : new Change(kind, key, value, newIndex, deadline, hasEndedLifetime);
  }

  /** Writes {@code kind:1 | flags:1 | key | value | index:number? | deadline?}. */
  public void encode(Encoder out) {
    int flags =
        (Packed.isSystem(key) ? SYSTEM : 0)
            | (deadline != null ? HAS_DEADLINE : 0)
            | (index != 0 ? HAS_INDEX : 0)
            | (endsLifetime ? ENDS_LIFETIME : 0);
    out.choice(kind).u8(flags).key(key).value(value);
    if (index != 0) {
      out.number(index);
    }
    if (deadline != null) {
      deadline.encode(out);
    }
  }

  public static Change decode(Decoder in) {
    Kind kind = in.choice(KINDS);
    int flags = in.u8();
    Key key = (flags & SYSTEM) != 0 ? Packed.systemKey(in.names()) : in.key();
    Value value = in.value();
    long index = (flags & HAS_INDEX) != 0 ? in.number() : 0;
    Deadline deadline = (flags & HAS_DEADLINE) != 0 ? Deadline.decode(in) : null;
    return new Change(kind, key, value, index, deadline, (flags & ENDS_LIFETIME) != 0);
  }
}
