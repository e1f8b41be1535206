package dev.loam.internal.storage.tree;

import org.jspecify.annotations.Nullable;

/** A branch's members in some layers, tombstones included, ordered by their unsigned bytes. */
public interface Members {
  @Nullable Member find(byte[] name);

  /** Returns the members from this name on. */
  Cursor from(byte[] name);

  /**
   * Returns all members for one who only copies them. A leaf may come as a {@link Verbatim}, which
   * is good until the next member is asked for.
   */
  default Cursor toCopy() {
    return from(Member.NO_BYTES);
  }

  /** Notes where in memory a {@link #find} of this name would look. */
  default void foresee(byte[] name, Prefetch prefetch) {}

  static Members none() {
    return Page.EMPTY;
  }

  /** A walk over members. */
  interface Cursor {
    /** Returns the next member, or null after the last. */
    @Nullable Member next();
  }
}
