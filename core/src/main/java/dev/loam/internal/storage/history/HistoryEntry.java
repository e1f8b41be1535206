package dev.loam.internal.storage.history;

import dev.loam.Key;
import dev.loam.internal.storage.layer.Names;
import dev.loam.internal.value.Packed;
import dev.loam.internal.value.codec.Decoder;
import dev.loam.internal.value.codec.Encoder;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * One change with what it has replaced, parsed where it lies in a chunk. It does not hold the new
 * value, which is either still in the tree or in the entry that has replaced it in turn.
 *
 * <pre>
 * entry  {@link EntryHead head} | depth | name... | age... | old?
 * name   as it is, or as one of the {@link NameTags} once it has expired
 * age    for each ancestor but the root, how many revisions ago it had last changed
 * old    fieldBytes:1 | fields | content
 * </pre>
 */
public final class HistoryEntry extends EntryHead {
  public final byte[] array;
  public final int at;
  public final int end;
  public final int depth;
  private final int namesAt;

  public HistoryEntry(byte[] array, int at) {
    this.array = array;
    this.at = at;
    this.end = at + bytesAt(array, at);
    Decoder in = Decoder.trusted(array, at + LENGTH_BYTES, end);
    read(in);
    this.depth = (int) in.number();
    this.namesAt = in.position();
  }

  /** Returns a decoder that stands at the first name. */
  Decoder names() {
    return Decoder.trusted(array, namesAt, end);
  }

  private Decoder ages() {
    Decoder in = names();
    for (int level = 0; level < depth; level++) {
      in.skipBytes();
    }
    return in;
  }

  /** Returns the key, or null if some of it has been erased. */
  public @Nullable Key key() {
    byte[][] names = new byte[depth][];
    Decoder in = names();
    for (int level = 0; level < depth; level++) {
      names[level] = in.bytes();
      if (NameTags.isTag(names[level], 0, names[level].length)) {
        return null;
      }
    }
    return Packed.key(names);
  }

  /** Returns the names up to the first that has been erased. */
  public byte[][] readableNames() {
    byte[][] names = new byte[depth][];
    Decoder in = names();
    for (int level = 0; level < depth; level++) {
      names[level] = in.bytes();
      if (NameTags.isTag(names[level], 0, names[level].length)) {
        return Arrays.copyOf(names, level);
      }
    }
    return names;
  }

  public long[] tags() {
    long[] tags = new long[depth];
    Decoder in = names();
    for (int level = 0; level < depth; level++) {
      tags[level] = NameTags.of(array, in.skipBytes(), in.position());
    }
    return tags;
  }

  /** Returns whether the entry's key is at, beneath or above another. */
  public boolean concerns(Key key) {
    Decoder in = names();
    for (int level = 0; level < Math.min(depth, key.size()); level++) {
      byte[] name = Packed.name(key, level);
      int from = in.skipBytes();
      boolean isSame =
          NameTags.isTag(array, from, in.position())
              ? Names.number(array, from) == NameTags.of(name)
              : Names.equal(array, from, in.position(), name, 0, name.length);
      if (!isSame) {
        return false;
      }
    }
    return true;
  }

  /** Returns the revision that the ancestor with so many names had before the change. */
  public long revisionBefore(int ancestorDepth) {
    Decoder in = ages();
    for (int level = 1; level < ancestorDepth; level++) {
      in.number();
    }
    return revision - in.number();
  }

  /** Returns where what was replaced starts, which is {@link #end} if there was nothing. */
  public int oldAt() {
    Decoder in = ages();
    for (int level = 1; level < depth; level++) {
      in.number();
    }
    return in.position();
  }

  /** Returns when the entry next needs erasure. */
  public long dueMillis() {
    return has(ERASED) ? HistoryRecords.NEVER : endMillis;
  }

  /** Returns whether the old content has expired. */
  public boolean hasEnded(long nowMillis) {
    return has(ENDED) || endMillis <= nowMillis;
  }

  /**
   * Writes the entry again up to what it keeps, with its present head, and returns where it starts.
   *
   * @param readableDepth how many names stay as they are. The others become tags.
   */
  public int rewrite(Encoder out, int readableDepth) {
    int start = write(out);
    out.number(depth);
    Decoder in = names();
    for (int level = 0; level < depth; level++) {
      byte[] name = in.bytes();
      out.bytes(level < readableDepth ? name : Names.ofNumber(NameTags.of(name)));
    }
    out.raw(array, in.position(), oldAt() - in.position());
    return start;
  }
}
