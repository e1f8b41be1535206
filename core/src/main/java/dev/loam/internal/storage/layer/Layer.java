package dev.loam.internal.storage.layer;

import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An immutable set of records with distinct keys, tombstones included. */
public interface Layer {
  /** Returns the record with a key, given that key's {@link Names#hash}. */
  @Nullable LayerRecord find(long hash, long parent, byte[] name);

  /**
   * The same, given the place that {@link #prefetch} has noted for the key. It may return the given
   * record, after making it show the one that it has found.
   */
  default @Nullable LayerRecord findAt(
      long place, long hash, long parent, byte[] name, LayerRecord spare) {
    return find(hash, parent, name);
  }

  /** Adds cursors that together give a parent's members from a name on. */
  void addCursors(long parent, byte[] from, List<RecordCursor> cursors);

  /** Returns whether {@link #addBackwardCursors} works, as it does in all but the first format. */
  default boolean canWalkBackward() {
    return false;
  }

  /** Adds cursors that together give a parent's members before a name, the last one first. */
  default void addBackwardCursors(long parent, byte[] before, List<RecordCursor> cursors) {
    throw new UnsupportedOperationException("this layer can only be read forwards");
  }

  /** Returns false if no branch has a member here, so that a prefetch can pass it over. */
  default boolean holdsMembers() {
    return true;
  }

  /** Starts a walk over all records. */
  RecordCursor records();

  /**
   * Fetches from memory what the open look-ups will need, and sets their {@link Lookups#places}. A
   * place is 0 only if the layer certainly lacks the key.
   */
  default void prefetch(Lookups lookups) {
    Arrays.fill(lookups.places, 1);
  }
}
