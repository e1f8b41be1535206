package dev.loam.internal.storage.layer;

/** A walk over records in the order of their keys. The cursor is itself the current record. */
public abstract class RecordCursor extends LayerRecord {
  /** Moves to the next record, at first to the first, and returns whether there is one. */
  public abstract boolean next();
}
