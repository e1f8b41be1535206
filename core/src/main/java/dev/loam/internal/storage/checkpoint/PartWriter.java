package dev.loam.internal.storage.checkpoint;

import dev.loam.internal.storage.layer.LargeContent;
import dev.loam.internal.storage.layer.LayerRecord;
import dev.loam.internal.storage.layer.Names;
import dev.loam.internal.value.codec.Encoder;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * Writes records, in the order of their keys, as one file, in one pass and in bounded memory. All
 * integers of fixed width are little-endian.
 *
 * <pre>
 * part       body | crc32c:4 for each 16 KiB of the body | directory | footer
 * body       table...
 * table      record... | restart:4... | slot:4...
 * record     as {@link LayerRecord} has it, and then its content if that is large
 * restart    the offset of every 16th record, for seeking and for walking backwards
 * slot       0 if free, else 1 + a record's offset (24 bits) and the low 8 bits of its hash
 * directory  (start:8 | recordBytes:4 | restartCount:4 | slotCount:4) for each table
 * footer     bodyBytes:8 | revision:8 | seed:8 | nextNumber:8 | tableCount:4 | crc32c:4
 * </pre>
 *
 * The slots are a hash table with linear probing, which finds a key with about one fetch from
 * memory. They also list each parent's first member. The last checksum covers the directory too.
 */
final class PartWriter {
  static final int BLOCK_BITS = 14;
  static final int BLOCK_BYTES = 1 << BLOCK_BITS;
  static final int DIRECTORY_ENTRY_BYTES = Long.BYTES + 3 * Integer.BYTES;
  static final int FOOTER_BYTES = 4 * Long.BYTES + 2 * Integer.BYTES;
  static final int TAG_BITS = 8;
  static final int RESTART_RECORDS = 16;

  private static final int MOST_OFFSET = (1 << (Integer.SIZE - TAG_BITS)) - 2;
  private static final int MOST_SLOTTED = 1 << 17;

  /** A multiple of the block's size that stays in the processor's cache. */
  static final int BUFFER_BYTES = 64 << 10;

  private final OutputStream out;
  private final long seed;
  private final Encoder buffer = new Encoder(4096);
  private final Encoder checksums = new Encoder();
  private final Encoder directory = new Encoder();
  private long drainedBytes;

  private long tableStart;
  private int tableRecords;
  private long lastParent;
  private final Encoder restarts = new Encoder();

  /** For the open table: the high half of each hash, and what its slot will hold. */
  private long[] slotted = new long[64];

  private int slottedCount;

  PartWriter(OutputStream out, long seed) {
    this.out = out;
    this.seed = seed;
  }

  static int firstSlot(long hash, int slotCount) {
    return (int) (((hash >>> 32) * slotCount) >>> 32);
  }

  static int tag(long hashOrSlot) {
    return (int) hashOrSlot & ((1 << TAG_BITS) - 1);
  }

  /** Returns the bytes so far, without those of the open table's index. */
  long size() {
    return drainedBytes + buffer.size();
  }

  void add(LayerRecord record) throws IOException {
    if (size() - tableStart > MOST_OFFSET || slottedCount + 2 > MOST_SLOTTED) {
      endTable();
    }
    int offset = (int) (size() - tableStart);
    if (tableRecords == 0 || record.parent != lastParent) {
      slot(Names.hashOfFirstMember(seed, record.parent), offset);
      lastParent = record.parent;
    }
    slot(record.hash(seed), offset);
    if (tableRecords++ % RESTART_RECORDS == 0) {
      restarts.fixed(offset, Integer.BYTES);
    }
    write(record.array, record.at, record.end - record.at);
    if (record.large != null) {
      write(record.large);
    }
  }

  private void slot(long hash, int offset) {
    if (slottedCount == slotted.length) {
      slotted = Arrays.copyOf(slotted, Math.min(8 * slottedCount, MOST_SLOTTED));
    }
    slotted[slottedCount++] = (hash & 0xFFFFFFFF00000000L) | (offset + 1L) << TAG_BITS | tag(hash);
  }

  /** Writes large content piece by piece, so that the buffer stays small. */
  private void write(LargeContent content) throws IOException {
    for (int from = 0; from < content.length(); from += BUFFER_BYTES) {
      int length = Math.min(BUFFER_BYTES, content.length() - from);
      write(content.read(from, length), 0, length);
    }
  }

  private void endTable() throws IOException {
    int slotCount = slottedCount + slottedCount * 2 / 3 + 1;
    directory.fixed(tableStart, Long.BYTES).fixed(size() - tableStart, Integer.BYTES);
    directory.fixed(restarts.size() / Integer.BYTES, Integer.BYTES).fixed(slotCount, Integer.BYTES);
    write(restarts.array(), 0, restarts.size());
    int[] slots = new int[slotCount];
    for (int i = 0; i < slottedCount; i++) {
      int slot = firstSlot(slotted[i], slotCount);
      while (slots[slot] != 0) {
        slot = slot + 1 == slotCount ? 0 : slot + 1;
      }
      slots[slot] = (int) slotted[i];
    }
    for (int slot : slots) {
      buffer.fixed(slot, Integer.BYTES);
      drainIfFull();
    }
    restarts.truncate(0);
    slottedCount = 0;
    tableRecords = 0;
    tableStart = size();
  }

  /** Ends the file, and returns its size. */
  long finish(long revision, long nextNumber) throws IOException {
    if (tableRecords > 0) {
      endTable();
    }
    long bodyBytes = size();
    drain(buffer.size());
    int tableCount = directory.size() / DIRECTORY_ENTRY_BYTES;
    directory.fixed(bodyBytes, Long.BYTES).fixed(revision, Long.BYTES).fixed(seed, Long.BYTES);
    directory.fixed(nextNumber, Long.BYTES).fixed(tableCount, Integer.BYTES);
    directory.fixed(Checksums.of(directory.array(), directory.size()), Integer.BYTES);
    checksums.raw(directory.array(), 0, directory.size());
    out.write(checksums.array(), 0, checksums.size());
    return bodyBytes + checksums.size();
  }

  private void write(byte[] bytes, int from, int length) throws IOException {
    buffer.raw(bytes, from, length);
    drainIfFull();
  }

  private void drainIfFull() throws IOException {
    if (buffer.size() >= BUFFER_BYTES) {
      drain(buffer.size() / BLOCK_BYTES * BLOCK_BYTES);
    }
  }

  private void drain(int bytes) throws IOException {
    byte[] array = buffer.array();
    for (int from = 0; from < bytes; from += BLOCK_BYTES) {
      checksums.fixed(
          Checksums.of(ByteBuffer.wrap(array), from, Math.min(BLOCK_BYTES, bytes - from)),
          Integer.BYTES);
    }
    out.write(array, 0, bytes);
    int rest = buffer.size() - bytes;
    buffer.truncate(0);
    buffer.raw(array, bytes, rest);
    drainedBytes += bytes;
  }
}
