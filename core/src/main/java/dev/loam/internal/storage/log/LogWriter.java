package dev.loam.internal.storage.log;

import dev.loam.internal.storage.disk.Disk;
import dev.loam.internal.storage.disk.DiskFile;
import dev.loam.internal.storage.disk.LockName;
import dev.loam.internal.storage.disk.TempFile;
import dev.loam.internal.value.Limits;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Appends to the write-ahead log. The caller holds {@link LockName#LOG}, except to prepare a spare,
 * which is a zero-filled file that will become the next segment.
 */
public final class LogWriter implements Closeable {
  public static final String SPARE = "spare";
  public static final String SPARE_TEMP = "spare.tmp";
  public static final String SEGMENT_TEMP = "log.tmp";

  /**
   * A quiet store's segments are small, and after one that fills quickly the next is twice as
   * large.
   */
  private static final int SMALLEST_BLOCKS = 64;

  private static final int LARGEST_BLOCKS = 2048;
  private static final long BUSY_FILL_NANOS = 10_000_000_000L;
  private static final int SPARE_STEP_BLOCKS = 256;
  private static final int ZEROS_BYTES = 256 << 10;

  private static @Nullable ByteBuffer zeros;

  private final Disk disk;
  private final long salt;
  private @Nullable Segment segment;

  /** It is direct, so that a frame is copied only once on its way to the kernel. */
  private @Nullable ByteBuffer frameBuffer;

  private long startedNanos;
  private boolean hasStartedSegment;
  private volatile int wantedSpareBlocks;

  public LogWriter(Disk disk, long salt) {
    this.disk = disk;
    this.salt = salt;
  }

  /**
   * Returns the position at which to write a payload: the log's end if it fits there, else in a new
   * segment.
   */
  public long makeRoom(long end, long revisionBefore, int payloadBytes) throws IOException {
    Segment current = segmentAt(end);
    int needed = Segment.blocksFor(payloadBytes);
    if (Position.block(end) + needed <= current.blocks) {
      return end;
    } else if (1 + needed >= Position.BLOCKS) {
      throw Limits.exceeded("the commit", "256 MiB in one frame of the log");
    }
    boolean isBusy = hasStartedSegment && System.nanoTime() - startedNanos < BUSY_FILL_NANOS;
    int blocks = isBusy ? Math.min(LARGEST_BLOCKS, 2 * current.blocks) : SMALLEST_BLOCKS;
    if (!useSpare(end, revisionBefore, 1 + needed)) {
      create(end, revisionBefore, Math.max(blocks, 1 + needed), null);
    }
    wantedSpareBlocks = isBusy ? Math.min(LARGEST_BLOCKS, 2 * blocks) : 0;
    hasStartedSegment = true;
    startedNanos = System.nanoTime();
    return Position.startOf(Position.segment(end) + 1);
  }

  /**
   * Writes and syncs a frame where there is room for it, and returns the position after it.
   *
   * @param payload its parts, each of which wraps the start of an array
   */
  public long append(long position, long revision, ByteBuffer... payload) throws IOException {
    int bytes = Segment.sizeOf(payload);
    if (frameBuffer == null || frameBuffer.capacity() < Segment.bufferBytesFor(bytes)) {
      frameBuffer = ByteBuffer.allocateDirect(Segment.bufferBytesFor(bytes));
    }
    Segment current = segmentAt(position);
    current.write(Position.block(position), revision, frameBuffer, payload);
    current.file.sync();
    return position + Segment.blocksFor(bytes);
  }

  /**
   * Ends the log's segment at a position and starts the next, and returns the new end. A new store
   * starts from position 0.
   *
   * @param copiedFrame the frame in doubt at that position, which becomes the first of the new
   *     segment
   */
  public long startSegment(long end, long revisionBefore, @Nullable Frame copiedFrame)
      throws IOException {
    int copiedBlocks = copiedFrame == null ? 0 : Segment.blocksFor(copiedFrame.payload().length);
    create(end, revisionBefore, Math.max(SMALLEST_BLOCKS, 1 + copiedBlocks), copiedFrame);
    return Position.startOf(Position.segment(end) + 1) + copiedBlocks;
  }

  private void create(long end, long revisionBefore, int blocks, @Nullable Frame copiedFrame)
      throws IOException {
    long number = Position.segment(end) + 1;
    try (TempFile temp = new TempFile(disk, SEGMENT_TEMP)) {
      fillWithZeros(temp.file(), 0, blocks);
      Segment next = new Segment(temp.file(), number, salt);
      next.writeHeader(end, revisionBefore);
      if (copiedFrame != null) {
        next.write(1, copiedFrame.revision(), copiedFrame.payload());
      }
      temp.file().sync();
      temp.renameTo(Segment.name(number));
    }
    disk.syncDirectory();
  }

  private boolean useSpare(long end, long revisionBefore, int neededBlocks) throws IOException {
    if (!disk.exists(SPARE)) {
      return false;
    }
    long number = Position.segment(end) + 1;
    try (Segment next = new Segment(disk.open(SPARE), number, salt)) {
      if (next.blocks < neededBlocks) {
        return false;
      }
      next.writeHeader(end, revisionBefore);
      next.file.sync();
    }
    disk.rename(SPARE, Segment.name(number));
    disk.syncDirectory();
    return true;
  }

  /** Returns whether the log grows so fast that its next segment should be made ahead of time. */
  public boolean wantsSpare() {
    return wantedSpareBlocks > 0;
  }

  /**
   * Makes the next segment's file, so that no commit has to wait for that. Any thread may call
   * this.
   */
  public void prepareSpare() throws IOException {
    int blocks = wantedSpareBlocks;
    wantedSpareBlocks = 0;
    try (Closeable lock = disk.tryLock(LockName.SPARE)) {
      if (lock != null && blocks > 0 && !disk.exists(SPARE)) {
        try (TempFile temp = new TempFile(disk, SPARE_TEMP)) {
          // One large sync would hold up the commits' syncs, which share the device.
          for (int from = 0; from < blocks; from += SPARE_STEP_BLOCKS) {
            fillWithZeros(temp.file(), from, Math.min(blocks, from + SPARE_STEP_BLOCKS));
            temp.file().sync();
          }
          temp.renameTo(SPARE);
        }
      }
    }
  }

  /** Deletes the spare to free its disk space. */
  public void dropSpare() throws IOException {
    wantedSpareBlocks = 0;
    disk.delete(SPARE);
  }

  private static void fillWithZeros(DiskFile file, int fromBlock, int toBlock) throws IOException {
    long end = (long) toBlock * Segment.BLOCK_BYTES;
    for (long at = (long) fromBlock * Segment.BLOCK_BYTES; at < end; at += ZEROS_BYTES) {
      file.write(at, zeros().limit((int) Math.min(ZEROS_BYTES, end - at)));
    }
  }

  private static synchronized ByteBuffer zeros() {
    if (zeros == null) {
      zeros = ByteBuffer.allocateDirect(ZEROS_BYTES);
    }
    return zeros.duplicate();
  }

  private Segment segmentAt(long position) throws IOException {
    if (segment == null || segment.number != Position.segment(position)) {
      close();
      segment = Segment.open(disk, Position.segment(position), salt);
    }
    return segment;
  }

  @Override
  public void close() throws IOException {
    Segment open = segment;
    segment = null;
    if (open != null) {
      open.close();
    }
  }
}
