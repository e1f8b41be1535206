package dev.loam.internal.storage.tree;

import dev.loam.internal.value.Limits;
import dev.loam.internal.value.codec.Decoder;
import dev.loam.internal.value.codec.Encoder;
import java.lang.invoke.VarHandle;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The layer in memory: {@link Records} in a few large arrays, which cost the collector next to
 * nothing. It only grows, so a snapshot of it is an address: all that stands before that counts.
 * One thread adds at a time, while any number read without a lock.
 *
 * <pre>
 * entry     parent:4 | previous:4 | link:4 | flags:1 | branch:4? | record
 * parent    the number of the branch of which this is a member
 * previous  the address of the name's version before this one, or 0
 * link      the address of a version up to 32 back, or 0
 * branch    a branch's own number. One that replaces another has a new number, and so no members.
 * </pre>
 *
 * Members stand before their branch, whose address is therefore a snapshot of them.
 */
final class Arena implements Records.Source, Memtable {
  /** The number of the branch whose members are the spaces. */
  static final int ROOT = 0;

  private static final int CHUNK_BITS = 18;
  private static final int CHUNK_BYTES = 1 << CHUNK_BITS;
  private static final int MOST_CHUNKS = (1 << (31 - CHUNK_BITS)) - 1;
  private static final int FIRST_CHUNK_BYTES = 2048;

  private static final int PREVIOUS = 4;
  private static final int LINK = 8;
  private static final int FLAGS = 12;
  private static final int BRANCH = 13;

  /** The flags that count versions, so that an old snapshot can skip many newer ones at once. */
  private static final int HOPS = 31;

  private static final int IS_BRANCH = 32;
  private static final int IS_BULKY = 64;
  private static final int IS_SUPERSEDED = 128;

  final ArenaIndex index = new ArenaIndex(this);
  final ArenaOrder order = new ArenaOrder(this);

  private Encoder last = new Encoder(FIRST_CHUNK_BYTES).u8(0);
  private int chunkCount = 1;
  private volatile byte[][] chunks = {last.array(), null, null, null};

  private int branchCount = 1;

  /** Large leaves are not copied. Their records hold only their place in here. */
  private volatile Member[] bulky = new Member[0];

  private int bulkyCount;
  private long grownBytes;
  private long bulkyBytes;

  /** Returns the address after the last entry. */
  int end() {
    return ((chunkCount - 1) << CHUNK_BITS) + last.size();
  }

  /** Returns roughly the memory that the entries take, without bulky content. */
  long bytes() {
    return grownBytes;
  }

  @Override
  public long memoryBytes() {
    return grownBytes + bulkyBytes;
  }

  /** Adds a layer on top of what a branch holds. The caller keeps other writers out. */
  void absorb(int parent, Members layer) {
    Members.Cursor cursor = layer.from(Member.NO_BYTES);
    for (Member member = cursor.next(); member != null; member = cursor.next()) {
      int hash = index.hash(parent, member.name, 0, member.name.length);
      int previous = index.newest(hash, parent, member.name, 0, member.name.length);
      int address =
          member instanceof Branch branch
              ? absorbBranch(parent, branch, previous)
              : addLeaf(parent, member, previous);
      index.put(hash, previous, address);
      if (previous == 0) {
        order.add(parent, address);
      }
    }
  }

  private int absorbBranch(int parent, Branch branch, int previous) {
    boolean goesOn = !branch.opaque && previous != 0;
    int number = goesOn ? branchNumber(previous) : branchCount++;
    absorb(number, branch.members instanceof Edits edits ? edits.changed : branch.members);
    Branch stored = branch;
    if (goesOn && isOpaque(previous)) {
      stored = branch.with(Members.none());
      stored.opaque = true;
    }
    int address = begin(parent, stored, previous, IS_BRANCH);
    Records.writeHeadAndName(stored, Records.Table.NONE, last.fixed(number, Integer.BYTES));
    return finish(address);
  }

  private int addLeaf(int parent, Member leaf, int previous) {
    boolean isBulky = leaf.length() > Records.NEAR_BYTES;
    Member stored = isBulky ? keepBulky(leaf) : leaf;
    int address = begin(parent, stored, previous, isBulky ? IS_BULKY : 0);
    Records.writeHeadAndName(stored, Records.Table.NONE, last);
    last.raw(stored.bytes(), 0, stored.length());
    return finish(address);
  }

  private Member keepBulky(Member leaf) {
    if (bulkyCount == bulky.length) {
      bulky = Arrays.copyOf(bulky, 2 * bulkyCount + 8);
    }
    bulky[bulkyCount] = leaf;
    bulkyBytes += leaf.length();
    return new Member(leaf.name, new Encoder().fixed(bulkyCount++, Integer.BYTES).toByteArray());
  }

  private int begin(int parent, Member member, int previous, int kind) {
    int room = 2 * Records.HEAD_BYTES + member.name.length + member.length();
    if (room > last.array().length - last.size()) {
      addChunk(room);
    }
    int address = end();
    int link = 0;
    int hops = 0;
    if (previous != 0) {
      int before = flags(previous) & HOPS;
      link = before == 0 ? previous : field(previous, LINK);
      hops = (before + 1) & HOPS;
      chunk(previous)[offset(previous) + FLAGS] |= (byte) IS_SUPERSEDED;
    }
    last.fixed(parent, Integer.BYTES).fixed(previous, Integer.BYTES).fixed(link, Integer.BYTES);
    last.u8(kind | hops);
    return address;
  }

  private int finish(int address) {
    grownBytes += end() - address + ArenaIndex.BYTES_PER_NAME;
    // Whoever finds the address must also find what stands there.
    VarHandle.releaseFence();
    return address;
  }

  private void addChunk(int room) {
    if (chunkCount == MOST_CHUNKS) {
      throw Limits.exceeded("what waits for a checkpoint", "2 GiB");
    } else if (room > CHUNK_BYTES) {
      throw Limits.exceeded("a name", "255 KiB");
    }
    Encoder next = new Encoder(Math.max(room, Math.min(CHUNK_BYTES, 2 * last.array().length)));
    byte[][] all = chunkCount < chunks.length ? chunks : Arrays.copyOf(chunks, 2 * chunkCount);
    all[chunkCount++] = next.array();
    chunks = all;
    last = next;
  }

  /** Returns the address of a name's last version before a snapshot, or 0, given a later one. */
  int versionBefore(int snapshot, int later) {
    int address = later;
    while (address >= snapshot) {
      int previous = field(address, PREVIOUS);
      int link = field(address, LINK);
      address = link >= snapshot ? link : previous;
    }
    return address;
  }

  /** The same, given the name's first version, which stands before the snapshot. */
  int versionSince(int first, int snapshot) {
    if ((flags(first) & IS_SUPERSEDED) == 0) {
      return first;
    }
    byte[] chunk = chunk(first);
    int from = Records.nameAt(chunk, recordAt(first));
    int to = from + Records.nameLength(chunk, recordAt(first));
    int parent = field(first, 0);
    return versionBefore(
        snapshot, index.newest(index.hash(parent, chunk, from, to), parent, chunk, from, to));
  }

  /** Returns the byte at any address, or 0 if there is none, to have it fetched from memory. */
  int byteAt(int address) {
    byte[][] all = chunks;
    int index = address >>> CHUNK_BITS;
    byte[] chunk = index < all.length ? all[index] : null;
    return chunk != null && offset(address) < chunk.length ? chunk[offset(address)] : 0;
  }

  boolean isMember(int address, int parent, byte[] name, int from, int to) {
    return field(address, 0) == parent && compareName(address, name, from, to) == 0;
  }

  int compareName(int address, byte[] name, int from, int to) {
    byte[] chunk = chunk(address);
    int record = recordAt(address);
    int at = Records.nameAt(chunk, record);
    return Arrays.compareUnsigned(
        chunk, at, at + Records.nameLength(chunk, record), name, from, to);
  }

  int compareNames(int address, int other) {
    byte[] chunk = chunk(other);
    int at = Records.nameAt(chunk, recordAt(other));
    return compareName(address, chunk, at, at + Records.nameLength(chunk, recordAt(other)));
  }

  long namePrefix(int address) {
    byte[] chunk = chunk(address);
    int record = recordAt(address);
    return Page.prefix(chunk, Records.nameAt(chunk, record), Records.nameLength(chunk, record));
  }

  boolean isBranch(int address) {
    return (flags(address) & IS_BRANCH) != 0;
  }

  int branchNumber(int address) {
    return field(address, BRANCH);
  }

  private boolean isOpaque(int address) {
    return Records.isOpaque(chunk(address), recordAt(address));
  }

  Member read(int address) {
    byte[] chunk = chunk(address);
    Member member = Records.read(this, address, chunk, recordAt(address), chunk.length);
    return (flags(address) & IS_BULKY) == 0
        ? member
        : bulky[(int) Decoder.of(member.bytes()).fixed(Integer.BYTES)];
  }

  /** See {@link Records#readToCopy}. */
  Member readToCopy(int address, @Nullable Member previous) {
    byte[] chunk = chunk(address);
    return (flags(address) & IS_BULKY) == 0
        ? Records.readToCopy(this, address, chunk, recordAt(address), chunk.length, previous)
        : read(address);
  }

  @Override
  public byte[] bytes(long offset, int length) {
    throw new IllegalStateException("a record lies whole in its chunk");
  }

  @Override
  public Members members(long offset, long directory, int count) {
    return new ArenaMembers(this, branchNumber((int) offset), (int) offset);
  }

  private byte[] chunk(int address) {
    return chunks[address >>> CHUNK_BITS];
  }

  private static int offset(int address) {
    return address & (CHUNK_BYTES - 1);
  }

  private int recordAt(int address) {
    return offset(address) + BRANCH + (isBranch(address) ? Integer.BYTES : 0);
  }

  private int flags(int address) {
    return chunk(address)[offset(address) + FLAGS];
  }

  private int field(int address, int field) {
    byte[] chunk = chunk(address);
    int at = offset(address) + field;
    return (chunk[at] & 0xFF)
        | (chunk[at + 1] & 0xFF) << 8
        | (chunk[at + 2] & 0xFF) << 16
        | chunk[at + 3] << 24;
  }
}
