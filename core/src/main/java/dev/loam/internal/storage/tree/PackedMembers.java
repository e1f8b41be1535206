package dev.loam.internal.storage.tree;

import dev.loam.Value;
import dev.loam.internal.storage.layer.Names;
import dev.loam.internal.value.Packed;
import dev.loam.internal.value.codec.Decoder;
import dev.loam.internal.value.codec.Encoder;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The members of a small object or list, inside its own record. They were all written by one put,
 * so they share its revision and time, and they have no deadlines. The bytes are those that {@link
 * Encoder#value} writes after a type and a count.
 */
final class PackedMembers implements Member.Cursor {
  /** A look-up reads through the members, and the first change among them writes them all again. */
  static final int MOST_BYTES = 1024;

  static final int MOST_MEMBERS = 64;

  private final Branch parent;
  private final Decoder in;
  private long index = Items.FIRST_INDEX;

  /** Starts a walk at the first member whose name is not before the given one. */
  PackedMembers(Branch parent, byte[] from) {
    this.parent = parent;
    int end = parent.from + parent.length;
    int start = parent.from;
    Decoder skipping = Decoder.trusted(parent.array, start, end);
    while (from.length > 0 && start < end && compareNextName(skipping, from) < 0) {
      skipping.skipValue();
      start = skipping.position();
      index++;
    }
    in = Decoder.trusted(parent.array, start, end);
  }

  private int compareNextName(Decoder next, byte[] name) {
    if (parent.type == Value.Type.LIST) {
      return Arrays.compareUnsigned(Items.name(index), name);
    }
    int start = next.skipBytes();
    return Names.compare(parent.array, start, next.position(), name, 0, name.length);
  }

  static @Nullable Member find(Branch parent, byte[] name) {
    Member member = new PackedMembers(parent, name).next();
    return member != null && Arrays.equals(member.name, name) ? member : null;
  }

  /** Gives a new branch a value's members packed, unless they are too many or too large. */
  static boolean pack(Branch branch, Value container) {
    if (Packed.size(container) > MOST_BYTES) {
      return false;
    }
    byte[] encoding;
    int end;
    if (Packed.encodedCount(container) > 0) {
      encoding = Packed.encoding(container);
      end = encoding.length;
    } else {
      int capacity = Packed.size(container) + 4 * Packed.children(container).length + 16;
      Encoder out = new Encoder(capacity).value(container);
      encoding = out.array();
      end = out.size();
    }
    int count = EncodedValues.length(encoding, 1);
    int from = EncodedValues.pastLength(encoding, 1);
    boolean fits = count <= MOST_MEMBERS && end - from <= MOST_BYTES;
    if (fits) {
      fill(branch, encoding, from, end - from, count);
    }
    return fits;
  }

  /** Returns a packed branch's value, without making a node of each member. */
  static Value unpack(Branch packed) {
    Decoder in = Decoder.trusted(packed.array, packed.from, packed.from + packed.length);
    boolean isList = packed.type == Value.Type.LIST;
    Value[] children = new Value[(int) packed.size];
    byte[][] names = new byte[isList ? 0 : children.length][];
    for (int i = 0; i < children.length; i++) {
      if (!isList) {
        names[i] = in.bytes();
      }
      children[i] = in.value();
    }
    return isList ? Packed.list(children) : Packed.object(names, children);
  }

  /** Gives a new branch its packed members. It has its revision and time already. */
  static Branch fill(Branch branch, byte[] bytes, int from, int length, int count) {
    branch.holding(bytes, from, length);
    branch.size = count;
    branch.weightBeneath = weigh(Decoder.trusted(bytes, from, from + length), branch.type, count);
    describe(branch);
    return branch;
  }

  /** Sets the fields that follow from a packed branch's size, revision and time. */
  static void describe(Branch branch) {
    branch.packedRevision = branch.revision;
    branch.packedMillis = branch.modifiedMillis;
    if (branch.type == Value.Type.LIST) {
      branch.head = Items.FIRST_INDEX;
      branch.tail = Items.FIRST_INDEX + branch.size;
    }
  }

  /** Reads past some members, and returns the sum of what {@link Member#weight} gives for them. */
  private static long weigh(Decoder in, Value.Type container, int count) {
    long weight = 0;
    for (int i = 0; i < count; i++) {
      if (container == Value.Type.LIST) {
        int start = in.position();
        in.skipValue();
        weight += Member.weight(Long.BYTES, in.position() - start);
        continue;
      }
      int nameBytes = lengthOfNext(in);
      Value.Type type = in.choice(Records.TYPES);
      weight += Node.STICKY_WEIGHT;
      weight +=
          type.isScalar()
              ? Member.weight(nameBytes, lengthOfNext(in))
              : Member.weight(nameBytes, 0) + Branch.OWN_WEIGHT + weigh(in, type, in.count());
    }
    return weight;
  }

  private static int lengthOfNext(Decoder in) {
    int start = in.skipBytes();
    return in.position() - start;
  }

  @Override
  public @Nullable Member next() {
    if (!in.hasMore()) {
      return null;
    } else if (parent.type == Value.Type.LIST) {
      int start = in.position();
      in.skipValue();
      return new Member(Items.name(index++)).holding(parent.array, start, in.position() - start);
    }
    byte[] name = in.bytes();
    Value.Type type = in.choice(Records.TYPES);
    Node node = type.isScalar() ? new Node(name, type) : new Branch(name, type);
    node.revision = parent.packedRevision;
    node.bornRevision = parent.packedRevision;
    node.modifiedMillis = parent.packedMillis;
    if (!(node instanceof Branch branch)) {
      int start = in.skipBytes();
      return node.holding(parent.array, start, in.position() - start);
    }
    int count = in.count();
    int start = in.position();
    branch.size = count;
    branch.weightBeneath = weigh(in, type, count);
    describe(branch);
    return branch.holding(parent.array, start, in.position() - start);
  }
}
