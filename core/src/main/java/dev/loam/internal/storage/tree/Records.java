package dev.loam.internal.storage.tree;

import dev.loam.Value;
import dev.loam.internal.value.codec.Decoder;
import dev.loam.internal.value.codec.Encoder;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * One member as bytes, in an {@link Arena} or a run. Fields without a width are numbers as {@link
 * Encoder} writes them.
 *
 * <pre>
 * record  headBytes:1 | head | name | content
 * head    kind:1 | nameBytes | contentBytes | node?
 * kind    0 a tombstone, 1 an item or a due mark, else 2 + the ordinal of the node's type;
 *         plus 16 if there is a deadline, 32 a due time, 64 if implicit, 128 if opaque
 * node    version | revision | revision - born | modified | deadline? | due? | branch?
 * branch  size | weightBeneath | expiringBeneath | head | tail - head | directory | chunkCount
 * </pre>
 */
public final class Records {
  /** More than the longest head. */
  public static final int HEAD_BYTES = 160;

  /** Larger content is not read with its record, since most who meet a record only pass it. */
  static final int NEAR_BYTES = 2048;

  private static final Value.Type[] TYPES = Value.Type.values();
  private static final int TOMBSTONE = 0;
  private static final int PLAIN = 1;
  private static final int FIRST_TYPE = 2;
  private static final int KIND_MASK = 15;
  private static final int HAS_DEADLINE = 16;
  private static final int HAS_DUE = 32;
  private static final int IMPLICIT = 64;
  private static final int OPAQUE = 128;

  /** Where a branch's members are listed. */
  public record Table(long directory, int chunkCount) {
    public static final Table NONE = new Table(0, 0);
  }

  /** What holds records. */
  public interface Source {
    byte[] bytes(long offset, int length);

    /** Returns the members that are listed by the branch whose record is at an offset. */
    Members members(long offset, long directory, int chunkCount);
  }

  private record Content(Source source, long offset, int length) implements Member.Distant {
    @Override
    public byte[] read(int from, int count) {
      return source.bytes(offset + from, count);
    }
  }

  private Records() {}

  /** Writes all of a record but its content. */
  public static void writeHeadAndName(Member member, Table table, Encoder out) {
    int start = out.size();
    out.u8(0).u8(kind(member)).number(member.name.length).number(member.length());
    if (member instanceof Node node) {
      out.number(node.version).number(node.revision).number(node.revision - node.bornRevision);
      out.number(node.modifiedMillis);
      if (node.deadline != null) {
        node.deadline.encode(out);
      }
      if (node.dueMillis != Node.NEVER) {
        out.number(node.dueMillis);
      }
    }
    if (member instanceof Branch branch) {
      out.number(branch.size).number(branch.weightBeneath).number(branch.expiringBeneath);
      out.number(branch.head).number(branch.tail - branch.head);
      out.number(table.directory()).number(table.chunkCount());
    }
    out.array()[start] = (byte) (out.size() - start - 1);
    out.raw(member.name, 0, member.name.length);
  }

  @SuppressWarnings("EnumOrdinal") // The order is the format.
  private static int kind(Member member) {
    if (!(member instanceof Node node)) {
      return member.isTombstone() ? TOMBSTONE : PLAIN;
    }
    int kind = FIRST_TYPE + node.type.ordinal();
    kind |=
        (node.deadline != null ? HAS_DEADLINE : 0) | (node.dueMillis != Node.NEVER ? HAS_DUE : 0);
    return node instanceof Branch branch
        ? kind | (branch.implicit ? IMPLICIT : 0) | (branch.opaque ? OPAQUE : 0)
        : kind;
  }

  static int nameAt(byte[] bytes, int at) {
    return at + 1 + (bytes[at] & 0xFF);
  }

  static int nameLength(byte[] bytes, int at) {
    int first = bytes[at + 2];
    return first >= 0 ? first : (int) Decoder.trusted(bytes, at + 2, bytes.length).number();
  }

  static boolean isBranch(byte[] bytes, int at) {
    int kind = bytes[at + 1] & KIND_MASK;
    return kind >= FIRST_TYPE && !TYPES[kind - FIRST_TYPE].isScalar();
  }

  static boolean isOpaque(byte[] bytes, int at) {
    return (bytes[at + 1] & OPAQUE) != 0;
  }

  /**
   * Reads the record that stands at an offset of its source.
   *
   * @param bytes holds at least the record's head, between {@code at} and {@code end}
   */
  public static Member read(Source source, long offset, byte[] bytes, int at, int end) {
    int nameAt = nameAt(bytes, at);
    Decoder in = Decoder.trusted(bytes, at + 1, nameAt);
    int kind = in.u8();
    int contentAt = nameAt + (int) in.number();
    int length = (int) in.number();
    long origin = offset - at;
    byte[] name =
        contentAt <= end
            ? Arrays.copyOfRange(bytes, nameAt, contentAt)
            : source.bytes(origin + nameAt, contentAt - nameAt);
    Member.Distant distant = null;
    byte[] near = Member.NO_BYTES;
    if (length > NEAR_BYTES) {
      distant = new Content(source, origin + contentAt, length);
    } else if (length > 0) {
      near =
          contentAt + length <= end
              ? Arrays.copyOfRange(bytes, contentAt, contentAt + length)
              : source.bytes(origin + contentAt, length);
    }
    if (kind < FIRST_TYPE) {
      return kind == TOMBSTONE ? Member.tombstone(name) : new Member(name, near, distant);
    }

    Value.Type type = TYPES[(kind & KIND_MASK) - FIRST_TYPE];
    Node node =
        type.isScalar()
            ? new Node(name, type, near, distant)
            : new Branch(name, type, Members.none());
    node.version = in.number();
    node.revision = in.number();
    node.bornRevision = node.revision - in.number();
    node.modifiedMillis = in.number();
    node.deadline = (kind & HAS_DEADLINE) != 0 ? Deadline.decode(in) : null;
    node.dueMillis = (kind & HAS_DUE) != 0 ? in.number() : Node.NEVER;
    if (node instanceof Branch branch) {
      branch.implicit = (kind & IMPLICIT) != 0;
      branch.opaque = (kind & OPAQUE) != 0;
      branch.size = in.number();
      branch.weightBeneath = in.number();
      branch.expiringBeneath = in.number();
      branch.head = in.number();
      branch.tail = branch.head + in.number();
      branch.members = source.members(offset, in.number(), (int) in.number());
    }
    return node;
  }

  /**
   * Like {@link #read}, but it leaves a leaf that lies whole in the array as it is.
   *
   * @param previous what this returned before to the same walk, which may be used again
   */
  public static Member readToCopy(
      Source source, long offset, byte[] bytes, int at, int end, @Nullable Member previous) {
    int nameAt = nameAt(bytes, at);
    Decoder in = Decoder.trusted(bytes, at + 2, nameAt);
    int nameLength = (int) in.number();
    long recordEnd = nameAt + nameLength + in.number();
    if (recordEnd > end || bytes[at + 1] == TOMBSTONE || isBranch(bytes, at)) {
      return read(source, offset, bytes, at, end);
    }
    Verbatim leaf =
        previous instanceof Verbatim spent && spent.name.length == nameLength
            ? spent
            : new Verbatim(new byte[nameLength]);
    System.arraycopy(bytes, nameAt, leaf.name, 0, nameLength);
    leaf.pointAt(bytes, at, (int) recordEnd);
    return leaf;
  }
}
