package dev.loam.internal.storage.checkpoint;

import dev.loam.LoamException;
import dev.loam.internal.storage.disk.Disk;
import dev.loam.internal.storage.disk.DiskFile;
import dev.loam.internal.storage.disk.Failures;
import dev.loam.internal.storage.disk.MappedFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** An open part. Each block is checked before the first use of any byte in it. */
final class PartFile {
  static final String PREFIX = "run-";

  /** How much {@link #checkAllUnmapped} reads at once. It is a whole number of blocks. */
  private static final int STRETCH_BYTES = 128 << 10;

  final String name;
  final long revision;
  final long seed;
  final long nextNumber;

  private final Disk disk;
  private final MappedFile file;
  private final long bodyBytes;
  private final long directoryAt;
  private final int tableCount;

  /** Threads race on these bits. One that is lost only has its block checked again. */
  private final int[] checkedBits;

  private final int blockCount;
  private boolean isChecked;

  PartFile(Disk disk, String name) throws IOException {
    this.disk = disk;
    this.name = name;
    this.file = disk.map(name);
    long footerAt = file.size() - PartWriter.FOOTER_BYTES;
    if (footerAt < 0) {
      throw Failures.damaged(disk, name, "is cut short");
    }
    bodyBytes = getLong(footerAt);
    revision = getLong(footerAt + 8);
    seed = getLong(footerAt + 16);
    nextNumber = getLong(footerAt + 24);
    tableCount = getInt(footerAt + 32);
    long blocks = (bodyBytes + PartWriter.BLOCK_BYTES - 1) / PartWriter.BLOCK_BYTES;
    directoryAt = bodyBytes + blocks * Integer.BYTES;
    long checksumAt = file.size() - Integer.BYTES;
    if (bodyBytes < 0
        || tableCount < 0
        || directoryAt != footerAt - (long) tableCount * PartWriter.DIRECTORY_ENTRY_BYTES
        || !hasChecksum(directoryAt, (int) (checksumAt - directoryAt), checksumAt)) {
      throw damageAt(footerAt);
    }
    blockCount = (int) blocks;
    checkedBits = new int[blockCount / Integer.SIZE + 1];
  }

  long size() {
    return file.size();
  }

  /** Adds the tables that have records at or after an offset. */
  void addTables(long start, List<Table> tables) {
    for (int i = 0; i < tableCount; i++) {
      long entry = directoryAt + (long) i * PartWriter.DIRECTORY_ENTRY_BYTES;
      long at = getLong(entry);
      int recordBytes = getInt(entry + 8);
      if (at + recordBytes > start) {
        int firstOffset = (int) Math.max(0, start - at);
        tables.add(
            new Table(this, at, firstOffset, recordBytes, getInt(entry + 12), getInt(entry + 16)));
      }
    }
  }

  /** Returns the number of records, to within a few for each table. */
  long recordCount() {
    List<Table> tables = new ArrayList<>();
    addTables(0, tables);
    long restarts = 0;
    for (Table table : tables) {
      restarts += table.restartCount;
    }
    return restarts * PartWriter.RESTART_RECORDS;
  }

  ByteBuffer window(long offset) {
    return file.window(offset);
  }

  /** Checks every block, even those that were checked before and may since have been read anew. */
  void checkAll() {
    for (int block = 0; block < blockCount; block++) {
      checkBlock(block);
    }
    isChecked = true;
  }

  /**
   * Does what {@link #checkAll} does, but reads past the mapping. So a part that is seldom used
   * does not become resident in this process.
   */
  void checkAllUnmapped() throws IOException {
    byte[] stretch = new byte[STRETCH_BYTES];
    ByteBuffer blocks = ByteBuffer.wrap(stretch);
    try (DiskFile source = disk.open(name)) {
      for (int block = 0; block < blockCount; block++) {
        long start = (long) block * PartWriter.BLOCK_BYTES;
        int at = (int) (start % STRETCH_BYTES);
        int length = (int) Math.min(STRETCH_BYTES, bodyBytes - start);
        if (at == 0 && !source.read(start, stretch, 0, length)) {
          throw Failures.damaged(disk, name, "is cut short");
        }
        checkBlock(block, blocks, at);
      }
    }
    isChecked = true;
  }

  /** Checks the blocks of a stretch that have not been checked yet. */
  void check(long offset, int length) {
    if (!isChecked) {
      int last = (int) ((offset + length - 1) >>> PartWriter.BLOCK_BITS);
      for (int block = (int) (offset >>> PartWriter.BLOCK_BITS); block <= last; block++) {
        if ((checkedBits[block / Integer.SIZE] & (1 << block)) == 0) {
          checkBlock(block);
          checkedBits[block / Integer.SIZE] |= 1 << block;
        }
      }
    }
  }

  private void checkBlock(int block) {
    long start = (long) block * PartWriter.BLOCK_BYTES;
    checkBlock(block, file.window(start), MappedFile.indexInWindow(start));
  }

  /** Checks a block whose bytes lie at an index of a buffer. */
  private void checkBlock(int block, ByteBuffer bytes, int at) {
    long start = (long) block * PartWriter.BLOCK_BYTES;
    int length = (int) Math.min(PartWriter.BLOCK_BYTES, bodyBytes - start);
    if ((int) Checksums.of(bytes, at, length) != getInt(bodyBytes + (long) block * Integer.BYTES)) {
      throw damageAt(start);
    }
  }

  private boolean hasChecksum(long start, int length, long checksumAt) {
    return (int) Checksums.of(file.window(start), MappedFile.indexInWindow(start), length)
        == getInt(checksumAt);
  }

  private long getLong(long offset) {
    return file.window(offset).getLong(MappedFile.indexInWindow(offset));
  }

  private int getInt(long offset) {
    return file.window(offset).getInt(MappedFile.indexInWindow(offset));
  }

  private LoamException damageAt(long offset) {
    return Failures.damaged(disk, name, "fails its checksum at byte " + offset);
  }
}
