package dev.loam.internal.storage.log;

import dev.loam.internal.storage.disk.Disk;
import dev.loam.internal.storage.disk.DiskFile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * A segment that has a successor, read whole so that it can be written again with other payloads.
 * Each frame keeps its place, so every position in the log stays true.
 */
public final class ClosedSegment {
  private final long number;
  private final long salt;
  private final Frame header;
  private final List<Frame> frames = new ArrayList<>();
  private final boolean hasBytesPastEnd;

  /** Reads a segment, and reports any fault in it as damage. */
  public ClosedSegment(Disk disk, long salt, long number) throws IOException {
    this.number = number;
    this.salt = salt;
    try (Segment segment = Segment.open(disk, number, salt);
        Segment next = Segment.open(disk, number + 1, salt)) {
      header = segment.header(disk);
      int end = Position.block(Segment.previousEnd(next.header(disk)));
      for (int block = 1; block < end; ) {
        Frame frame = segment.read(block);
        if (frame == null) {
          throw segment.damageAt(disk, block);
        }
        frames.add(frame);
        block = Position.block(frame.end());
      }
      hasBytesPastEnd = !isZeroFrom(segment, end);
    }
  }

  private static boolean isZeroFrom(Segment segment, int fromBlock) throws IOException {
    byte[] zeros = new byte[Segment.BLOCK_BYTES];
    byte[] bytes = new byte[Segment.BLOCK_BYTES];
    for (long block = fromBlock; block < segment.blocks; block++) {
      segment.file.read(block * Segment.BLOCK_BYTES, bytes, 0, bytes.length);
      if (!Arrays.equals(bytes, zeros)) {
        return false;
      }
    }
    return true;
  }

  public List<Frame> frames() {
    return frames;
  }

  public boolean hasFormat1() {
    return Segment.hasFormat1(header);
  }

  /** Returns whether a crash has left something after the last frame, such as a torn write. */
  public boolean hasBytesPastEnd() {
    return hasBytesPastEnd;
  }

  /** Gives a frame another payload, filled up with zeros, or returns false if that is too long. */
  public boolean replacePayload(int index, byte[] payload) {
    Frame old = frames.get(index);
    if (Segment.blocksFor(payload.length) > Segment.blocksFor(old.payload().length)) {
      return false;
    }
    byte[] padded = Arrays.copyOf(payload, Math.max(payload.length, old.payload().length));
    frames.set(index, new Frame(old.revision(), padded, old.end()));
    return true;
  }

  /** Writes the header and the frames into a new file, which ends after them, and syncs it. */
  public void writeTo(DiskFile file) throws IOException {
    Segment copy = new Segment(file, number, salt);
    copy.write(0, header.revision(), header.payload());
    int block = 1;
    for (Frame frame : frames) {
      copy.write(block, frame.revision(), frame.payload());
      block = Position.block(frame.end());
    }
    long size = (long) block * Segment.BLOCK_BYTES;
    if (file.size() < size) {
      file.write(size - 1, new byte[1], 0, 1);
    }
    file.sync();
  }
}
