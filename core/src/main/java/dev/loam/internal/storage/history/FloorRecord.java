package dev.loam.internal.storage.history;

import dev.loam.Key;
import dev.loam.internal.storage.layer.RecordBuilder;
import dev.loam.internal.value.codec.Decoder;
import dev.loam.internal.value.codec.Encoder;
import org.jspecify.annotations.Nullable;

/**
 * What is stored about where one subtree's history starts. The record is named by the key's {@link
 * NameTags}, so forgetting a key does not store its name.
 *
 * @param dropped the last revision whose entries retention has dropped. No read of a key that is
 *     above this one can go further back either.
 * @param forgotten the last revision whose entries were forgotten on purpose. A read of a key that
 *     is above this one can go further back, and leaves this one out.
 * @param timeMillis the time of the later of those two
 * @param keepMillis how long a policy keeps the history, or {@link #INHERIT} or {@link #NOTHING}.
 *     With a policy, the floors above do not apply.
 * @param key the key, if a policy keeps nothing of it
 */
public record FloorRecord(
    long dropped, long forgotten, long timeMillis, long keepMillis, @Nullable Key key) {
  public static final long INHERIT = 0;
  public static final long NOTHING = -1;
  public static final FloorRecord NONE = new FloorRecord(0, 0, 0, INHERIT, null);

  public FloorRecord droppedThrough(long revision, long millis) {
    return new FloorRecord(
        Math.max(dropped, revision), forgotten, Math.max(timeMillis, millis), keepMillis, key);
  }

  public FloorRecord forgottenThrough(long revision, long millis) {
    return new FloorRecord(
        dropped, Math.max(forgotten, revision), Math.max(timeMillis, millis), keepMillis, key);
  }

  public Encoder encode(Encoder out) {
    out.number(dropped).number(forgotten).number(timeMillis).signed(keepMillis).flag(key != null);
    return key == null ? out : out.key(key);
  }

  public static FloorRecord decode(Decoder in) {
    return new FloorRecord(
        in.number(), in.number(), in.number(), in.signed(), in.flag() ? in.key() : null);
  }

  public RecordBuilder build(RecordBuilder record, byte[] name) {
    HistoryRecords.begin(record, HistoryRecords.FLOORS, name, HistoryRecords.NEVER);
    byte[] content = encode(new Encoder()).toByteArray();
    return record.end(content, 0, content.length);
  }
}
