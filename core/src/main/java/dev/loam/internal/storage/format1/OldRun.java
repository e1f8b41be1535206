package dev.loam.internal.storage.format1;

import dev.loam.LoamException;
import dev.loam.internal.storage.disk.Disk;
import dev.loam.internal.storage.disk.Failures;
import dev.loam.internal.storage.disk.MappedFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.zip.CRC32C;

/**
 * An open run. Each block is checked before the first use of any byte in it. All integers of fixed
 * width are little-endian.
 *
 * <pre>
 * run     body | crc32c:4 for each 16 KiB of the body | footer
 * body    the {@link OldMembers} of the root
 * footer  bodyBytes:8 | directory:8 | chunkCount:8 | revision:8 | seed:8 | crc32c:4
 * </pre>
 */
public final class OldRun {
  private static final int BLOCK_BYTES = 16 << 10;
  private static final int FOOTER_BYTES = 5 * Long.BYTES + Integer.BYTES;

  public final String name;
  public final long revision;
  final long seed;
  final OldMembers root;
  private final Disk disk;
  private final MappedFile file;
  private final long bodyBytes;

  /** Threads race on these flags. One that is missed only has its block checked again. */
  private final boolean[] isChecked;

  public OldRun(Disk disk, String name) throws IOException {
    this.disk = disk;
    this.name = name;
    this.file = disk.map(name);
    long footerAt = file.size() - FOOTER_BYTES;
    if (footerAt < 0) {
      throw Failures.damaged(disk, name, "is cut short");
    }
    check(footerAt, FOOTER_BYTES - Integer.BYTES, file.size() - Integer.BYTES);
    ByteBuffer footer = file.window(footerAt);
    int at = MappedFile.indexInWindow(footerAt);
    bodyBytes = footer.getLong(at);
    long blocks = (bodyBytes + BLOCK_BYTES - 1) / BLOCK_BYTES;
    if (bodyBytes + blocks * Integer.BYTES != footerAt) {
      throw damageAt(footerAt);
    }
    root = new OldMembers(this, footer.getLong(at + 8), (int) footer.getLong(at + 16));
    revision = footer.getLong(at + 24);
    seed = footer.getLong(at + 32);
    isChecked = new boolean[(int) blocks];
  }

  public long size() {
    return file.size();
  }

  int u8(long offset) {
    return checked(offset, 1).get(MappedFile.indexInWindow(offset)) & 0xFF;
  }

  long u64(long offset) {
    return checked(offset, Long.BYTES).getLong(MappedFile.indexInWindow(offset));
  }

  byte[] bytes(long offset, int length) {
    byte[] bytes = new byte[length];
    if (length > 0) {
      checked(offset, length).get(MappedFile.indexInWindow(offset), bytes);
    }
    return bytes;
  }

  /** Checks every block, even those that were checked before and may since have been read anew. */
  void checkAll() {
    for (int block = 0; block < isChecked.length; block++) {
      checkBlock(block);
    }
  }

  private ByteBuffer checked(long offset, int length) {
    int last = (int) ((offset + length - 1) / BLOCK_BYTES);
    for (int block = (int) (offset / BLOCK_BYTES); block <= last; block++) {
      if (!isChecked[block]) {
        checkBlock(block);
      }
    }
    return file.window(offset);
  }

  private void checkBlock(int block) {
    long start = (long) block * BLOCK_BYTES;
    int length = (int) Math.min(BLOCK_BYTES, bodyBytes - start);
    check(start, length, bodyBytes + (long) block * Integer.BYTES);
    isChecked[block] = true;
  }

  private void check(long start, int length, long checksumAt) {
    CRC32C crc = new CRC32C();
    crc.update(file.window(start).slice(MappedFile.indexInWindow(start), length));
    if ((int) crc.getValue()
        != file.window(checksumAt).getInt(MappedFile.indexInWindow(checksumAt))) {
      throw damageAt(start);
    }
  }

  private LoamException damageAt(long offset) {
    return Failures.damaged(disk, name, "fails its checksum at byte " + offset);
  }
}
