package dev.loam.internal.storage.format1;

import dev.loam.Value;
import dev.loam.internal.storage.layer.LargeContent;
import dev.loam.internal.storage.layer.LayerRecord;
import dev.loam.internal.storage.tree.Branch;
import dev.loam.internal.storage.tree.Deadline;
import dev.loam.internal.storage.tree.Member;
import dev.loam.internal.storage.tree.Node;
import dev.loam.internal.value.codec.Decoder;
import org.jspecify.annotations.Nullable;

/**
 * One member in one run. Fields without a width are numbers as {@link Decoder} reads them.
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
final class OldRecord implements LargeContent {
  private static final Value.Type[] TYPES = Value.Type.values();
  private static final int TOMBSTONE = 0;
  private static final int PLAIN = 1;
  private static final int FIRST_TYPE = 2;
  private static final int KIND_MASK = 15;
  private static final int HAS_DEADLINE = 16;
  private static final int HAS_DUE = 32;
  private static final int IMPLICIT = 64;
  private static final int OPAQUE = 128;

  final OldRun run;
  final long offset;
  final byte[] name;

  /** Null for a tombstone. */
  final @Nullable Member member;

  /** Null for anything but a branch. */
  final @Nullable OldMembers members;

  /** Whether older runs hold no further members of this branch. */
  final boolean isOpaque;

  private final long contentAt;
  private final int length;

  OldRecord(OldRun run, long offset) {
    this.run = run;
    this.offset = offset;
    byte[] head = run.bytes(offset + 1, run.u8(offset));
    Decoder in = Decoder.trusted(head, 0, head.length);
    int kind = in.u8();
    name = run.bytes(offset + 1 + head.length, (int) in.number());
    contentAt = offset + 1 + head.length + name.length;
    length = (int) in.number();
    isOpaque = (kind & OPAQUE) != 0;
    member = kind == TOMBSTONE ? null : kind == PLAIN ? new Member(name) : node(name, kind, in);
    members = member instanceof Branch ? new OldMembers(run, in.number(), (int) in.number()) : null;
    if (member != null && length > LayerRecord.INLINE_CONTENT_BYTES) {
      member.holding(this);
    } else if (member != null) {
      member.holding(read(0, length), 0, length);
    }
  }

  private static Node node(byte[] name, int kind, Decoder in) {
    Value.Type type = TYPES[(kind & KIND_MASK) - FIRST_TYPE];
    Node node = type.isScalar() ? new Node(name, type) : new Branch(name, type);
    node.version = in.number();
    node.revision = in.number();
    node.bornRevision = node.revision - in.number();
    node.modifiedMillis = in.number();
    node.deadline = (kind & HAS_DEADLINE) != 0 ? Deadline.decode(in) : null;
    node.dueMillis = (kind & HAS_DUE) != 0 ? in.number() : Node.NEVER;
    if (node instanceof Branch branch) {
      branch.implicit = (kind & IMPLICIT) != 0;
      branch.size = in.number();
      branch.weightBeneath = in.number();
      branch.expiringBeneath = in.number();
      branch.head = in.number();
      branch.tail = branch.head + in.number();
      branch.hasUncountedHoles =
          type == Value.Type.LIST && branch.tail - branch.head != branch.size;
    }
    return node;
  }

  @Override
  public int length() {
    return length;
  }

  @Override
  public byte[] read(int from, int count) {
    return run.bytes(contentAt + from, count);
  }
}
