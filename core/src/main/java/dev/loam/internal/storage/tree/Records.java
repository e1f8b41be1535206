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
 * node      version | revision | revision - born | modified | deadline? | due? | branch?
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
      Encoder out =
          record.begin(parent, node.name, flags(node), likelyEnd(node, inheritedEndMillis));
      out.number(node.version).number(node.revision).number(node.revision - node.bornRevision);
      out.number(node.modifiedMillis);
      if (node.deadline != null) {
        node.deadline.encode(out);
      }
      if (node.dueMillis != Node.NEVER) {
        out.number(node.dueMillis);
      }
      if (node instanceof Branch branch) {
        write(branch, out);
      }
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
  private static int flags(Node node) {
    return (node.type.ordinal() + 1) * TYPE_UNIT
        | (node.deadline != null ? HAS_DEADLINE : 0)
        | (node.dueMillis != Node.NEVER ? HAS_DUE : 0);
  }

  private static void write(Branch branch, Encoder out) {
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
    int shapeAt = record.metadataAt();
    for (int i = 0; i < NODE_NUMBERS; i++) {
      shapeAt = EncodedValues.pastLength(record.array, shapeAt);
    }
    return (record.array[shapeAt] & NUMBERED) == 0;
  }

  /** Returns the member that a record holds, or null for none or a tombstone. */
  static @Nullable Member read(@Nullable LayerRecord record, byte[] name) {
    if (record == null || record.isTombstone()) {
      return null;
    }
    Value.Type type = typeOf(record);
    Member member = type == null ? new Member(name) : readNode(record, name, type);
    if (record.large != null) {
      return member.holding(record.large);
    }
    int length = record.end - record.contentAt;
    return length == 0 ? member : member.holding(record.array, record.contentAt, length);
  }

  private static Node readNode(LayerRecord record, byte[] name, Value.Type type) {
    Node node = type.isScalar() ? new Node(name, type) : new Branch(name, type);
    Decoder in = record.metadata();
    node.version = in.number();
    node.revision = in.number();
    node.bornRevision = node.revision - in.number();
    node.modifiedMillis = in.number();
    node.deadline = (record.flags & HAS_DEADLINE) != 0 ? Deadline.decode(in) : null;
    node.dueMillis = (record.flags & HAS_DUE) != 0 ? in.number() : Node.NEVER;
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
