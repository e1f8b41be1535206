package dev.loam.internal.storage.tree;

import dev.loam.Value;
import dev.loam.internal.storage.layer.Names;
import dev.loam.internal.value.Packed;
import dev.loam.internal.value.codec.Decoder;
import dev.loam.internal.value.codec.Encoder;

/** A list's items as members. An item's name is its index, so both ends are equally near. */
public final class Items {
  /** The index of a new list's first item, with room on either side. */
  static final long FIRST_INDEX = 1L << 55;

  private Items() {}

  public static byte[] name(long index) {
    return Names.ofNumber(index);
  }

  public static long index(Member item) {
    return Names.number(item.name, 0);
  }

  public static Value value(Member item) {
    return Decoder.trusted(item.bytes(), 0, item.length()).value();
  }

  /** Returns the number of values in an item, itself included, without building them. */
  public static long valueCount(Member item) {
    return Decoder.trusted(item.bytes(), 0, item.length()).skipValue();
  }

  /** Returns what an item of so many stored bytes adds to its list's {@link Member#weight}. */
  public static long weight(int itemBytes) {
    return Member.weight(Long.BYTES, itemBytes);
  }

  /** Returns an item as a node that is only to be read, with the revision and time of its list. */
  public static Node asNode(Member item, Branch list) {
    byte[] encoded = item.bytes();
    Decoder in = Decoder.trusted(encoded, 0, encoded.length);
    Value.Type type = in.choice(Records.TYPES);
    Node node = type.isScalar() ? new Node(item.name, type) : new Branch(item.name, type);
    node.revision = list.revision;
    node.bornRevision = list.revision;
    node.modifiedMillis = list.modifiedMillis;
    if (node instanceof Branch branch) {
      int count = in.count();
      return PackedMembers.fill(
          branch, encoded, in.position(), encoded.length - in.position(), count);
    }
    int start = in.skipBytes();
    node.holding(encoded, start, encoded.length - start);
    return node;
  }

  static Member member(long index, Value value) {
    byte[] encoded = encode(value);
    return new Member(name(index)).holding(encoded, 0, encoded.length);
  }

  /** Returns an item's stored form. Two values are equal exactly if these are. */
  public static byte[] encode(Value value) {
    return new Encoder(Packed.bytes(value).length + 16).value(value).toByteArray();
  }
}
