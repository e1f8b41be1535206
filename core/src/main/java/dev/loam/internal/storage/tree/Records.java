package dev.loam.internal.storage.tree;

import dev.loam.Value;
import dev.loam.internal.storage.layer.LayerRecord;
import dev.loam.internal.storage.layer.RecordBuilder;
import dev.loam.internal.value.codec.Decoder;
import dev.loam.internal.value.codec.Encoder;
import org.jspecify.annotations.Nullable;

/**
 * A member as a {@link LayerRecord}. Fields without a width are numbers as {@link Encoder} writes
 * them.
 *
 * <pre>
 * flags     8 times: 0 an item or a due mark, else 1 + the ordinal of the node's type;
 *           plus 64 if there is a deadline, and 128 if there is a due time
 * node      2 * version + 1 with links | revision | revision - born | modified | links?
 *           | deadline? | due? | branch?
 * links     which:1 | revision - ownRevision? | ownStep? | pastEnd?, all for the history
 * which     1 with an earlier version, 2, 4 and 8 with those three, 16 if the past never ends
 * branch    shape:1 | size | weightBeneath | packing? | arrived? | numbered?
 * shape     1 if numbered, 2 if implicit, 4 if a member has had a number, 8 with packing,
 *           16 with arrived, 32 with uncounted holes
 * packing   revision | modified, of the packed members; without it they have the node's own
 * numbered  number | expiringBeneath | height | for a list: head | tail - head
 * </pre>
 *
 * The content is a scalar's bytes, an item's encoded value, {@link PackedMembers}, or the list of a
 * numbered branch's {@link Index}es.
 */
public final class Records {
  /** The parent of the two spaces. Branches are numbered from 1. */
  public static final long ROOT = 0;

  /** The likely end of what is erased at the next opportunity, such as its tombstone. */
  static final long SOON = 0;

  /** The likely end of what lasts as long as somebody reads an ancestor. */
  private static final long SOME_DAY = 1L << 50;

  static final Value.Type[] TYPES = Value.Type.values();

  private static final int TYPE_UNIT = LayerRecord.FIRST_FREE_FLAG;
  private static final int TYPE_MASK = 7 * TYPE_UNIT;
  private static final int HAS_DEADLINE = 64;
  private static final int HAS_DUE = 128;

  /** Every node's fields start with so many numbers. */
  private static final int NODE_NUMBERS = 4;

  private static final int NUMBERED = 1;
  private static final int IMPLICIT = 2;
  private static final int HAS_NUMBERED_MEMBERS = 4;
  private static final int HAS_PACKING = 8;
  private static final int HAS_ARRIVED = 16;
  private static final int HAS_UNCOUNTED_HOLES = 32;

  private static final int HAS_EARLIER = 1;
  private static final int HAS_OWN_REVISION = 2;
  private static final int HAS_OWN_STEP = 4;
  private static final int HAS_PAST_END = 8;
  private static final int PAST_NEVER_ENDS = 16;

  private Records() {}

  /** Returns the likely end that the root of a space passes on. Loam's own records are fleeting. */
  static long endOfSpace(boolean isSystem) {
    return isSystem ? SOON : Node.NEVER;
  }

  /** Returns the likely end that a node passes on to its members, given the one it has got. */
  static long endBeneath(Node node, long inheritedEndMillis) {
    Deadline deadline = node.deadline;
    return deadline == null
        ? inheritedEndMillis
        : earlier(inheritedEndMillis, deadline.isIdle() ? SOME_DAY : deadline.deadlineMillis());
  }

  private static long earlier(long inheritedEndMillis, long ownMillis) {
    return inheritedEndMillis == SOON ? ownMillis : Math.min(inheritedEndMillis, ownMillis);
  }

  private static long likelyEnd(Node node, long inheritedEndMillis) {
    if (node.deadline != null) {
      return earlier(inheritedEndMillis, node.deadline.deadlineMillis());
    }
    boolean endsWithItsMembers =
        node instanceof Branch object && object.implicit && object.expiringBeneath >= object.size;
    return endsWithItsMembers ? Math.min(inheritedEndMillis, node.dueMillis) : inheritedEndMillis;
  }

  /**
   * Builds a member's record.
   *
   * @param inheritedEndMillis when an ancestor is likely to take the member with it, if ever
   */
  public static RecordBuilder build(
      RecordBuilder record, long parent, Member member, long inheritedEndMillis) {
    if (member instanceof Node node) {
      write(
          node, record.begin(parent, node.name, flags(node), likelyEnd(node, inheritedEndMillis)));
    } else {
      boolean isDueMark = DueIndex.isMark(member) && !Holes.isCount(member);
      long end = isDueMark ? DueIndex.timeOf(member.name) : inheritedEndMillis;
      record.begin(parent, member.name, 0, end);
    }
    return member.large == null
        ? record.end(member.array, member.from, member.length)
        : record.end(member.large);
  }

  /** Builds a tombstone. That of a name which must be erased is kept apart from sticky data. */
  public static RecordBuilder tombstone(
      RecordBuilder record, long parent, byte[] name, boolean isToBeErased) {
    record.begin(parent, name, LayerRecord.TOMBSTONE, isToBeErased ? SOON : Node.NEVER);
    return record.end();
  }

  @SuppressWarnings("EnumOrdinal") // The order is the format.
  static int flags(Node node) {
    return (node.type.ordinal() + 1) * TYPE_UNIT
        | (node.deadline != null ? HAS_DEADLINE : 0)
        | (node.dueMillis != Node.NEVER ? HAS_DUE : 0);
  }

  /** Writes a node's fields. */
  static void write(Node node, Encoder out) {
    int links =
        (node.hasEarlier ? HAS_EARLIER : 0)
            | (node.ownRevision() != node.revision ? HAS_OWN_REVISION : 0)
            | (node.ownStep != 0 ? HAS_OWN_STEP : 0)
            | (node.pastEndMillis == Node.NEVER
                ? PAST_NEVER_ENDS
                : node.pastEndMillis != 0 ? HAS_PAST_END : 0);
    out.number(2 * node.version + (links == 0 ? 0 : 1)).number(node.revision);
    out.number(node.revision - node.bornRevision).number(node.modifiedMillis);
    if (links != 0) {
      writeLinks(node, links, out);
    }
    if (node.deadline != null) {
      node.deadline.encode(out);
    }
    if (node.dueMillis != Node.NEVER) {
      out.number(node.dueMillis);
    }
    if (node instanceof Branch branch) {
      writeShape(branch, out);
    }
  }

  private static void writeLinks(Node node, int links, Encoder out) {
    out.u8(links);
    if ((links & HAS_OWN_REVISION) != 0) {
      out.number(node.revision - node.ownRevision);
    }
    if ((links & HAS_OWN_STEP) != 0) {
      out.number(node.ownStep);
    }
    if ((links & HAS_PAST_END) != 0) {
      out.number(node.pastEndMillis);
    }
  }

  private static void readLinks(Node node, Decoder in) {
    int links = in.u8();
    node.hasEarlier = (links & HAS_EARLIER) != 0;
    node.ownRevision = (links & HAS_OWN_REVISION) != 0 ? node.revision - in.number() : 0;
    node.ownStep = (links & HAS_OWN_STEP) != 0 ? (int) in.number() : 0;
    node.pastEndMillis =
        (links & HAS_PAST_END) != 0 ? in.number() : (links & PAST_NEVER_ENDS) != 0 ? Node.NEVER : 0;
  }

  private static void writeShape(Branch branch, Encoder out) {
    boolean hasPacking = branch.packedRevision != (branch.isPacked() ? branch.revision : 0);
    out.u8(
        (branch.isPacked() ? 0 : NUMBERED)
            | (branch.implicit ? IMPLICIT : 0)
            | (branch.hasNumberedMembers ? HAS_NUMBERED_MEMBERS : 0)
            | (hasPacking ? HAS_PACKING : 0)
            | (branch.arrivedRevision != 0 ? HAS_ARRIVED : 0)
            | (branch.hasUncountedHoles ? HAS_UNCOUNTED_HOLES : 0));
    out.number(branch.size).number(branch.weightBeneath);
    if (hasPacking) {
      out.number(branch.packedRevision).number(branch.packedMillis);
    }
    if (branch.arrivedRevision != 0) {
      out.number(branch.arrivedRevision);
    }
    if (!branch.isPacked()) {
      out.number(branch.number).number(branch.expiringBeneath).number(branch.height);
      if (branch.type == Value.Type.LIST) {
        out.number(branch.head).number(branch.tail - branch.head);
      }
    }
  }

  /** Returns the type of a record's node, or null for an item. */
  static Value.@Nullable Type typeOf(LayerRecord record) {
    int type = (record.flags & TYPE_MASK) / TYPE_UNIT;
    return type == 0 ? null : TYPES[type - 1];
  }

  /** Returns whether a record holds its member's whole value, and no deadline lies in that. */
  static boolean isPlain(LayerRecord record) {
    Value.Type type = typeOf(record);
    if ((record.flags & (HAS_DEADLINE | HAS_DUE)) != 0 || record.isLarge()) {
      return false;
    } else if (type != Value.Type.OBJECT && type != Value.Type.LIST) {
      return true;
    }
    byte[] array = record.array;
    int at = record.metadataAt();
    boolean hasLinks = (array[at] & 1) != 0;
    for (int i = 0; i < NODE_NUMBERS; i++) {
      at = EncodedValues.pastLength(array, at);
    }
    int links = hasLinks ? array[at++] : 0;
    for (int i = Integer.bitCount(links & (HAS_OWN_REVISION | HAS_OWN_STEP | HAS_PAST_END));
        i > 0;
        i--) {
      at = EncodedValues.pastLength(array, at);
    }
    return (array[at] & NUMBERED) == 0;
  }

  /** Returns the member that a record holds, or null for none or a tombstone. */
  static @Nullable Member read(@Nullable LayerRecord record, byte[] name) {
    if (record == null || record.isTombstone()) {
      return null;
    }
    Value.Type type = typeOf(record);
    Member member =
        type == null ? new Member(name) : readNode(record.flags, record.metadata(), name, type);
    if (record.large != null) {
      return member.holding(record.large);
    }
    int length = record.end - record.contentAt;
    return length == 0 ? member : member.holding(record.array, record.contentAt, length);
  }

  /** Reads a member without its content, given its record's flags and its fields. */
  static Member read(int flags, Decoder in, byte[] name) {
    int type = (flags & TYPE_MASK) / TYPE_UNIT;
    return type == 0 ? new Member(name) : readNode(flags, in, name, TYPES[type - 1]);
  }

  private static Node readNode(int flags, Decoder in, byte[] name, Value.Type type) {
    Node node = type.isScalar() ? new Node(name, type) : new Branch(name, type);
    long version = in.number();
    node.version = version >>> 1;
    node.revision = in.number();
    node.bornRevision = node.revision - in.number();
    node.modifiedMillis = in.number();
    if ((version & 1) != 0) {
      readLinks(node, in);
    }
    node.deadline = (flags & HAS_DEADLINE) != 0 ? Deadline.decode(in) : null;
    node.dueMillis = (flags & HAS_DUE) != 0 ? in.number() : Node.NEVER;
    if (node instanceof Branch branch) {
      read(branch, in);
    }
    return node;
  }

  private static void read(Branch branch, Decoder in) {
    int shape = in.u8();
    branch.implicit = (shape & IMPLICIT) != 0;
    branch.hasNumberedMembers = (shape & HAS_NUMBERED_MEMBERS) != 0;
    branch.size = in.number();
    branch.weightBeneath = in.number();
    if ((shape & NUMBERED) == 0) {
      PackedMembers.describe(branch);
    }
    if ((shape & HAS_PACKING) != 0) {
      branch.packedRevision = in.number();
      branch.packedMillis = in.number();
    }
    branch.arrivedRevision = (shape & HAS_ARRIVED) != 0 ? in.number() : 0;
    branch.hasUncountedHoles = (shape & HAS_UNCOUNTED_HOLES) != 0;
    if ((shape & NUMBERED) != 0) {
      branch.number = in.number();
      branch.expiringBeneath = in.number();
      branch.height = (int) in.number();
      if (branch.type == Value.Type.LIST) {
        branch.head = in.number();
        branch.tail = branch.head + in.number();
      }
    }
  }
}
