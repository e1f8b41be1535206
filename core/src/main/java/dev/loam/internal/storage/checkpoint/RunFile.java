package dev.loam.internal.storage.checkpoint;

import dev.loam.LoamException;
import dev.loam.internal.storage.disk.Disk;
import dev.loam.internal.storage.disk.Failures;
import dev.loam.internal.storage.disk.MappedFile;
import dev.loam.internal.storage.tree.Member;
import dev.loam.internal.storage.tree.Members;
import dev.loam.internal.storage.tree.Prefetch;
import dev.loam.internal.storage.tree.Records;
import java.io.IOException;
import java.nio.ByteBuffer;

/** An open run. Each block is checked before the first use of any byte in it. */
final class RunFile implements Prefetch.Source, Records.Source {
  static final String PREFIX = "run-";

  private static final int LIKELY_PROBES = 4;

  final long seed;
  final long revision;
  private final Disk disk;
  final String name;
  private final MappedFile file;
  private final long bodyBytes;
  private final Records.Table root;

  /** Threads race on these bits. One that is lost only has its block checked again. */
  private final int[] checkedBits;

  private final int blockCount;

  RunFile(Disk disk, String name) throws IOException {
    this.disk = disk;
    this.name = name;
    this.file = disk.map(name);
    long footerAt = file.size() - RunWriter.FOOTER_BYTES;
    if (footerAt < 0) {
      throw Failures.damaged(disk, name, "is cut short");
    }
    ByteBuffer window = file.window(footerAt);
    int at = MappedFile.indexInWindow(footerAt);
    int checked = RunWriter.FOOTER_BYTES - Integer.BYTES;
    bodyBytes = window.getLong(at);
    long blocks = (bodyBytes + RunWriter.BLOCK_BYTES - 1) / RunWriter.BLOCK_BYTES;
    if ((int) Checksums.of(window, at, checked) != window.getInt(at + checked)
        || bodyBytes + blocks * Integer.BYTES != footerAt) {
      throw damageAt(footerAt);
    }
    root = new Records.Table(window.getLong(at + 8), (int) window.getLong(at + 16));
    revision = window.getLong(at + 24);
    seed = window.getLong(at + 32);
    blockCount = (int) blocks;
    checkedBits = new int[blockCount / Integer.SIZE + 1];
  }

  long size() {
    return file.size();
  }

  Members members() {
    return RunMembers.of(this, root.directory(), root.chunkCount());
  }

  @Override
  public Members members(long offset, long directory, int chunkCount) {
    return RunMembers.of(this, directory, chunkCount);
  }

  /** Reads a record. One copy fetches all lines of a small one from memory at once. */
  Member read(long offset) {
    byte[] start = new byte[Records.HEAD_BYTES];
    return Records.read(this, offset, start, 0, fill(offset, start));
  }

  /**
   * Copies from an offset into an array, and returns how much: a record's head at least, and beyond
   * that nothing of a further block, which may be damaged.
   */
  int fill(long offset, byte[] into) {
    long inBlock = RunWriter.BLOCK_BYTES - (offset & (RunWriter.BLOCK_BYTES - 1));
    long wanted = Math.min(into.length, Math.max(Records.HEAD_BYTES, inBlock));
    int length = (int) Math.min(wanted, bodyBytes - offset);
    checked(offset, length).get(MappedFile.indexInWindow(offset), into, 0, length);
    return length;
  }

  long u64(long offset) {
    return checked(offset, Long.BYTES).getLong(MappedFile.indexInWindow(offset));
  }

  /** Has a slot fetched, and then the record that it leads to. Nothing here is checked or used. */
  void foresee(long slot, long hash, Prefetch prefetch) {
    prefetch.add(file.window(slot), MappedFile.indexInWindow(slot), LIKELY_PROBES * Long.BYTES);
    prefetch.addSlot(this, slot, hash);
  }

  @Override
  public void follow(long slot, long hash, Prefetch prefetch) {
    ByteBuffer window = file.window(slot);
    // The footer is longer than these probes, so they stay within the file.
    for (int probe = 0; probe < LIKELY_PROBES; probe++) {
      long word = window.getLong(MappedFile.indexInWindow(slot) + probe * Long.BYTES);
      long record = (word >>> RunWriter.TAG_BITS) - 1;
      if (record < 0 || record >= bodyBytes) {
        return;
      } else if (RunWriter.tag(word) == RunWriter.tag(hash)) {
        prefetch.add(file.window(record), MappedFile.indexInWindow(record), Records.HEAD_BYTES);
        return;
      }
    }
  }

  @Override
  public byte[] bytes(long offset, int length) {
    if (length == 0) {
      return Member.NO_BYTES;
    }
    ByteBuffer window = checked(offset, length);
    byte[] bytes = new byte[length];
    window.get(MappedFile.indexInWindow(offset), bytes);
    return bytes;
  }

  /** Checks every block, even those that were checked before and may since have been read anew. */
  void checkAll() {
    for (int block = 0; block < blockCount; block++) {
      check(block);
    }
  }

  private ByteBuffer checked(long offset, int length) {
    int block = (int) (offset >>> RunWriter.BLOCK_BITS);
    int last = (int) ((offset + length - 1) >>> RunWriter.BLOCK_BITS);
    if (block != last || !isChecked(block)) {
      for (; block <= last; block++) {
        if (!isChecked(block)) {
          check(block);
        }
      }
    }
    return file.window(offset);
  }

  private void check(int block) {
    long start = (long) block * RunWriter.BLOCK_BYTES;
    int length = (int) Math.min(RunWriter.BLOCK_BYTES, bodyBytes - start);
    long sumAt = bodyBytes + (long) block * Integer.BYTES;
    int expected = file.window(sumAt).getInt(MappedFile.indexInWindow(sumAt));
    if ((int) Checksums.of(file.window(start), MappedFile.indexInWindow(start), length)
        != expected) {
      throw damageAt(start);
    }
    checkedBits[block / Integer.SIZE] |= 1 << block;
  }

  private boolean isChecked(int block) {
    return (checkedBits[block / Integer.SIZE] & (1 << block)) != 0;
  }

  private LoamException damageAt(long offset) {
    return Failures.damaged(disk, name, "fails its checksum at byte " + offset);
  }
}
