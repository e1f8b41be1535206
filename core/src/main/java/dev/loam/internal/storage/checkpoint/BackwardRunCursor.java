package dev.loam.internal.storage.checkpoint;

import static java.util.Objects.requireNonNull;

import dev.loam.internal.storage.layer.LayerRecord;
import dev.loam.internal.storage.layer.RecordCursor;
import org.jspecify.annotations.Nullable;

/**
 * A walk over a parent's members in consecutive tables, from the last to the first. A record tells
 * only where the next one starts, so it reads forwards from one restart to the next, and gives
 * those records in reverse.
 */
final class BackwardRunCursor extends RecordCursor {
  private final Table[] tables;
  private final long onlyParent;
  private byte @Nullable [] before;
  private int tableIndex;

  /** The restart whose records are read next, or -1 once the table has none left. */
  private int restart;

  private final @Nullable LayerRecord[] waiting = new LayerRecord[PartWriter.RESTART_RECORDS];
  private int waitingCount;

  /** Makes a walk over the members before a name, none of which lies in a later table. */
  BackwardRunCursor(Table[] tables, int tableIndex, long parent, byte[] before) {
    this.tables = tables;
    this.tableIndex = tableIndex;
    this.onlyParent = parent;
    this.before = before;
    this.restart = tables[tableIndex].restartIndexBefore(parent, before);
  }

  @Override
  public boolean next() {
    while (waitingCount > 0 || readMore()) {
      LayerRecord record = requireNonNull(waiting[--waitingCount]);
      if (record.parent < onlyParent) {
        waitingCount = 0;
        tableIndex = -1;
      } else if (before == null || record.compareTo(onlyParent, before, 0, before.length) < 0) {
        before = null;
        parse(record.array, record.at);
        large = record.large;
        return true;
      }
    }
    return false;
  }

  private boolean readMore() {
    while (waitingCount == 0 && tableIndex >= 0) {
      if (restart >= 0) {
        read(tables[tableIndex]);
      } else if (--tableIndex >= 0) {
        restart = tables[tableIndex].restartCount - 1;
      }
    }
    return waitingCount > 0;
  }

  private void read(Table table) {
    int start = table.restart(restart);
    int stop = restart + 1 < table.restartCount ? table.restart(restart + 1) : table.recordBytes;
    for (int offset = Math.max(start, table.firstOffset); offset < stop; ) {
      LayerRecord record = table.read(offset);
      waiting[waitingCount++] = record;
      offset += record.end - record.at + (record.large == null ? 0 : record.large.length());
    }
    restart = start <= table.firstOffset ? -1 : restart - 1;
  }
}
