package dev.loam.internal.storage.log;

import dev.loam.internal.storage.disk.Disk;
import dev.loam.internal.storage.disk.DiskFile;
import dev.loam.internal.value.codec.Decoder;
import java.io.IOException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads the frames of a damaged log that are still intact, for salvage. */
public final class SalvageLogReader {
  private SalvageLogReader() {}

  /**
   * Passes every intact frame to {@code frames}, in order, and describes each damaged stretch to
   * {@code losses}.
   */
  public static void read(Disk disk, Consumer<Frame> frames, Consumer<String> losses)
      throws IOException {
    long[] numbers =
        disk.list().stream()
            .mapToLong(Segment::numberOf)
            .filter(number -> number > 0)
            .sorted()
            .toArray();
    Long salt = null;
    for (int i = 0; i < numbers.length && salt == null; i++) {
      salt = saltIn(disk, numbers[i]);
    }
    if (salt == null) {
      losses.accept("no segment of the log can be read: the latest commits may be lost");
      return;
    }
    for (int i = 0; i < numbers.length; i++) {
      int endBlock = Integer.MAX_VALUE;
      if (i + 1 < numbers.length && numbers[i + 1] == numbers[i] + 1) {
        try (Segment next = Segment.open(disk, numbers[i + 1], salt)) {
          Frame header = next.read(0);
          endBlock = header == null ? endBlock : Position.block(Segment.previousEnd(header));
        }
      }
      try (Segment segment = Segment.open(disk, numbers[i], salt)) {
        read(segment, Math.min(endBlock, segment.blocks), frames, losses);
      }
    }
  }

  private static void read(
      Segment segment, int endBlock, Consumer<Frame> frames, Consumer<String> losses)
      throws IOException {
    for (int block = 1; block > 0 && block < endBlock; ) {
      Frame frame = segment.read(block);
      if (frame != null) {
        frames.accept(frame);
        block = Position.block(frame.end());
        continue;
      }
      int next = segment.nextWholeFrame(block);
      if (next > 0 || !segment.isUnused(block)) {
        losses.accept(
            Segment.name(segment.number)
                + " cannot be read at byte "
                + (long) block * Segment.BLOCK_BYTES);
      }
      block = next;
    }
  }

  /**
   * Returns the salt in a segment's header, or null if the header fails its checksum with that
   * salt.
   */
  private static @Nullable Long saltIn(Disk disk, long number) throws IOException {
    try (DiskFile file = disk.open(Segment.name(number))) {
      byte[] bytes = new byte[Long.BYTES];
      file.read(Segment.FRAME_HEAD_BYTES + Long.BYTES, bytes, 0, bytes.length);
      long salt = Decoder.of(bytes).fixed(Long.BYTES);
      return new Segment(file, number, salt).read(0) == null ? null : salt;
    }
  }
}
