package dev.loam.internal.storage.checkpoint;

import dev.loam.internal.storage.layer.LayerRecord;
import dev.loam.internal.storage.layer.RecordCursor;
import org.jspecify.annotations.Nullable;

/** A walk over the records of consecutive tables. It copies a stretch of them at a time. */
final class RunCursor extends RecordCursor {
  private static final int FIRST_STRETCH_BYTES = 512;
  private static final int LAST_STRETCH_BYTES = 4096;

  /** In place of a parent, for a walk that copies all records into another run. */
  private static final long ALL = -1;

  private final Table[] tables;
  private final long onlyParent;
  private byte @Nullable [] from;

  private int tableIndex;
  private int offset;
  private int nextOffset;

  private byte[] stretch = {};
  private int stretchOffset;
  private int stretchBytes;

  /** Makes a walk over a parent's members from a name on, none of which lies before a place. */
  RunCursor(Table[] tables, int tableIndex, int offset, long parent, byte @Nullable [] from) {
    this.tables = tables;
    this.tableIndex = tableIndex;
    this.nextOffset = offset;
    this.onlyParent = parent;
    this.from = from;
  }

  /**
   * Makes a walk over all records. What is copied gets new checksums, so it checks the old ones.
   */
  static RunCursor over(Table[] tables) {
    return new RunCursor(tables, -1, 0, ALL, null);
  }

  /** Returns the table of the current record, or null after the last. */
  @Nullable Table table() {
    return tableIndex < tables.length ? tables[tableIndex] : null;
  }

  int offset() {
    return offset;
  }

  @Override
  public boolean next() {
    while (step()) {
      if (onlyParent == ALL) {
        return true;
      } else if (parent > onlyParent) {
        tableIndex = tables.length;
      } else if (from == null || compareTo(onlyParent, from, 0, from.length) >= 0) {
        from = null;
        return true;
      }
    }
    return false;
  }

  private boolean step() {
    if (tableIndex >= tables.length
        || ((tableIndex < 0 || nextOffset >= tables[tableIndex].recordBytes) && !nextTable())) {
      return false;
    }
    Table table = tables[tableIndex];
    offset = nextOffset;
    int place = offset - stretchOffset;
    if (place + Character.BYTES > stretchBytes
        || place + LayerRecord.bytesAt(stretch, place) > stretchBytes) {
      copyStretch(table);
      place = 0;
    }
    table.parse(this, stretch, place, offset);
    nextOffset = offset + end - at + (large == null ? 0 : large.length());
    return true;
  }

  private boolean nextTable() {
    if (++tableIndex == tables.length) {
      return false;
    }
    Table table = tables[tableIndex];
    if (onlyParent == ALL && (tableIndex == 0 || tables[tableIndex - 1].part != table.part)) {
      table.part.checkAll();
    }
    nextOffset = table.firstOffset;
    stretchOffset = nextOffset;
    stretchBytes = 0;
    return true;
  }

  /** Beyond the record itself it copies nothing of a further block, which may be damaged. */
  private void copyStretch(Table table) {
    int inBlock = PartWriter.BLOCK_BYTES - (int) ((table.start + offset) % PartWriter.BLOCK_BYTES);
    // Large records mostly come in a row, and of them only the heads are needed.
    int ahead = large == null ? 4 * stretch.length + FIRST_STRETCH_BYTES : 0;
    int wanted = Math.min(inBlock, Math.min(LAST_STRETCH_BYTES, ahead));
    int length = Math.max(table.bytesAt(offset), Math.min(wanted, table.recordBytes - offset));
    if (length > stretch.length) {
      stretch = new byte[length];
    }
    table.copy(offset, stretch, length);
    stretchOffset = offset;
    stretchBytes = length;
  }
}
