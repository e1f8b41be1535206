package dev.loam.internal.storage.history;

import dev.loam.internal.storage.layer.LayerRecord;
import dev.loam.internal.storage.layer.Layers;
import dev.loam.internal.storage.layer.MergeCursor;
import dev.loam.internal.storage.layer.RecordCursor;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The entries that some layers hold, in order, whether or not they are still kept. */
public final class EntryStream {
  private static final byte[] NO_ENTRIES = {};

  private final Layers layers;

  /** The last chunk that a look-up has needed, since the next often needs the same. */
  private byte[] recent = NO_ENTRIES;

  private Moment recentEnd = new Moment(0, 0);

  public EntryStream(Layers layers) {
    this.layers = layers;
  }

  /** Starts a walk over the chunks, from the one that may hold a moment. */
  public MergeCursor chunksFrom(Moment moment) {
    List<RecordCursor> cursors = new ArrayList<>();
    layers.addCursors(HistoryRecords.CHUNKS, moment.name(), cursors);
    return new MergeCursor(cursors);
  }

  /** Starts a walk at the first entry that is not before a moment. */
  public Cursor from(Moment moment) {
    return new Cursor(moment);
  }

  /** Returns the entry at a moment, unless it has been dropped. */
  public @Nullable HistoryEntry find(Moment moment) {
    HistoryEntry entry = from(moment).next();
    return entry != null && entry.moment().equals(moment) ? entry : null;
  }

  /** Returns the last revision of a time or before it that has an entry, or 0 if there is none. */
  public long revisionAt(long timeMillis, long newestRevision) {
    long found = 0;
    long high = newestRevision;
    for (long low = 0, middle = 0; low <= high; middle = (low + high) >>> 1) {
      HistoryEntry entry = from(new Moment(middle, 0)).next();
      if (entry == null || entry.timeMillis > timeMillis) {
        high = middle - 1;
      } else {
        found = entry.revision;
        low = found + 1;
      }
    }
    return found;
  }

  /** A walk over entries. */
  public final class Cursor {
    private Moment start;
    private @Nullable MergeCursor chunks;
    private byte[] chunk = NO_ENTRIES;
    private int at;

    private Cursor(Moment from) {
      start = from;
      if (recent.length > 0 && !recentEnd.precedes(from) && !from.precedes(firstOf(recent))) {
        enter(recent);
        start = new Moment(recentEnd.revision(), recentEnd.step() + 1);
        skipTo(from);
      }
    }

    private static Moment firstOf(byte[] chunk) {
      return new HistoryEntry(chunk, 0).moment();
    }

    /** Returns the next entry, or null after the last. */
    public @Nullable HistoryEntry next() {
      while (at == chunk.length) {
        boolean isFirst = chunks == null;
        chunks = chunks == null ? chunksFrom(start) : chunks;
        LayerRecord record = chunks.next();
        if (record == null) {
          return null;
        }
        enter(HistoryRecords.content(record));
        if (isFirst) {
          recent = chunk;
          recentEnd = Moment.named(record.name());
          skipTo(start);
        }
      }
      HistoryEntry entry = new HistoryEntry(chunk, at);
      at = entry.end;
      return entry;
    }

    private void enter(byte[] entries) {
      chunk = entries;
      at = 0;
    }

    private void skipTo(Moment moment) {
      while (at < chunk.length && EntryHead.isBefore(chunk, at, moment)) {
        at += EntryHead.bytesAt(chunk, at);
      }
    }
  }
}
