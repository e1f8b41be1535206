package dev.loam.internal.storage.checkpoint;

import dev.loam.internal.storage.tree.Branch;
import dev.loam.internal.storage.tree.Member;
import dev.loam.internal.storage.tree.Members;
import dev.loam.internal.storage.tree.Names;
import dev.loam.internal.storage.tree.Records;
import dev.loam.internal.storage.tree.Verbatim;
import dev.loam.internal.value.Limits;
import dev.loam.internal.value.codec.Encoder;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * Writes a layer of the tree as a run, in one pass and in bounded memory. Children stand before
 * their parent. All integers of fixed width are little-endian.
 *
 * <pre>
 * run        body | crc32c:4 for each 16 KiB of the body | footer
 * footer     bodyBytes:8 | directory:8 | chunkCount:8 | revision:8 | seed:8 | crc32c:4
 * members    for each chunk of up to 16,384: record... | table; then the directory
 * record     as {@link Records} has it, after the members of its own branch
 * table      offset:5 for each record, in the order of names | slot:8...
 * slot       0 if free, else offset (40 bits) and the low 24 bits of the name's hash
 * directory  (tableOffset:6 | recordCount:2)...
 * </pre>
 *
 * The offsets serve walks in order. The slots are a hash table with linear probing, which finds one
 * name with about one fetch from memory.
 */
public final class RunWriter {
  static final int BLOCK_BITS = 14;
  static final int BLOCK_BYTES = 1 << BLOCK_BITS;
  static final int FOOTER_BYTES = 5 * Long.BYTES + Integer.BYTES;
  static final int OFFSET_BYTES = 5;
  static final int TAG_BITS = 24;
  private static final int CHUNK_RECORDS = 16_384;
  private static final int SMALL_BYTES = 128 << 10;

  /** Written in pieces of this size, a run can be cached and mapped as huge pages. */
  private static final int BUFFER_BYTES = 2 << 20;

  private final OutputStream out;
  private final long seed;
  private Encoder buffer = new Encoder(4096);
  private final Encoder checksums = new Encoder();
  private long drainedBytes;

  /** The offset and hash of each record in the open chunks, from the root's to the innermost. */
  private long[] pending = new long[64];

  private int pendingEnd;
  private long[] slots = new long[0];

  private RunWriter(OutputStream out, long seed) {
    this.out = out;
    this.seed = seed;
  }

  /**
   * Writes a layer, and returns the size of the run.
   *
   * @param below the layers that the run will lie on. A tombstone that hides nothing there is
   *     dropped.
   */
  public static long write(Members layer, Members below, long revision, long seed, OutputStream out)
      throws IOException {
    RunWriter writer = new RunWriter(out, seed);
    Records.Table root = writer.members(layer, below);
    long bodyBytes = writer.offset();
    writer.drain(writer.buffer.size());
    Encoder footer = new Encoder().fixed(bodyBytes, Long.BYTES).fixed(root.directory(), Long.BYTES);
    footer.fixed(root.chunkCount(), Long.BYTES).fixed(revision, Long.BYTES).fixed(seed, Long.BYTES);
    footer.fixed(Checksums.of(footer.array(), footer.size()), Integer.BYTES);
    out.write(writer.checksums.array(), 0, writer.checksums.size());
    out.write(footer.array(), 0, footer.size());
    return bodyBytes + writer.checksums.size() + FOOTER_BYTES;
  }

  static int slotCount(int records) {
    return records + records * 2 / 3 + 1;
  }

  static int firstSlot(long hash, int slotCount) {
    return (int) (((hash >>> 32) * slotCount) >>> 32);
  }

  static long tag(long hashOrSlot) {
    return hashOrSlot & ((1 << TAG_BITS) - 1);
  }

  private Records.Table members(Members layer, Members below) throws IOException {
    Encoder directory = new Encoder(Long.BYTES);
    int count = 0;
    Members.Cursor cursor = layer.toCopy();
    for (Member member = cursor.next(); member != null; member = cursor.next()) {
      if (member.isTombstone() && !holds(below, member.name)) {
        continue;
      }
      Records.Table table = Records.Table.NONE;
      if (member instanceof Branch branch) {
        table =
            members(
                branch.members,
                !branch.opaque && below.find(branch.name) instanceof Branch under
                    ? under.members
                    : Members.none());
      }
      if (pendingEnd == pending.length) {
        pending = Arrays.copyOf(pending, 2 * pendingEnd);
      }
      pending[pendingEnd++] = offset();
      pending[pendingEnd++] = Names.hash(seed, member.name);
      if (member instanceof Verbatim record) {
        record.writeTo(buffer);
        drainIfFull();
      } else {
        Records.writeHeadAndName(member, table, buffer);
        content(member);
      }
      if (++count == CHUNK_RECORDS) {
        table(count, directory);
        count = 0;
      }
    }
    if (count > 0) {
      table(count, directory);
    }
    Records.Table written = new Records.Table(offset(), directory.size() / Long.BYTES);
    buffer.raw(directory.array(), 0, directory.size());
    return written;
  }

  /** Writes a member's content piece by piece, so that the buffer stays small. */
  private void content(Member member) throws IOException {
    int from = 0;
    do {
      int length = Math.min(BUFFER_BYTES, member.length() - from);
      if (member.distant == null) {
        buffer.raw(member.bytes(), from, length);
      } else {
        buffer.raw(member.distant.read(from, length), 0, length);
      }
      drainIfFull();
      from += length;
    } while (from < member.length());
  }

  private static boolean holds(Members layers, byte[] name) {
    Member member = layers.find(name);
    return member != null && !member.isTombstone();
  }

  private void table(int count, Encoder directory) {
    directory.fixed(offset(), 6).fixed(count, 2);
    int slotCount = slotCount(count);
    if (slots.length < slotCount) {
      slots = new long[2 * slotCount];
    }
    Arrays.fill(slots, 0, slotCount, 0);
    for (int i = pendingEnd - 2 * count; i < pendingEnd; i += 2) {
      long offset = pending[i];
      long hash = pending[i + 1];
      buffer.fixed(offset, OFFSET_BYTES);
      int slot = firstSlot(hash, slotCount);
      while (slots[slot] != 0) {
        slot = slot + 1 == slotCount ? 0 : slot + 1;
      }
      // One more than the offset, so that the file's first record does not look like a free slot.
      slots[slot] = ((offset + 1) << TAG_BITS) | tag(hash);
    }
    pendingEnd -= 2 * count;
    buffer.words(slots, slotCount);
  }

  private long offset() {
    return drainedBytes + buffer.size();
  }

  private void drainIfFull() throws IOException {
    if (buffer.size() >= BUFFER_BYTES) {
      drain(BUFFER_BYTES);
    } else if (buffer.size() >= SMALL_BYTES && buffer.array().length < BUFFER_BYTES) {
      // Doubling would leave as much garbage again, and end at twice the size.
      buffer = new Encoder(BUFFER_BYTES + 4 * SMALL_BYTES).raw(buffer.array(), 0, buffer.size());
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
    if (drainedBytes >= 1L << (8 * OFFSET_BYTES)) {
      throw Limits.exceeded("the store", "1 TiB");
    }
  }
}
