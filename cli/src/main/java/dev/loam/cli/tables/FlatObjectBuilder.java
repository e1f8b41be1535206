package dev.loam.cli.tables;

import dev.loam.Value;
import dev.loam.internal.value.Packed;
import dev.loam.internal.value.codec.Encoder;

/**
 * Puts one small object of scalars after another together, each {@linkplain Packed#encoded
 * encoded}.
 */
final class FlatObjectBuilder {
  static final int MOST_MEMBERS = 64;

  private final Encoder encoding = new Encoder();
  private int count;
  private int size;

  void begin(int members) {
    encoding.truncate(0);
    encoding.choice(Value.Type.OBJECT).number(members);
    count = members;
    size = members;
  }

  /** Adds the next member in the order of names. It must be no string that could be a reference. */
  void add(byte[] name, Value.Type type, byte[] content, int from, int length) {
    encoding.bytes(name).choice(type).number(length).raw(content, from, length);
    size += name.length + length;
  }

  Value build() {
    return Packed.encoded(
        Value.Type.OBJECT, encoding.toByteArray(), count + 1, Math.min(count, 1), size);
  }
}
