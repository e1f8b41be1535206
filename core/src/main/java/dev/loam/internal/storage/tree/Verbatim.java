package dev.loam.internal.storage.tree;

import dev.loam.internal.value.codec.Encoder;

/** A leaf that a {@linkplain Members#toCopy copying walk} passes on as the bytes of its record. */
public final class Verbatim extends Member {
  private byte[] array = NO_BYTES;
  private int from;
  private int to;

  Verbatim(byte[] name) {
    super(name, NO_BYTES);
  }

  @SuppressWarnings("ReferenceEquality") // Storing a reference costs the collector, even the same.
  void pointAt(byte[] bytes, int start, int end) {
    if (array != bytes) {
      array = bytes;
    }
    from = start;
    to = end;
  }

  public void writeTo(Encoder out) {
    out.raw(array, from, to - from);
  }
}
