package dev.loam.internal.storage.log;

/**
 * A position in the log, packed into one long that grows as the log does: a segment's number, and a
 * block in that segment.
 */
public final class Position {
  private static final int BLOCK_BITS = 16;

  /** The exclusive upper bound on the blocks in a segment. */
  static final int BLOCKS = 1 << BLOCK_BITS;

  /** Where a new store's first frame goes. */
  public static final long FIRST = startOf(1);

  private Position() {}

  public static long of(long segment, int block) {
    return (segment << BLOCK_BITS) | block;
  }

  /** Returns the place of a segment's first frame after its header. */
  public static long startOf(long segment) {
    return of(segment, 1);
  }

  public static long segment(long position) {
    return position >>> BLOCK_BITS;
  }

  public static int block(long position) {
    return (int) position & ((1 << BLOCK_BITS) - 1);
  }
}
