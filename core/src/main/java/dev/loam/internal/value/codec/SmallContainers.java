package dev.loam.internal.value.codec;

import dev.loam.Value;
import dev.loam.internal.value.Marks;
import dev.loam.internal.value.Packed;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Finds the containers in trusted bytes that may {@linkplain Packed#encoded stay encoded}. */
final class SmallContainers {
  private static final Value.Type[] TYPES = Value.Type.values();

  private final byte[] bytes;
  private int at;
  private int count;
  private int size;
  private int depth;

  SmallContainers(byte[] bytes) {
    this.bytes = bytes;
  }

  /** Returns the container that starts at a place, or null if it has to be decoded. */
  @Nullable Value at(int start) {
    at = start;
    count = 0;
    size = 0;
    depth = 0;
    if (!measure(0)) {
      return null;
    }
    byte[] encoding = Arrays.copyOfRange(bytes, start, at);
    return Packed.encoded(TYPES[bytes[start]], encoding, count, depth, size + count - 1);
  }

  /** Passes a value, and returns false as soon as the container turns out not to qualify. */
  private boolean measure(int level) {
    Value.Type type = TYPES[bytes[at++]];
    int length = length();
    depth = Math.max(depth, level);
    if (++count > Packed.MOST_ENCODED) {
      return false;
    } else if (type.isScalar()) {
      boolean isPlain = type != Value.Type.STRING || length == 0 || !Marks.mayBeMarked(bytes[at]);
      return isPlain && pass(length);
    }
    for (int i = 0; i < length; i++) {
      if ((type == Value.Type.OBJECT && !pass(length())) || !measure(level + 1)) {
        return false;
      }
    }
    return true;
  }

  private boolean pass(int length) {
    at += length;
    size += length;
    return size <= Packed.MOST_ENCODED_BYTES;
  }

  private int length() {
    int length = 0;
    for (int shift = 0; ; shift += 7) {
      int next = bytes[at++];
      length |= (next & 0x7F) << shift;
      if (next >= 0) {
        return length;
      }
    }
  }
}
