package dev.loam.internal.storage.layer;

import dev.loam.internal.value.codec.Decoder;
import dev.loam.internal.value.codec.Encoder;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * One record, parsed where it lies in an array. Memtables and runs hold the same bytes, so flushes
 * and merges copy records without decoding them. Fields without a width are numbers as {@link
 * Encoder} writes them, and the others are little-endian.
 *
 * <pre>
 * record   recordBytes:2 | flags:1 | metadataBytes:1 | parent | nameBytes | name | metadata | content
 * flags    1 a tombstone, 2 large, 4 expiring; the other five bits are the tree's
 * metadata the minute in which it is likely to expire, if it is expiring; then the tree's fields
 * content  for a large record only its length, in 4 bytes; the layer keeps the content elsewhere
 * </pre>
 */
public class LayerRecord {
  public static final int TOMBSTONE = 1;
  static final int LARGE = 2;
  static final int EXPIRING = 4;

  /** The lowest flag that this package leaves to the tree. */
  public static final int FIRST_FREE_FLAG = 8;

  /** Longer content makes a record large. */
  public static final int INLINE_CONTENT_BYTES = 4096;

  static final int FIXED_BYTES = 4;
  static final long MINUTE_MILLIS = 60_000;
  static final byte[] NOTHING = {};

  public byte[] array = NOTHING;
  public int at;
  public int end;
  public int flags;
  public long parent;
  public int nameAt;
  public int nameEnd;
  public int contentAt;
  public @Nullable LargeContent large;

  /** Returns the size of the record at a place, without any large content. */
  public static int bytesAt(byte[] array, int at) {
    return (array[at] & 0xFF) | (array[at + 1] & 0xFF) << 8;
  }

  /** Makes this the record at a place. For a large one, the caller then sets {@link #large}. */
  @SuppressWarnings("ReferenceEquality") // Storing a reference costs the collector, even the same.
  public final void parse(byte[] bytes, int from) {
    if (array != bytes) {
      array = bytes;
    }
    at = from;
    end = from + bytesAt(bytes, from);
    flags = bytes[from + 2] & 0xFF;
    int next = from + FIXED_BYTES;
    int b = bytes[next++];
    long number = b & 0x7F;
    for (int shift = 7; b < 0; shift += 7) {
      b = bytes[next++];
      number |= (b & 0x7FL) << shift;
    }
    parent = number;
    b = bytes[next++];
    int nameBytes = b & 0x7F;
    for (int shift = 7; b < 0; shift += 7) {
      b = bytes[next++];
      nameBytes |= (b & 0x7F) << shift;
    }
    nameAt = next;
    nameEnd = next + nameBytes;
    contentAt = nameEnd + (bytes[from + 3] & 0xFF);
    large = null;
  }

  /** Returns an array into which a layer can copy a record's bytes, to {@link #parse} them. */
  public byte[] roomFor(int bytes) {
    return new byte[bytes];
  }

  public final boolean isTombstone() {
    return (flags & TOMBSTONE) != 0;
  }

  public final boolean isLarge() {
    return (flags & LARGE) != 0;
  }

  /** Returns the length of a large record's content. */
  public final int largeBytes() {
    return (int) Decoder.trusted(array, contentAt, end).fixed(Integer.BYTES);
  }

  /**
   * Returns roughly when the record will be erased, or {@link Long#MAX_VALUE} if it is meant to
   * stay. This decides only which file it goes into.
   */
  public final long likelyEndMillis() {
    return (flags & EXPIRING) == 0
        ? Long.MAX_VALUE
        : Decoder.trusted(array, nameEnd, contentAt).number() * MINUTE_MILLIS;
  }

  /** Returns a decoder of the tree's fields. */
  public final Decoder metadata() {
    return Decoder.trusted(array, metadataAt(), contentAt);
  }

  /** Returns where the tree's fields start. */
  public final int metadataAt() {
    int start = nameEnd;
    for (boolean isInMinute = (flags & EXPIRING) != 0; isInMinute; start++) {
      isInMinute = array[start] < 0;
    }
    return start;
  }

  public final byte[] name() {
    return Arrays.copyOfRange(array, nameAt, nameEnd);
  }

  public final long hash(long seed) {
    return Names.hash(seed, parent, array, nameAt, nameEnd);
  }

  public final boolean hasKey(long otherParent, byte[] name, int from, int to) {
    return parent == otherParent && Names.equal(array, nameAt, nameEnd, name, from, to);
  }

  public final int compareTo(long otherParent, byte[] name, int from, int to) {
    return parent != otherParent
        ? Long.compare(parent, otherParent)
        : Names.compare(array, nameAt, nameEnd, name, from, to);
  }
}
