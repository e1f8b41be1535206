package dev.loam.internal.storage.log;

import dev.loam.LoamException;
import dev.loam.internal.storage.disk.Disk;
import java.io.Closeable;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Reads frames that are known to be durable, so that any fault in them is damage. */
public final class LogReader implements Closeable {
  private final Disk disk;
  private final long salt;
  private @Nullable Segment segment;

  /** The next segment, opened only when the reader needs to know where the current one ends. */
  private @Nullable Segment successor;

  private long segmentEnd;
  private long position;

  public LogReader(Disk disk, long salt, long position) {
    this.disk = disk;
    this.salt = salt;
    this.position = position;
  }

  /** Returns the revision before a segment's first commit. */
  public static long revisionBefore(Disk disk, long salt, long number) throws IOException {
    try (Segment opened = Segment.open(disk, number, salt)) {
      return opened.header(disk).revision();
    }
  }

  /** Continues reading from another position. */
  public void moveTo(long newPosition) throws IOException {
    if (Position.segment(newPosition) != Position.segment(position)) {
      close();
    }
    position = newPosition;
  }

  /**
   * Returns the next frame before the limit, or null on reaching it.
   *
   * @throws NoSuchFileException if a segment has been deleted
   */
  public @Nullable Frame next(long limit) throws IOException {
    while (position < limit) {
      Segment current = segment();
      if (Position.segment(limit) > current.number && position >= endOf(current)) {
        current.close();
        segment = successor;
        successor = null;
        // Recovery copies a frame that is in doubt to the start of the next segment. A read-only
        // process may already have read the original, and must then skip the copy.
        boolean hasReadCopiedFrame = position > segmentEnd;
        position = Position.startOf(current.number + 1);
        if (hasReadCopiedFrame) {
          readFrame();
        }
        continue;
      }
      return readFrame();
    }
    return null;
  }

  private Frame readFrame() throws IOException {
    Frame frame = segment().read(Position.block(position));
    if (frame == null) {
      throw segment().damageAt(disk, Position.block(position));
    }
    position = frame.end();
    return frame;
  }

  /** Returns whether nothing at all follows the position: no frame, no torn one and no segment. */
  public boolean isAtEnd() throws IOException {
    return segment().isUnused(Position.block(position))
        && !disk.exists(Segment.name(Position.segment(position) + 1));
  }

  Segment segment() throws IOException {
    if (segment == null) {
      segment = Segment.open(disk, Position.segment(position), salt);
    }
    return segment;
  }

  private long endOf(Segment current) throws IOException {
    if (successor == null) {
      Segment opened = Segment.open(disk, current.number + 1, salt);
      try {
        segmentEnd = Segment.previousEnd(opened.header(disk));
      } catch (IOException | LoamException e) {
        opened.close();
        throw e;
      }
      successor = opened;
    }
    return segmentEnd;
  }

  @Override
  public void close() throws IOException {
    Segment first = segment;
    Segment second = successor;
    segment = null;
    successor = null;
    if (first != null) {
      first.close();
    }
    if (second != null) {
      second.close();
    }
  }
}
