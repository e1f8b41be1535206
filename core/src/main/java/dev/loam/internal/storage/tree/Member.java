package dev.loam.internal.storage.tree;

import dev.loam.internal.storage.layer.LargeContent;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** What a branch holds under one name: a {@link Node}, a list's item or a due mark. */
public sealed class Member permits Node {
  public static final byte[] NO_BYTES = {};

  public final byte[] name;

  /** Holds a scalar's content, an item's encoded value or a branch's packed members. */
  byte[] array = NO_BYTES;

  int from;
  int length;

  /** The content, if it is too large to have been read with its record. */
  @Nullable LargeContent large;

  /** A walk over members, in the order of their names. */
  public interface Cursor {
    /** Returns the next member, or null after the last. */
    @Nullable Member next();
  }

  public Member(byte[] name) {
    this.name = name;
  }

  /** Gives a new member its content, which nobody may change, and returns the member. */
  public final Member holding(byte[] bytes, int start, int count) {
    array = bytes;
    from = start;
    length = count;
    return this;
  }

  public final Member holding(LargeContent content) {
    large = content;
    length = content.length();
    return this;
  }

  final Member holdingThatOf(Member other) {
    holding(other.array, other.from, other.length).large = other.large;
    return this;
  }

  /** Copies a new member's content out of an array that is about to be used again. */
  final Member withOwnContent() {
    return large != null || length == 0
        ? this
        : holding(Arrays.copyOfRange(array, from, from + length), 0, length);
  }

  /** Returns the content. */
  public final byte[] bytes() {
    if (large != null) {
      return large.read(0, length);
    }
    return length() == array.length ? array : Arrays.copyOfRange(array, from, from + length());
  }

  /** Returns a copy of the content, with one more byte after it. */
  public final byte[] bytesFollowedBy(byte last) {
    byte[] bytes =
        large == null
            ? Arrays.copyOfRange(array, from, from + length + 1)
            : Arrays.copyOf(bytes(), length + 1);
    bytes[length] = last;
    return bytes;
  }

  /** Returns the length of the content, without reading it. */
  public int length() {
    return length;
  }

  /**
   * Returns a measure of the bytes of this and all beneath it. Commands can see it, so it does not
   * depend on how the member is stored.
   */
  public long weight() {
    return weight(name.length, length());
  }

  static long weight(int nameBytes, int contentBytes) {
    return 20L + nameBytes + contentBytes;
  }
}
