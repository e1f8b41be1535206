package dev.loam.internal.storage.tree;

import dev.loam.Key;
import dev.loam.internal.storage.history.Chunk;
import dev.loam.internal.storage.history.EntryHead;
import dev.loam.internal.storage.history.Floor;
import dev.loam.internal.storage.history.FloorRecord;
import dev.loam.internal.storage.history.HistoryEdit;
import dev.loam.internal.storage.history.HistoryLedger;
import dev.loam.internal.storage.history.HistoryRecords;
import dev.loam.internal.storage.history.HistoryTombstone;
import dev.loam.internal.storage.history.NameTags;
import dev.loam.internal.storage.layer.LayerRecord;
import dev.loam.internal.storage.layer.RecordBuilder;
import dev.loam.internal.value.codec.Encoder;
import org.jspecify.annotations.Nullable;

/** Adds a draft's entries to the history, in chunks, and keeps the ledger and the floors. */
final class HistoryWriter {
  private final RecordWriter records;
  private final RecordBuilder record = new RecordBuilder();
  private Chunk chunk;

  /** Whether a savepoint may need the open chunk again, so that the next needs its own buffer. */
  private boolean isChunkSaved;

  private @Nullable HistoryLedger ledger;

  /** What is yet to be added to the ledger. */
  private long addedBytes;

  private long peakWeight;
  private long lastMillis;

  /** See {@link Tree#historyDueMillis}. */
  long dueMillis;

  /** The history up to some moment. */
  record Mark(Chunk chunk, int chunkBytes, long addedBytes) {}

  HistoryWriter(RecordWriter records) {
    this.records = records;
    this.chunk = new Chunk(records.top().chunkBuffer());
  }

  /** Returns the encoder that takes the next entry. Call {@link #added} when it is whole. */
  Encoder entries() {
    return chunk.entries;
  }

  void added(EntryHead entry, long liveWeight) {
    chunk.note(entry);
    dueMillis = Math.min(dueMillis, entry.endMillis);
    peakWeight = Math.max(peakWeight, liveWeight);
    lastMillis = entry.timeMillis;
    if (chunk.entries.size() >= Chunk.FULL_BYTES) {
      seal();
    }
  }

  /** Stores the open chunk, so that a snapshot of the memtable holds every entry. */
  void seal() {
    if (!chunk.isEmpty()) {
      put(chunk.build(record));
      chunk = new Chunk(isChunkSaved ? new Encoder(1024) : chunk.entries);
      isChunkSaved = false;
    }
  }

  /** Returns the last removal of a name. */
  @Nullable HistoryTombstone findTombstone(long branch, byte[] name) {
    LayerRecord found = records.findRecord(HistoryRecords.TOMBSTONES + branch, name);
    return found == null ? null : HistoryTombstone.of(found);
  }

  /** Stores a tombstone, and returns the bytes that it takes. */
  long put(HistoryTombstone tombstone, long branch, byte[] name, Key key) {
    return put(tombstone.build(record, branch, name, NameTags.of(key)));
  }

  /** Stores old content that is too large for a chunk, without copying it. */
  long putContent(EntryHead entry, Member old) {
    HistoryRecords.begin(record, HistoryRecords.CONTENTS, entry.moment().name(), entry.endMillis);
    return put(
        old.large == null ? record.end(old.array, old.from, old.length) : record.end(old.large));
  }

  private long put(RecordBuilder built) {
    records.put(built);
    long bytes = HistoryRecords.storedBytes(built.showIn(new LayerRecord()));
    addedBytes += bytes;
    return bytes;
  }

  /** Returns the ledger. The store's first use of it starts its history, after this revision. */
  HistoryLedger ledger(long revision, long timeMillis) {
    if (ledger == null) {
      LayerRecord stored = records.findRecord(HistoryRecords.LEDGER, HistoryLedger.NAME);
      ledger = HistoryLedger.of(stored);
      if (stored == null) {
        ledger.reviewMillis = timeMillis + HistoryLedger.KEPT_DAYS * HistoryLedger.DAY_MILLIS;
        records.put(ledger.build(record));
        setFloor(Member.NO_BYTES, FloorRecord.NONE.droppedThrough(revision, timeMillis));
      }
    }
    return ledger;
  }

  /** Returns the root's floor. It stays with the memtable, since loading it takes a walk. */
  Floor floors() {
    TopLayer top = records.top();
    Floor known = top.writersFloors;
    if (known == null) {
      known = Floor.load(records.layers(), 0, 0);
      top.writersFloors = known;
    }
    return known;
  }

  void apply(HistoryEdit edit, long revision, long timeMillis) {
    HistoryLedger own = ledger(revision, timeMillis);
    if (edit instanceof HistoryEdit.SetFloor floor) {
      FloorRecord stored = floor.record();
      setFloor(NameTags.join(floor.path()), stored);
      if (stored != null && stored.keepMillis() == FloorRecord.NOTHING) {
        own.hasExemptions = true;
      } else if (stored != null && stored.keepMillis() > 0) {
        own.reviewMillis = Math.min(own.reviewMillis, timeMillis + stored.keepMillis());
      }
    } else if (edit instanceof HistoryEdit.Reviewed review) {
      own.bytes = review.keptBytes();
      own.reviewBytes = review.nextBytes();
      own.reviewMillis = review.nextMillis();
    } else if (edit instanceof HistoryEdit.StartAfresh) {
      own.bytes = 0;
      for (Floor floor : floors().stored()) {
        boolean stays = floor.path.length == 0 || floor.own().keepMillis() != FloorRecord.INHERIT;
        FloorRecord raised = floor.own().droppedThrough(revision, timeMillis);
        setFloor(NameTags.join(floor.path), stays ? raised : null);
      }
    } else if (edit instanceof HistoryEdit.RaiseHorizon) {
      own.horizonMillis = Math.max(own.horizonMillis, timeMillis);
    }
    records.put(own.build(record));
  }

  private void setFloor(byte[] name, @Nullable FloorRecord floor) {
    if (floor == null) {
      records.putTombstone(HistoryRecords.FLOORS, name, false);
    } else {
      records.put(floor.build(record, name));
    }
    records.top().writersFloors = null;
  }

  Mark mark() {
    isChunkSaved = true;
    return new Mark(chunk, chunk.entries.size(), addedBytes);
  }

  /** Goes back to a mark. The records since then have been undone. */
  void restore(Mark mark) {
    chunk = mark.chunk;
    if (chunk.entries.size() != mark.chunkBytes) {
      chunk.cutTo(mark.chunkBytes);
    }
    isChunkSaved = true;
    addedBytes = mark.addedBytes;
    ledger = null;
    records.top().writersFloors = null;
  }

  /** Stores all that is left, at the end of a batch of commits. */
  void finish() {
    seal();
    if (addedBytes > 0) {
      HistoryLedger own = ledger(0, lastMillis);
      own.bytes += addedBytes;
      own.notePeak(peakWeight, lastMillis);
      records.put(own.build(record));
    }
  }
}
