package dev.loam.internal.storage.history;

import dev.loam.internal.storage.layer.LayerRecord;
import dev.loam.internal.storage.layer.RecordBuilder;
import dev.loam.internal.value.codec.Decoder;
import dev.loam.internal.value.codec.Encoder;

/**
 * Consecutive entries on their way into one record. That is named by the moment of the last, so a
 * walk from a moment starts at the chunk which holds it. Where chunks are cut depends on how
 * commits were batched, and no reader can tell.
 */
public final class Chunk {
  /** A look-up reads one chunk, and a merge copies it in one piece. */
  public static final int FULL_BYTES = 16 << 10;

  public final Encoder entries;
  private long firstRevision;
  private long heldBytes;
  private long dueMillis = HistoryRecords.NEVER;
  private long lastRevision;
  private int lastStep;

  public Chunk(Encoder buffer) {
    this.entries = buffer;
    buffer.truncate(0);
  }

  /** Counts an entry that has been added to {@link #entries}. */
  public void note(EntryHead entry) {
    firstRevision = firstRevision == 0 ? entry.revision : firstRevision;
    heldBytes += entry.heldBytes;
    dueMillis = entry.has(EntryHead.ERASED) ? dueMillis : Math.min(dueMillis, entry.endMillis);
    lastRevision = entry.revision;
    lastStep = entry.step;
  }

  /** Takes back the entries since the chunk had a size. */
  public void cutTo(int bytes) {
    entries.truncate(bytes);
    firstRevision = 0;
    heldBytes = 0;
    dueMillis = HistoryRecords.NEVER;
    for (int at = 0; at < bytes; at += EntryHead.bytesAt(entries.array(), at)) {
      note(new HistoryEntry(entries.array(), at));
    }
  }

  public boolean isEmpty() {
    return entries.size() == 0;
  }

  public RecordBuilder build(RecordBuilder record) {
    return build(record, new Moment(lastRevision, lastStep).name());
  }

  /** Builds the record under a name that it had before it lost some entries. */
  public RecordBuilder build(RecordBuilder record, byte[] name) {
    HistoryRecords.begin(record, HistoryRecords.CHUNKS, name, dueMillis)
        .number(firstRevision)
        .number(heldBytes);
    byte[] content =
        entries.size() > LayerRecord.INLINE_CONTENT_BYTES ? entries.toByteArray() : entries.array();
    return record.end(content, 0, entries.size());
  }

  public static long firstRevision(LayerRecord chunk) {
    Decoder in = chunk.metadata();
    in.number();
    return in.number();
  }

  /** Returns the sum of the entries' {@link EntryHead#heldBytes}. */
  public static long heldBytes(LayerRecord chunk) {
    Decoder in = chunk.metadata();
    in.number();
    in.number();
    return in.number();
  }
}
