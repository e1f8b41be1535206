package dev.loam.cluster.ratis;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.zip.CRC32C;
import org.apache.ratis.thirdparty.com.google.protobuf.CodedInputStream;
import org.slf4j.LoggerFactory;

/**
 * Cuts off the entry that a crash left half written at the end of Raft's log. Ratis either refuses
 * to start on it or, by another setting, drops everything after any damage.
 *
 * <p>Ratis fills its open segment with zeros ahead of the entries, each of which is {@code
 * length:varint | protobuf | crc32c:4}. So an entry that fails its checksum is torn, and was never
 * confirmed, if it shows such zeros and no whole entry follows it. Anything else is damage, and is
 * left for Ratis to refuse.
 */
final class TornLogTail {
  private static final int HEADER_BYTES = "RaftLog1".length();
  private static final int SECTOR_BYTES = 512;

  /** An entry's first field is its term. */
  private static final byte TERM_TAG = 0x08;

  private final byte[] segment;

  /** Where the zeros at the end of the segment begin. */
  private final int writtenEnd;

  private TornLogTail(byte[] segment) {
    this.segment = segment;
    int end = segment.length;
    while (end > 0 && segment[end - 1] == 0) {
      end--;
    }
    this.writtenEnd = end;
  }

  /** Repairs the open segment in a log's directory, which Ratis must not have opened yet. */
  static void cut(Path log) throws IOException {
    if (!Files.isDirectory(log)) {
      return;
    }
    try (DirectoryStream<Path> open = Files.newDirectoryStream(log, "log_inprogress_*")) {
      for (Path file : open) {
        int start = new TornLogTail(Files.readAllBytes(file)).startOfTornEntry();
        if (start >= 0) {
          LoggerFactory.getLogger(TornLogTail.class)
              .warn("a crash left an unfinished entry at the end of {}; it is cut off", file);
          try (FileChannel channel = FileChannel.open(file, StandardOpenOption.WRITE)) {
            channel.truncate(start).force(true);
          }
        }
      }
    }
  }

  /** Returns -1 if the segment is whole, or is damaged in a way that no crash explains. */
  private int startOfTornEntry() {
    int start = HEADER_BYTES;
    while (start < writtenEnd && isWholeEntry(start)) {
      start = (int) endOfEntry(start);
    }
    if (start >= writtenEnd || !showsUnwrittenBytes(start)) {
      return -1;
    }
    for (int later = start + 1; later < writtenEnd; later++) {
      if (isWholeEntry(later)) {
        return -1;
      }
    }
    return start;
  }

  private boolean showsUnwrittenBytes(int start) {
    if (endOfEntry(start) > writtenEnd) {
      return true;
    }
    // The disk may have written a later sector and not an earlier one.
    for (int from = start; from < writtenEnd; from = nextSector(from)) {
      int at = from;
      while (at < Math.min(nextSector(from), writtenEnd) && segment[at] == 0) {
        at++;
      }
      if (at == nextSector(from)) {
        return true;
      }
    }
    return false;
  }

  private static int nextSector(int position) {
    return (position / SECTOR_BYTES + 1) * SECTOR_BYTES;
  }

  private boolean isWholeEntry(int start) {
    long end = endOfEntry(start);
    if (end > segment.length || segment[start] == 0) {
      return false;
    }
    int body = start;
    while (segment[body] < 0) {
      body++;
    }
    if (segment[body + 1] != TERM_TAG) {
      return false;
    }
    int checksumAt = (int) end - Integer.BYTES;
    CRC32C checksum = new CRC32C();
    checksum.update(segment, start, checksumAt - start);
    return ByteBuffer.wrap(segment).getInt(checksumAt) == (int) checksum.getValue();
  }

  /** Returns where an entry ends according to its length, which may be beyond the segment. */
  private long endOfEntry(int start) {
    CodedInputStream in = CodedInputStream.newInstance(segment, start, segment.length - start);
    try {
      long length = Integer.toUnsignedLong(in.readRawVarint32());
      return start + in.getTotalBytesRead() + length + Integer.BYTES;
    } catch (IOException noLength) {
      return Long.MAX_VALUE;
    }
  }
}
