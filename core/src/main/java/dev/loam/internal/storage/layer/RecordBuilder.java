package dev.loam.internal.storage.layer;

import dev.loam.internal.value.Limits;
import dev.loam.internal.value.codec.Encoder;
import org.jspecify.annotations.Nullable;

/** Puts a {@link LayerRecord} together. One builder serves any number of records in turn. */
public final class RecordBuilder {
  private static final int LONGEST_NAME_BYTES = 56 << 10;

  /** The record so far. It is whole once its content has been given. */
  final Encoder out = new Encoder(256);

  long parent;
  int nameAt;
  int nameEnd;
  @Nullable LargeContent large;

  /**
   * Starts a record, and returns the encoder that takes the tree's fields.
   *
   * @param likelyEndMillis see {@link LayerRecord#likelyEndMillis}
   */
  public Encoder begin(long newParent, byte[] name, int flags, long likelyEndMillis) {
    if (name.length > LONGEST_NAME_BYTES) {
      throw Limits.exceeded("a name", "56 KiB");
    }
    boolean isExpiring = likelyEndMillis != Long.MAX_VALUE;
    out.truncate(0);
    out.fixed((flags | (isExpiring ? LayerRecord.EXPIRING : 0)) << 16, LayerRecord.FIXED_BYTES);
    out.number(newParent).bytes(name);
    parent = newParent;
    nameEnd = out.size();
    nameAt = nameEnd - name.length;
    large = null;
    return isExpiring ? out.number(Math.max(0, likelyEndMillis) / LayerRecord.MINUTE_MILLIS) : out;
  }

  /** Ends a record that has no content. */
  public RecordBuilder end() {
    return end(LayerRecord.NOTHING, 0, 0);
  }

  /** Ends the record with its content. Large content is kept, so nobody may change it. */
  public RecordBuilder end(byte[] content, int from, int length) {
    if (length > LayerRecord.INLINE_CONTENT_BYTES) {
      return end(new LargeContent.InHeap(new LargeContent.InHeap(content).read(from, length)));
    }
    endMetadata();
    out.raw(content, from, length);
    return endRecord();
  }

  public RecordBuilder end(LargeContent content) {
    endMetadata();
    large = content;
    out.fixed(content.length(), Integer.BYTES).array()[2] |= LayerRecord.LARGE;
    return endRecord();
  }

  private void endMetadata() {
    out.array()[3] = (byte) (out.size() - nameEnd);
  }

  private RecordBuilder endRecord() {
    out.array()[0] = (byte) out.size();
    out.array()[1] = (byte) (out.size() >>> 8);
    return this;
  }

  /** Makes a record the one that was built. It is good until the next one is begun. */
  public <T extends LayerRecord> T showIn(T record) {
    record.parse(out.array(), 0);
    record.large = large;
    return record;
  }
}
