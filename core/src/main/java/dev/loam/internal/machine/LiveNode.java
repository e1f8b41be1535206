package dev.loam.internal.machine;

import static java.util.Objects.requireNonNull;

import dev.loam.Key;
import dev.loam.Lifetime;
import dev.loam.Value;
import dev.loam.internal.storage.tree.Branch;
import dev.loam.internal.storage.tree.Deadline;
import dev.loam.internal.storage.tree.DueIndex;
import dev.loam.internal.storage.tree.Holes;
import dev.loam.internal.storage.tree.Items;
import dev.loam.internal.storage.tree.Member;
import dev.loam.internal.storage.tree.Node;
import dev.loam.internal.value.Marks;
import dev.loam.internal.value.Packed;
import dev.loam.internal.value.json.Data;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A node that has not expired at its context's time, with access to the unexpired nodes beneath it.
 * In a command that writes, it and its walks are valid only until the next edit.
 */
public final class LiveNode implements Data {
  private final Context context;
  private final Node node;
  private final long expiresMillis;

  /** The last revision at which a move brought the node, or an ancestor, to its key. */
  private final long arrivedRevision;

  private final @Nullable Fading fading;

  private LiveNode(
      Context context,
      Node node,
      long expiresMillis,
      long arrivedRevision,
      @Nullable Fading fading) {
    this.context = context;
    this.node = node;
    this.expiresMillis = expiresMillis;
    this.arrivedRevision = arrivedRevision;
    this.fading = fading;
  }

  static @Nullable LiveNode ifVisible(
      Context context,
      Node node,
      long expiresMillis,
      long arrivedRevision,
      @Nullable Fading fading) {
    if (expiresMillis <= context.nowMillis()) {
      return null;
    }
    LiveNode live = new LiveNode(context, node, expiresMillis, arrivedRevision, fading);
    // An implicit parent, which was created only to hold its members, disappears with the last of
    // them, whether or not that has been swept.
    return live.isImplicit() && live.isEmpty() ? null : live;
  }

  boolean isImplicit() {
    return node instanceof Branch branch && branch.implicit;
  }

  /** Returns this node as a plain read sees it, given the nodes on the way to it. */
  LiveNode fading(Key key, @Nullable Node[] trail) {
    Fading here = Fading.at(key, trail, context.nowMillis());
    return new LiveNode(context, node, expiresMillis, arrivedRevision, here);
  }

  @Override
  public Value.Type type() {
    return node.type;
  }

  public long version() {
    return node.stamped().version;
  }

  public long revision() {
    return Math.max(node.stamped().revision, arrivedRevision);
  }

  /** Returns the revision at which the node had version 0. */
  public long bornRevision() {
    return node.bornRevision;
  }

  public long modifiedMillis() {
    return node.stamped().modifiedMillis;
  }

  /** Returns when the node expires, by its own lifetime or an ancestor's, or {@link Node#NEVER}. */
  public long expiresMillis() {
    return expiresMillis;
  }

  /** Returns whether this node, an ancestor or anything beneath it has a deadline. */
  public boolean involvesDeadline() {
    return expiresMillis != Node.NEVER || node.expiringCount() > 0;
  }

  /** Returns whether the node is one that {@link LifetimeEdits#keepHousekeeping} has stored. */
  public boolean isHousekeeping() {
    return node.isHousekeeping();
  }

  /** Returns how many nodes beneath this one have a deadline, whether or not that has passed. */
  public long deadlinesBeneath() {
    return node instanceof Branch branch ? branch.expiringBeneath : 0;
  }

  boolean hasDeadlinesBeneath() {
    return node instanceof Branch branch && branch.expiringBeneath > 0;
  }

  /** Returns this node with the later deadline that renewals will give it once they are stored. */
  LiveNode expiringAt(long renewedMillis) {
    return new LiveNode(context, node, renewedMillis, arrivedRevision, fading);
  }

  public Lifetime lifetime() {
    Deadline deadline = node.deadline;
    if (deadline == null) {
      return Lifetime.sticky();
    }
    return new Lifetime(
        deadline.isIdle() ? Lifetime.Kind.IDLE : Lifetime.Kind.TTL, deadline.spanMillis());
  }

  /** Returns roughly the bytes that the node and all beneath it take. */
  public long weight() {
    return node().weight();
  }

  /** See {@link Branch#isKnownToExceed}. */
  boolean isKnownToExceed(long weight) {
    return node instanceof Branch branch && branch.isKnownToExceed(weight);
  }

  /** Returns whether the weight is above a limit. In the past, that spares a large node's count. */
  boolean weighsMoreThan(long limit) {
    return (node instanceof Branch branch
            && branch.past != null
            && branch.past.weighUpTo(limit) > limit)
        || weight() > limit;
  }

  @Nullable Deadline deadline() {
    return node.deadline;
  }

  /** Returns the stored node. A branch of the past is counted first, which walks its members. */
  Node node() {
    return counted(node);
  }

  private static Node counted(Node node) {
    if (node instanceof Branch branch && branch.past != null) {
      branch.past.count();
    }
    return node;
  }

  /** Returns the members of an object, the items of a list, or the bytes of a scalar. */
  public long size() {
    if (!(node() instanceof Branch branch)) {
      return mayHaveMark() ? Marks.content(node.type, node.bytes()).length : node.length();
    } else if (!hasExpiredBeneath()) {
      return branch.size;
    }
    long count = 0;
    for (Walk walk = children(); walk.next(); ) {
      count++;
    }
    return count;
  }

  /** Returns whether this is an object or a list with nothing visible in it. */
  public boolean isEmpty() {
    if (!(node instanceof Branch branch)) {
      return false;
    } else if (branch.past != null) {
      return branch.past.isEmpty();
    }
    return branch.size == 0 || (mayHaveExpiredBeneath(branch) && !children().next());
  }

  /** Returns whether a deadline beneath the node has passed and is yet to be swept. */
  public boolean hasExpiredBeneath() {
    return hasExpiredBeneath(node);
  }

  private boolean hasExpiredBeneath(Node ancestor) {
    if (ancestor instanceof Branch object && mayHaveExpiredBeneath(object)) {
      for (DueIndex due = context.draft.dueIndex(object); due.advance() <= context.nowMillis(); ) {
        Node member = (Node) requireNonNull(context.draft.find(object, due.memberName()));
        if (member.deadlineMillis() <= context.nowMillis() || hasExpiredBeneath(member)) {
          return true;
        }
      }
    }
    return false;
  }

  private boolean mayHaveExpiredBeneath(Branch branch) {
    return branch.expiringBeneath > 0 && branch.dueMillis <= context.nowMillis();
  }

  @Override
  public byte[] bytes() {
    return Marks.content(node.type, stored());
  }

  @Override
  public @Nullable Key reach() {
    return mayHaveMark() ? Marks.reach(node.type, node.bytes()) : null;
  }

  /**
   * Returns a string and a newline, or null if it is no string or takes more than that to print.
   */
  public byte @Nullable [] plainLine() {
    if (node.type != Value.Type.STRING || fading != null) {
      return null;
    }
    context.spend(node.length());
    byte[] line = node.bytesFollowedBy((byte) '\n');
    return Marks.mayBeMarked(line[0]) ? null : line;
  }

  private boolean mayHaveMark() {
    return node.type == Value.Type.STRING && node.length() <= Marks.LONGEST_STORED_BYTES;
  }

  private byte[] stored() {
    context.spend(node.length());
    return fading == null ? node.bytes() : fading.blur(node.type, node.bytes());
  }

  /** Returns whether noise makes this node, as it is read, differ from the stored value. */
  public boolean hasFaded() {
    if (fading == null || (fading.chance() <= 0 && !hasDeadlinesBeneath())) {
      return false;
    } else if (node.type.isScalar()) {
      return !Arrays.equals(stored(), node.bytes());
    }
    for (Walk walk = children(); walk.next(); ) {
      if (walk.hasFaded()) {
        return true;
      }
    }
    return false;
  }

  /** Returns an object's member. */
  public @Nullable LiveNode member(byte[] name) {
    return node instanceof Branch object
            && object.type == Value.Type.OBJECT
            && context.draft.find(object, name) instanceof Node member
        ? visibleMember(member)
        : null;
  }

  @Nullable LiveNode visibleMember(Node member) {
    long expires = Math.min(expiresMillis, member.deadlineMillis());
    return ifVisible(
        context,
        expires > context.nowMillis() ? counted(member) : member,
        expires,
        member instanceof Branch branch
            ? Math.max(arrivedRevision, branch.arrivedRevision)
            : arrivedRevision,
        fading == null ? null : fading.beneath(member, context.nowMillis()));
  }

  @Override
  public Walk children() {
    return new Walk(
        node instanceof Branch list && list.type == Value.Type.LIST
            ? Items.name(list.head)
            : Member.NO_BYTES);
  }

  /** Starts a walk over the items of a list, from a position on. */
  public Walk itemsFrom(long position) {
    Branch list = (Branch) node();
    long index = position < list.size ? Holes.indexAt(context.draft, list, position) : list.tail;
    Walk walk = new Walk(Items.name(index));
    walk.left -= position;
    return walk;
  }

  /** Starts a walk over the members of an object whose names follow the given one. */
  public Walk membersAfter(byte[] name) {
    return new Walk(Arrays.copyOf(name, name.length + 1));
  }

  @Override
  public Value value() {
    return node.type.isScalar() ? Packed.scalar(node.type, stored()) : collect(Use.EDIT);
  }

  /** Returns whether the exact value equals another. It loads no more than that one's size. */
  public boolean holds(Value value) {
    if (node.type != value.type()) {
      return false;
    } else if (node.type.isScalar()) {
      return node.length() == Packed.bytes(value).length
          && Arrays.equals(node.bytes(), Packed.bytes(value));
    }
    Walk walk = children();
    Value[] children = Packed.children(value);
    for (int i = 0; i < children.length; i++) {
      boolean isEqual =
          walk.next()
              && (node.type == Value.Type.LIST
                  ? walk.isItem(Items.encode(children[i]))
                  : Arrays.equals(walk.name(), Packed.name(value, i))
                      && walk.member().holds(children[i]));
      if (!isEqual) {
        return false;
      }
    }
    return !walk.next();
  }

  /** Returns the value for a reply, and refuses as soon as the context has no room for it. */
  public Value held() {
    if (node.type.isScalar()) {
      return context.hold(value());
    }
    context.hold(Value.NULL);
    return collect(Use.REPLY);
  }

  private enum Use {
    EDIT,
    REPLY
  }

  private Value collect(Use use) {
    List<byte[]> names = new ArrayList<>();
    List<Value> values = new ArrayList<>();
    long heapBytes = 0;
    for (Walk walk = children(); walk.next(); ) {
      if (node.type == Value.Type.OBJECT) {
        names.add(walk.name());
      }
      values.add(use == Use.REPLY ? walk.held() : walk.data().value());
      if (use == Use.EDIT && context.isLimited()) {
        heapBytes += walk.name().length + Context.heapBytes(values.get(values.size() - 1));
        context.require(0, heapBytes);
      }
    }
    Value[] children = values.toArray(new Value[0]);
    return node.type == Value.Type.LIST
        ? Packed.list(children)
        : Packed.object(names.toArray(new byte[0][]), children);
  }

  /** A position among the visible members of an object, or the items of a list. */
  public final class Walk implements Children {
    private final Member.@Nullable Cursor cursor;
    private @Nullable Member current;
    private @Nullable LiveNode live;

    /** The members yet to come, at most. Counting saves a look at the tombstones after them. */
    private long left;

    private Walk(byte[] from) {
      left = node() instanceof Branch branch ? branch.size : 0;
      cursor = left == 0 ? null : context.draft.members((Branch) node, from);
    }

    @Override
    public boolean next() {
      while (left > 0 && cursor != null) {
        Member member = cursor.next();
        if (member == null || DueIndex.isMark(member)) {
          break;
        }
        context.spend(member.name.length + 32L);
        left--;
        current = member;
        live = member instanceof Node child ? visibleMember(child) : null;
        if (live != null || node.type == Value.Type.LIST) {
          return true;
        }
      }
      left = 0;
      return false;
    }

    @Override
    public byte[] name() {
      return requireNonNull(current).name;
    }

    /** Ends the walk after so many more members, if it has that many. */
    public void limit(long count) {
      left = Math.min(left, count);
    }

    private Value held() {
      if (live == null) {
        return context.hold(data().value());
      }
      context.holdBytes(name().length);
      return live.held();
    }

    private boolean hasFaded() {
      return live != null
          ? live.hasFaded()
          : !data().value().equals(Items.value(requireNonNull(current)));
    }

    /** Returns the member at the position, in an object. */
    public LiveNode member() {
      return requireNonNull(live);
    }

    /** Returns the index of the item at the position, in a list, for {@link Editor#removeItem}. */
    public long index() {
      return Items.index(requireNonNull(current));
    }

    /** Returns the stored size of the item at the position, in a list, without loading it. */
    public int itemBytes() {
      return requireNonNull(current).length();
    }

    /** Returns whether the item at the position is one that {@link Items#encode} has given. */
    public boolean isItem(byte[] encoded) {
      return itemBytes() == encoded.length
          && Arrays.equals(requireNonNull(current).bytes(), encoded);
    }

    @Override
    public Data data() {
      if (live != null) {
        return live;
      }
      Member item = requireNonNull(current);
      context.spend(item.length());
      Value value = context.load(item);
      return Data.of(fading == null ? value : fading.blur(value));
    }
  }

  /** Returns the members' names, for a command that edits as it goes, which would end a walk. */
  List<byte[]> names() {
    List<byte[]> names = new ArrayList<>();
    for (Walk walk = children(); walk.next(); ) {
      context.collect(16L + walk.name().length);
      names.add(walk.name());
    }
    return names;
  }
}
