package dev.loam.internal.storage.log;

import dev.loam.LoamException;
import dev.loam.internal.storage.disk.Disk;
import dev.loam.internal.storage.disk.DiskFile;
import dev.loam.internal.storage.disk.Failures;
import dev.loam.internal.storage.disk.FileNumbers;
import dev.loam.internal.value.codec.Decoder;
import dev.loam.internal.value.codec.Encoder;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * One file of the log: blocks of 4,096 bytes, in which each frame starts on a new block.
 *
 * <pre>
 * frame, little-endian:  crc32c:4 | payloadBytes:4 | revision:8 | payload
 * </pre>
 *
 * The checksum covers the store's salt, the frame's position and every byte after the checksum, so
 * a damaged length, a frame from elsewhere and a user's bytes that look like a frame all fail it.
 * The frame in block 0 is the header. Its revision is the one before the segment's first commit,
 * and its payload is {@code previousEnd:8 | salt:8 | format:1}: the position at which the previous
 * segment ends, and a copy of the salt for when the manifest is lost. Format 1 lacks the last byte.
 */
public final class Segment implements Closeable {
  public static final String PREFIX = "log-";
  static final int BLOCK_BYTES = 4096;
  private static final int FORMAT = 2;
  static final int FRAME_HEAD_BYTES = 16;
  private static final int BUFFER_BLOCKS = 64;

  final DiskFile file;
  final long number;
  final int blocks;
  private final long salt;

  Segment(DiskFile file, long number, long salt) throws IOException {
    this.file = file;
    this.number = number;
    this.salt = salt;
    this.blocks = (int) (file.size() / BLOCK_BYTES);
  }

  static Segment open(Disk disk, long number, long salt) throws IOException {
    return new Segment(disk.open(name(number)), number, salt);
  }

  public static String name(long number) {
    return PREFIX + number;
  }

  /** Returns the number of the segment that a file is, or 0 if it is something else. */
  public static long numberOf(String name) {
    return FileNumbers.after(PREFIX, name);
  }

  /** Returns whether no commit was ever begun in a segment. It needs no salt. */
  public static boolean isEmpty(Disk disk, String name) throws IOException {
    try (Segment segment = new Segment(disk.open(name), 0, 0)) {
      return segment.blocks > 1 && segment.isUnused(1);
    }
  }

  static int blocksFor(int payloadBytes) {
    return (FRAME_HEAD_BYTES + payloadBytes + BLOCK_BYTES - 1) / BLOCK_BYTES;
  }

  /** Returns the size of the buffer through which to write a payload: a power of two. */
  static int bufferBytesFor(int payloadBytes) {
    int blocks = Math.min(blocksFor(payloadBytes), BUFFER_BLOCKS);
    return Integer.highestOneBit(2 * blocks - 1) * BLOCK_BYTES;
  }

  /** Returns the header, and reports damage if it fails its checksum. */
  Frame header(Disk disk) throws IOException {
    Frame header = read(0);
    if (header == null) {
      throw damageAt(disk, 0);
    }
    return header;
  }

  static long previousEnd(Frame header) {
    return Decoder.of(header.payload()).fixed(Long.BYTES);
  }

  void writeHeader(long previousEnd, long revision) throws IOException {
    write(
        0,
        revision,
        new Encoder()
            .fixed(previousEnd, Long.BYTES)
            .fixed(salt, Long.BYTES)
            .u8(FORMAT)
            .toByteArray());
  }

  /** Returns the frame at a block, or null if there is none with a valid checksum. */
  @Nullable Frame read(int block) throws IOException {
    byte[] head = head(block);
    Decoder in = Decoder.of(head);
    long checksum = in.fixed(Integer.BYTES);
    long length = in.fixed(Integer.BYTES);
    long room = (long) (blocks - block) * BLOCK_BYTES - FRAME_HEAD_BYTES;
    if (length == 0 || length > room) {
      return null;
    }
    byte[] payload = new byte[(int) length];
    boolean isWhole =
        file.read((long) block * BLOCK_BYTES + FRAME_HEAD_BYTES, payload, 0, payload.length)
            && checksum == checksum(block, head, ByteBuffer.wrap(payload));
    return isWhole
        ? new Frame(
            in.fixed(Long.BYTES), payload, Position.of(number, block + blocksFor(payload.length)))
        : null;
  }

  /** Returns whether no frame was ever begun at a block. */
  boolean isUnused(int block) throws IOException {
    return Arrays.equals(head(block), new byte[FRAME_HEAD_BYTES]);
  }

  /**
   * Syncs the segment, and returns whether these blocks are then the same on the device as in the
   * page cache.
   */
  boolean isStored(Disk disk, int fromBlock, int toBlock) throws IOException {
    return disk.isStored(
        name(number), (long) fromBlock * BLOCK_BYTES, (toBlock - fromBlock) * BLOCK_BYTES);
  }

  /** Returns the first block from this one on that holds a whole frame, or -1. */
  int nextWholeFrame(int fromBlock) throws IOException {
    for (int block = fromBlock; block < blocks; block++) {
      if (read(block) != null) {
        return block;
      }
    }
    return -1;
  }

  void write(int block, long revision, byte[] payload) throws IOException {
    write(
        block,
        revision,
        ByteBuffer.allocate(bufferBytesFor(payload.length)),
        ByteBuffer.wrap(payload));
  }

  /**
   * Writes a frame whose payload comes in parts. It takes a single call if it fits the buffer,
   * which the caller may reuse.
   */
  void write(int block, long revision, ByteBuffer buffer, ByteBuffer... payload)
      throws IOException {
    ByteBuffer head = ByteBuffer.allocate(FRAME_HEAD_BYTES).order(ByteOrder.LITTLE_ENDIAN);
    head.putInt(Integer.BYTES, sizeOf(payload)).putLong(Long.BYTES, revision);
    head.putInt(0, (int) checksum(block, head.array(), payload));
    buffer.clear().put(head.array());
    long at = (long) block * BLOCK_BYTES;
    for (ByteBuffer part : payload) {
      for (int from = 0; from < part.limit(); ) {
        if (!buffer.hasRemaining()) {
          file.write(at, buffer.flip());
          at += buffer.clear().capacity();
        }
        int count = Math.min(buffer.remaining(), part.limit() - from);
        buffer.put(part.array(), part.arrayOffset() + from, count);
        from += count;
      }
    }
    file.write(at, buffer.flip());
  }

  /** Returns the bytes in the parts of a payload, each of which wraps the start of an array. */
  static int sizeOf(ByteBuffer... payload) {
    int bytes = 0;
    for (ByteBuffer part : payload) {
      bytes += part.limit();
    }
    return bytes;
  }

  LoamException damageAt(Disk disk, int block) {
    return Failures.damaged(
        disk, name(number), "fails its checksum at byte " + (long) block * BLOCK_BYTES);
  }

  private byte[] head(int block) throws IOException {
    byte[] head = new byte[FRAME_HEAD_BYTES];
    if (block < blocks) {
      file.read((long) block * BLOCK_BYTES, head, 0, head.length);
    }
    return head;
  }

  private long checksum(int block, byte[] head, ByteBuffer... payload) {
    CRC32C crc = new CRC32C();
    crc.update(
        new Encoder(Long.BYTES).fixed(salt ^ Position.of(number, block), Long.BYTES).array(),
        0,
        Long.BYTES);
    crc.update(head, Integer.BYTES, FRAME_HEAD_BYTES - Integer.BYTES);
    for (ByteBuffer part : payload) {
      crc.update(part.array(), part.arrayOffset(), part.limit());
    }
    return crc.getValue();
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
