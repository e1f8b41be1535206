package dev.loam.internal.storage.tree;

import dev.loam.Value;
import dev.loam.internal.value.codec.Encoder;

/**
 * Steps through what {@link Encoder#value} has written, by offsets alone. A scan does this several
 * times for each member, and a decoder's checks and allocation would take most of its time.
 */
final class EncodedValues {
  private EncodedValues() {}

  /** Returns the length or the count that stands at a place. */
  static int length(byte[] bytes, int at) {
    int first = bytes[at];
    return first >= 0 ? first : (first & 0x7F) | length(bytes, at + 1) << 7;
  }

  /** Returns the place after a length, a count or any other number. */
  static int pastLength(byte[] bytes, int at) {
    int next = at;
    while (bytes[next++] < 0) {
      // The highest bit says that another byte follows.
    }
    return next;
  }

  static int pastValue(byte[] bytes, int at) {
    Value.Type type = Records.TYPES[bytes[at]];
    int size = length(bytes, at + 1);
    int next = pastLength(bytes, at + 1);
    if (type != Value.Type.OBJECT && type != Value.Type.LIST) {
      return next + size;
    }
    for (int i = 0; i < size; i++) {
      next = type == Value.Type.OBJECT ? pastLength(bytes, next) + length(bytes, next) : next;
      next = pastValue(bytes, next);
    }
    return next;
  }
}
