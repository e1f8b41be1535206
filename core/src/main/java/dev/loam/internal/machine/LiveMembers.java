package dev.loam.internal.machine;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

import dev.loam.Key;
import dev.loam.Value;
import dev.loam.internal.storage.tree.Branch;
import dev.loam.internal.storage.tree.DueIndex;
import dev.loam.internal.storage.tree.FieldReader;
import dev.loam.internal.storage.tree.Holes;
import dev.loam.internal.storage.tree.Index;
import dev.loam.internal.storage.tree.Items;
import dev.loam.internal.storage.tree.Member;
import dev.loam.internal.storage.tree.Node;
import dev.loam.internal.storage.tree.Prefetch;
import dev.loam.internal.storage.tree.RangeWalk;
import dev.loam.internal.value.fields.Field;
import dev.loam.internal.value.json.Data;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The unexpired members of an object, or the items of a list, as a find looks at them: one at a
 * time, exactly, and without renewing any. Like a {@link LiveNode} it is valid until the next edit.
 */
public final class LiveMembers extends FieldReader {
  /** What passing one record counts as, in the budget of a read that must be brief. */
  private static final int STEP_BYTES = 32;

  private static final long UNKNOWN = -1;

  private final Context context;
  private final LiveNode collection;
  private final Branch branch;

  /** In a list: the walk that has led to the item, and the item's position once it is known. */
  private @Nullable RangeWalk lastWalk;

  private long position = UNKNOWN;

  private LiveMembers(Context context, LiveNode collection) {
    super(context.draft, (Branch) collection.node());
    this.context = context;
    this.collection = collection;
    this.branch = (Branch) collection.node();
  }

  /**
   * Returns the members at a key, or null if it is missing. In a transaction the caller must say
   * what its result depends on, for which {@link Context#dependOnAnswer} serves.
   */
  public static @Nullable LiveMembers at(Context context, Key key) {
    LiveNode node = context.find(key);
    if (node != null && node.type().isScalar()) {
      context.inspect(key);
      throw Editor.wrongType(
          "find in", key, node.type(), "only an object or a list has something to select from");
    }
    return node == null ? null : new LiveMembers(context, node);
  }

  public LiveNode collection() {
    return collection;
  }

  public boolean isList() {
    return branch.type == Value.Type.LIST;
  }

  @Override
  protected boolean shows(Node stored) {
    return collection.visibleMember(stored) != null;
  }

  @Override
  protected long collectionExpiresMillis() {
    return collection.expiresMillis();
  }

  @Override
  public byte[] name() {
    if (!isList()) {
      return storedName();
    } else if (position == UNKNOWN) {
      position = Holes.positionOf(context.draft, branch, Items.index(member()));
    }
    return Long.toString(position).getBytes(US_ASCII);
  }

  /**
   * Returns the stored name of the item at a position, which counts from the end if it is negative.
   * Beyond either end it is a name that sorts there.
   */
  public byte[] nameOfItem(long given) {
    long place = given < 0 ? given + branch.size : given;
    if (place < 0 || place >= branch.size) {
      return Items.name(place < 0 ? branch.head - 1 : branch.tail);
    }
    return Items.name(Holes.indexAt(context.draft, branch, place));
  }

  /** Returns false for a store of format 1, whose files can only be read forwards. */
  public boolean canWalkBackward() {
    return context.draft.canWalkBackward();
  }

  /** Starts a walk over the stored names from one up to another. See {@link #next}. */
  public RangeWalk walk(byte[] from, byte[] to, boolean isBackward) {
    return context.draft.range(branch, from, to, isBackward);
  }

  /** Turns to the next unexpired member of a walk, and returns whether there is one. */
  @SuppressWarnings("ReferenceEquality") // Only the very same walk comes from the item before.
  public boolean next(RangeWalk walk) {
    while (walk.next()) {
      context.spend(STEP_BYTES);
      if (isList()) {
        position = position == UNKNOWN || walk != lastWalk ? UNKNOWN : position + walk.direction();
        lastWalk = walk;
      }
      if (turnTo(walk)) {
        return true;
      }
    }
    return false;
  }

  public List<Index> indexes() {
    return branch.indexes();
  }

  /** Starts a walk over an index's entries from one name up to another. See {@link #nextEntry}. */
  public RangeWalk walk(Index index, byte[] from, byte[] to, boolean isBackward) {
    return index.walk(context.draft, from, to, isBackward);
  }

  /** Moves a walk to the next entry, and returns whether there is one. */
  public boolean nextEntry(RangeWalk walk) {
    context.spend(STEP_BYTES);
    return walk.next();
  }

  /** Returns whether any member, or anything inside one, has a deadline of its own. */
  public boolean hasDeadlines() {
    return collection.hasDeadlinesBeneath();
  }

  /** Returns whether a member that is still there has lost a part, which is yet to be swept. */
  public boolean hasExpiredInsideMembers() {
    if (!hasDeadlines() || branch.dueMillis > context.nowMillis()) {
      return false;
    }
    for (DueIndex due = context.draft.dueIndex(branch); due.advance() <= context.nowMillis(); ) {
      if (lookUp(due.memberName()) && node().hasExpiredBeneath()) {
        return true;
      }
    }
    return false;
  }

  /** Prefetches the members with the first so many of some stored names. It changes nothing. */
  public void prefetch(byte[][] storedNames, int count) {
    Prefetch.members(context.draft, branch.number, storedNames, count);
  }

  /** Turns to the member with a stored name, and returns whether there is one. */
  public boolean lookUp(byte[] storedName) {
    context.spend(STEP_BYTES);
    position = UNKNOWN;
    lastWalk = null;
    return turnTo(context.draft.find(branch, storedName));
  }

  /** Returns the member of an object. */
  public LiveNode node() {
    return requireNonNull(collection.visibleMember((Node) member()));
  }

  /** Returns the member's value. */
  public Data data() {
    Member current = member();
    if (current instanceof Node) {
      return node();
    }
    context.spend(current.length());
    return Data.of(context.load(current));
  }

  /** Returns the value of one of the member's fields, or null if it lacks that. */
  public @Nullable Data data(Field field) {
    Member current = member();
    if (!read(field)) {
      return null;
    }
    Node node = fieldNode();
    if (node != null) {
      return collection.visibleMember(node);
    }
    context.spend(current.length());
    return Data.of(fieldValue());
  }
}
