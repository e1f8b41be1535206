package dev.loam.internal.storage.history;

import dev.loam.Key;
import dev.loam.internal.storage.layer.Names;
import dev.loam.internal.value.Packed;

/**
 * Hashes that stand for names which must not be stored, because they have expired or been
 * forgotten. A tag is itself a name, of eight bytes. Its first is one that no UTF-8 holds.
 */
public final class NameTags {
  private static final long MARK = 0xFFL << 56;

  private NameTags() {}

  /** Returns the tag of a name, which may be a tag already. */
  public static long of(byte[] array, int from, int to) {
    return isTag(array, from, to)
        ? Names.number(array, from)
        : Names.hash(0, 0, array, from, to) | MARK;
  }

  public static long of(byte[] name) {
    return of(name, 0, name.length);
  }

  public static long[] of(Key key) {
    long[] tags = new long[key.size()];
    for (int i = 0; i < tags.length; i++) {
      tags[i] = of(Packed.name(key, i));
    }
    return tags;
  }

  static boolean isTag(byte[] array, int from, int to) {
    return to - from == Long.BYTES && array[from] == (byte) 0xFF;
  }

  /** Returns tags one after another. */
  public static byte[] join(long[] tags) {
    byte[] joined = new byte[tags.length * Long.BYTES];
    for (int i = 0; i < tags.length; i++) {
      System.arraycopy(Names.ofNumber(tags[i]), 0, joined, i * Long.BYTES, Long.BYTES);
    }
    return joined;
  }

  public static long[] split(byte[] joined) {
    long[] tags = new long[joined.length / Long.BYTES];
    for (int i = 0; i < tags.length; i++) {
      tags[i] = Names.number(joined, i * Long.BYTES);
    }
    return tags;
  }
}
