package dev.loam.internal.storage.history;

import dev.loam.internal.storage.layer.LayerRecord;
import dev.loam.internal.storage.layer.RecordBuilder;
import dev.loam.internal.value.codec.Decoder;

/**
 * The last removal of a branch's member. Its record has the member's name, so a branch's tombstones
 * can be walked beside its members. The removal's entry leads to the one before.
 *
 * <p>Unlike a layer's tombstone, it hides no older record: it only starts the chain of entries.
 *
 * @param endMillis when all that the name has ever held will have expired
 */
public record HistoryTombstone(Moment removal, long endMillis) {
  public static HistoryTombstone of(LayerRecord record) {
    Decoder in = record.metadata();
    in.number();
    return new HistoryTombstone(
        new Moment(in.number(), (int) in.number()), HistoryRecords.dueMillis(record));
  }

  /** Builds the record. Its content is the tags of the key whose floor decides its end. */
  public RecordBuilder build(RecordBuilder record, long branch, byte[] name, long[] tags) {
    HistoryRecords.begin(record, HistoryRecords.TOMBSTONES + branch, name, endMillis)
        .number(removal.revision())
        .number(removal.step());
    byte[] content = NameTags.join(tags);
    return record.end(content, 0, content.length);
  }
}
