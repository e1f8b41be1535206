package dev.loam.internal.storage.disk;

import java.nio.ByteBuffer;

/**
 * A memory-mapped file. A buffer holds at most 2 GiB, so a large file is seen through windows,
 * which overlap so that anything up to {@link #OVERLAP_BYTES} long lies entirely within the window
 * in which it starts.
 *
 * @param windows little-endian buffers, each starting {@link #STRIDE_BYTES} after the one before
 */
public record MappedFile(ByteBuffer[] windows, long size) {
  public static final int STRIDE_BYTES = 1 << 30;
  public static final int OVERLAP_BYTES = 128 << 20;

  public ByteBuffer window(long position) {
    return windows[(int) (position / STRIDE_BYTES)];
  }

  public static int indexInWindow(long position) {
    return (int) position & (STRIDE_BYTES - 1);
  }
}
