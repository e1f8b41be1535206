package dev.loam.internal.value.codec;

/** A constant that is encoded as a byte of its own choice, so that its enum's order is free. */
public interface Coded {
  /** Returns the byte. It is stored, so it never changes and is never used for another constant. */
  int code();
}
