package dev.loam.internal.storage.checkpoint;

import dev.loam.LoamException;
import dev.loam.internal.storage.layer.Layer;
import dev.loam.internal.storage.layer.LayerRecord;
import dev.loam.internal.storage.layer.RecordCursor;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A table for salvage, whose walks skip what cannot be read and report that they have. */
record DamagedTable(Table table, Runnable onLoss) implements Layer {
  @Override
  public @Nullable LayerRecord find(long hash, long parent, byte[] name) {
    List<RecordCursor> cursors = new ArrayList<>();
    addCursors(parent, name, cursors);
    boolean isThere =
        !cursors.isEmpty()
            && cursors.get(0).next()
            && cursors.get(0).hasKey(parent, name, 0, name.length);
    return isThere ? cursors.get(0) : null;
  }

  @Override
  public void addCursors(long parent, byte[] from, List<RecordCursor> cursors) {
    int offset;
    try {
      offset = table.firstMemberOf(parent);
    } catch (LoamException damage) {
      offset = 0;
    }
    if (offset >= 0) {
      cursors.add(new Skipping(parent, from, Math.max(offset, table.firstOffset)));
    }
  }

  @Override
  public RecordCursor records() {
    throw new UnsupportedOperationException("salvage walks the tree from its root");
  }

  private final class Skipping extends RecordCursor {
    private final long onlyParent;
    private final byte[] from;
    private RunCursor records;

    Skipping(long parent, byte[] from, int offset) {
      this.onlyParent = parent;
      this.from = from;
      this.records = cursorAt(offset);
    }

    private RunCursor cursorAt(int offset) {
      return new RunCursor(new Table[] {table}, 0, offset, onlyParent, from);
    }

    @Override
    public boolean next() {
      while (true) {
        try {
          if (!records.next()) {
            return false;
          } else if (records.large != null) {
            records.large.read(0, records.large.length());
          }
          parse(records.array, records.at);
          large = records.large;
          return true;
        } catch (LoamException damage) {
          records = cursorAt(resumeAfter(records.offset()));
        }
      }
    }

    /** Returns the next place at which a record is known to start and can be read. */
    private int resumeAfter(int offset) {
      for (int i = 0; i < table.restartCount; i++) {
        try {
          int restart = table.restart(i);
          if (restart > offset) {
            if (table.read(restart).parent >= onlyParent) {
              onLoss.run();
            }
            return restart;
          }
        } catch (LoamException moreDamage) {
          // The next restart may be readable.
        }
      }
      onLoss.run();
      return table.recordBytes;
    }
  }
}
