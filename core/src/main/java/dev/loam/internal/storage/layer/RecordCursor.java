package dev.loam.internal.storage.layer;

/**
 * A walk over records in the order of their keys. The cursor is itself the current record, whose
 * array it may use again for the next.
 */
public abstract class RecordCursor extends LayerRecord {
  /** Moves to the next record, at first to the first, and returns whether there is one. */
  public abstract boolean next();
}
