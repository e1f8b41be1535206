package dev.loam.internal.storage.history;

import dev.loam.internal.storage.layer.LayerRecord;
import dev.loam.internal.storage.layer.RecordBuilder;
import dev.loam.internal.value.codec.Encoder;
import java.util.Arrays;

/**
 * The parents of the history's records, which no branch has as its number. The fields of each such
 * record start with the time at which something in it must be erased.
 */
public final class HistoryRecords {
  /** In place of a time, for what never has to be erased. */
  public static final long NEVER = Long.MAX_VALUE;

  /** With a branch's number added, the parent of the {@link HistoryTombstone}s of its members. */
  public static final long TOMBSTONES = 3L << 61;

  /** The chunks of the {@link EntryStream}. */
  public static final long CHUNKS = Long.MAX_VALUE - 5;

  /** Old content that is too large for a chunk, named like the entry that it belongs to. */
  public static final long CONTENTS = Long.MAX_VALUE - 4;

  public static final long FLOORS = Long.MAX_VALUE - 3;
  public static final long LEDGER = Long.MAX_VALUE - 2;

  private HistoryRecords() {}

  public static boolean owns(long parent) {
    return parent >= TOMBSTONES && parent <= LEDGER;
  }

  /** Returns whether a record holds something of the past, rather than the rules for that. */
  public static boolean holdsPast(long parent) {
    return parent >= TOMBSTONES && parent < FLOORS;
  }

  /** Starts a record, and returns the encoder that takes its other fields. */
  public static Encoder begin(RecordBuilder record, long parent, byte[] name, long dueMillis) {
    // NEVER wraps round, and so takes one byte.
    return record.begin(parent, name, 0, dueMillis).number((dueMillis + 1) & NEVER);
  }

  /** Returns when something in one of the history's records must be erased. */
  public static long dueMillis(LayerRecord record) {
    return record.isTombstone() ? NEVER : (record.metadata().number() - 1) & NEVER;
  }

  public static byte[] content(LayerRecord record) {
    return record.large != null
        ? record.large.read(0, record.large.length())
        : Arrays.copyOfRange(record.array, record.contentAt, record.end);
  }

  /** Returns about the bytes that a record takes in a run. */
  public static long storedBytes(LayerRecord record) {
    return 8L + record.end - record.at + (record.large == null ? 0 : record.large.length());
  }
}
