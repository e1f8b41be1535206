package dev.loam.internal.storage.layer;

import static java.util.Objects.requireNonNull;

import dev.loam.internal.value.Limits;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The layer in memory: records in a few large arrays, which cost the collector next to nothing. It
 * only grows, so a snapshot of it is an address: all that stands before that counts. One thread
 * adds at a time, while any number read without a lock.
 *
 * <pre>
 * entry     state:1 | hops:1 | previous:4 | jump:4 | record | largeIndex:4?
 * previous  the address of the key's version before this one, or 0
 * jump      the address of a version up to 64 back, by which an old snapshot skips newer ones
 * </pre>
 */
public final class Memtable {
  /** The snapshot of an empty memtable. No entry has the address 0. */
  public static final int START = 1;

  private static final int CHUNK_BITS = 18;
  private static final int CHUNK_BYTES = 1 << CHUNK_BITS;
  private static final int MOST_CHUNKS = (1 << (31 - CHUNK_BITS)) - 1;
  private static final int FIRST_CHUNK_BYTES = 1024;

  private static final int HOPS = 1;
  private static final int PREVIOUS = 2;
  private static final int JUMP = 6;
  private static final int RECORD = 10;
  private static final int MOST_HOPS = 63;

  /** Set in every entry, so that a state of 0 marks the end of a chunk. */
  private static final int PRESENT = 1;

  private static final int SUPERSEDED = 2;
  private static final int UNDONE = 4;

  /** The entry's key was not in this memtable before, or had a tombstone. */
  private static final int ADDS_NAME = 8;

  public final long seed;
  private final MemtableIndex index = new MemtableIndex(this);
  private @Nullable MemtableOrder order;

  private volatile byte[][] chunks = {new byte[START + 1]};
  private byte[] lastChunk = chunks[0];
  private int end = START;
  private long entryBytes;

  /** Large content is not copied. Its entry holds only its place in here. */
  private volatile LargeContent[] large = {};

  private int largeCount;

  public Memtable(long seed) {
    this.seed = seed;
  }

  /** Returns the snapshot of all entries so far. It is for the thread that adds. */
  public int end() {
    return end;
  }

  /** Returns roughly the heap that it takes by now. */
  public long memoryBytes() {
    return entryBytes + index.bytes();
  }

  public void put(RecordBuilder record) {
    byte[] bytes = record.out.array();
    put(Names.hash(seed, record.parent, bytes, record.nameAt, record.nameEnd), record);
  }

  /** Adds a record, given its key's hash. */
  public void put(long hash, RecordBuilder record) {
    byte[] bytes = record.out.array();
    int newest = index.newest(hash, record.parent, bytes, record.nameAt, record.nameEnd);
    int address = append(newest, bytes, 0, record.out.size(), record.large);
    index.put(hash, newest, address);
  }

  private int append(int newest, byte[] record, int from, int length, @Nullable LargeContent big) {
    int size = RECORD + length + (big == null ? 0 : Integer.BYTES);
    // The byte after a chunk's last entry stays 0.
    if (size >= lastChunk.length - offset(end)) {
      addChunk(size + 1);
    }
    int address = end;
    byte[] chunk = lastChunk;
    int at = offset(address);
    int previous = versionAt(address, newest);
    chunk[at] = PRESENT | ADDS_NAME;
    if (previous != 0) {
      link(chunk, at, previous);
    }
    System.arraycopy(record, from, chunk, at + RECORD, length);
    if (big != null) {
      putInt(chunk, at + RECORD + length, keep(big));
    }
    end += size;
    entryBytes += size;
    return address;
  }

  private void link(byte[] chunk, int at, int previous) {
    byte[] older = chunk(previous);
    int olderAt = offset(previous);
    older[olderAt] |= SUPERSEDED;
    if ((older[olderAt + RECORD + 2] & LayerRecord.TOMBSTONE) == 0) {
      chunk[at] = PRESENT;
    }
    int hops = older[olderAt + HOPS];
    chunk[at + HOPS] = (byte) ((hops + 1) & MOST_HOPS);
    putInt(chunk, at + PREVIOUS, previous);
    putInt(chunk, at + JUMP, hops == 0 ? previous : getInt(older, olderAt + JUMP));
  }

  private int keep(LargeContent content) {
    if (largeCount == large.length) {
      large = Arrays.copyOf(large, 2 * largeCount + 8);
    }
    large[largeCount] = content;
    entryBytes += content.length();
    return largeCount++;
  }

  private void addChunk(int leastBytes) {
    int count = (end >>> CHUNK_BITS) + 1;
    if (count == MOST_CHUNKS) {
      throw Limits.exceeded("what waits for a checkpoint", "2 GiB");
    }
    int bytes = Math.min(CHUNK_BYTES, Math.max(FIRST_CHUNK_BYTES, 2 * lastChunk.length));
    byte[] next = new byte[Math.max(leastBytes, bytes)];
    byte[][] all = count < chunks.length ? chunks : Arrays.copyOf(chunks, 4 * count);
    all[count] = next;
    chunks = all;
    lastChunk = next;
    end = count << CHUNK_BITS;
  }

  /** Takes back the entries since an address, which no snapshot may include. */
  public void undoSince(int address) {
    for (int entry = first(address, end); entry < end; entry = next(entry, end)) {
      chunk(entry)[offset(entry)] |= UNDONE;
    }
  }

  /** Returns a new memtable that holds what a snapshot of this one does. */
  public Memtable copyOf(int snapshot) {
    Memtable copy = new Memtable(seed);
    LayerRecord record = new LayerRecord();
    for (int address : newestEntries(snapshot)) {
      read(address, record);
      int added = copy.append(0, record.array, record.at, record.end - record.at, record.large);
      copy.index.put(record.hash(seed), 0, added);
    }
    return copy;
  }

  /** Returns the address of the entry that a key has in a snapshot, or 0. */
  public int locate(int snapshot, long hash, long parent, byte[] name) {
    return versionAt(snapshot, index.newest(hash, parent, name, 0, name.length));
  }

  /** Returns the address of the entry that a snapshot has for another entry's key, or 0. */
  int locateLike(int snapshot, int address, LayerRecord record) {
    if (address < snapshot && (state(address) & (SUPERSEDED | UNDONE)) == 0) {
      return address;
    }
    return versionAt(
        snapshot,
        index.newest(
            record.hash(seed), record.parent, record.array, record.nameAt, record.nameEnd));
  }

  private int versionAt(int snapshot, int later) {
    int address = later;
    while (address >= snapshot || (address != 0 && (state(address) & UNDONE) != 0)) {
      byte[] chunk = chunk(address);
      int jump = getInt(chunk, offset(address) + JUMP);
      address = jump >= snapshot ? jump : getInt(chunk, offset(address) + PREVIOUS);
    }
    return address;
  }

  /** Makes a record show the entry at an address, and returns it. */
  public LayerRecord read(int address, LayerRecord record) {
    record.parse(chunk(address), offset(address) + RECORD);
    if (record.isLarge()) {
      record.large = requireNonNull(large[getInt(record.array, record.end)]);
    }
    return record;
  }

  boolean hasKey(int address, long parent, byte[] name, int from, int to) {
    LayerRecord record = new LayerRecord();
    record.parse(chunk(address), offset(address) + RECORD);
    return record.hasKey(parent, name, from, to);
  }

  boolean addsName(int address) {
    return (state(address) & ADDS_NAME) != 0;
  }

  /** Returns the first entry at or after an address that {@link #end} gave, or else the limit. */
  int first(int address, int limit) {
    return address >= limit || state(address) != 0
        ? address
        : (address & -CHUNK_BYTES) + CHUNK_BYTES;
  }

  /** Returns the entry after one, or else the limit. */
  int next(int address, int limit) {
    byte[] chunk = chunk(address);
    int at = offset(address) + RECORD;
    int size = RECORD + LayerRecord.bytesAt(chunk, at);
    return first(
        address + size + ((chunk[at + 2] & LayerRecord.LARGE) == 0 ? 0 : Integer.BYTES), limit);
  }

  /** Returns the addresses of the entries that count in a snapshot, oldest first. */
  private int[] newestEntries(int snapshot) {
    int[] addresses = new int[64];
    int count = 0;
    // One bit stands for 16 addresses, since no entry is shorter.
    long[] superseded = new long[(snapshot >>> 10) + 1];
    for (int entry = first(START, snapshot); entry < snapshot; entry = next(entry, snapshot)) {
      if ((state(entry) & UNDONE) == 0) {
        int previous = getInt(chunk(entry), offset(entry) + PREVIOUS);
        superseded[previous >>> 10] |= 1L << (previous >>> 4);
        addresses = count < addresses.length ? addresses : Arrays.copyOf(addresses, 2 * count);
        addresses[count++] = entry;
      }
    }
    int kept = 0;
    for (int i = 0; i < count; i++) {
      if ((superseded[addresses[i] >>> 10] & 1L << (addresses[i] >>> 4)) == 0) {
        addresses[kept++] = addresses[i];
      }
    }
    return Arrays.copyOf(addresses, kept);
  }

  /** Returns the order of names, which is worked out only if somebody walks. */
  public synchronized MemtableOrder order() {
    if (order == null) {
      order = new MemtableOrder(this);
    }
    return order;
  }

  /** Fetches what look-ups will need of the top layer, and closes those that end there. */
  public void prefetch(Lookups lookups) {
    locate(lookups);
    lookups.closeFound(Lookups.TOP);
  }

  private void locate(Lookups lookups) {
    index.locate(lookups);
    byte[][] all = chunks;
    int sum = 0;
    for (int i = 0; i < lookups.openCount; i++) {
      sum += touch(all, (int) lookups.places[i]);
    }
    Lookups.use(sum);
  }

  /** Has the starts of some entries fetched from memory. */
  void touch(int[] addresses, int from, int to) {
    byte[][] all = chunks;
    int sum = 0;
    for (int i = from; i < to; i++) {
      sum += touch(all, addresses[i]);
    }
    Lookups.use(sum);
  }

  private static int touch(byte[][] chunks, int address) {
    byte[] chunk = chunks[address >>> CHUNK_BITS];
    int at = offset(address);
    int last = chunk.length - 1;
    return chunk[at] + chunk[Math.min(at + 64, last)] + chunk[Math.min(at + 128, last)];
  }

  private int state(int address) {
    return chunk(address)[offset(address)];
  }

  private byte[] chunk(int address) {
    return chunks[address >>> CHUNK_BITS];
  }

  private static int offset(int address) {
    return address & (CHUNK_BYTES - 1);
  }

  private static int getInt(byte[] bytes, int at) {
    return (bytes[at] & 0xFF)
        | (bytes[at + 1] & 0xFF) << 8
        | (bytes[at + 2] & 0xFF) << 16
        | bytes[at + 3] << 24;
  }

  private static void putInt(byte[] bytes, int at, int value) {
    bytes[at] = (byte) value;
    bytes[at + 1] = (byte) (value >>> 8);
    bytes[at + 2] = (byte) (value >>> 16);
    bytes[at + 3] = (byte) (value >>> 24);
  }

  /** A memtable as it was when it ended at an address. */
  public record Snapshot(Memtable memtable, int end) implements Layer {
    @Override
    public @Nullable LayerRecord find(long hash, long parent, byte[] name) {
      int address = memtable.locate(end, hash, parent, name);
      return address == 0 ? null : memtable.read(address, new LayerRecord());
    }

    @Override
    public void addCursors(long parent, byte[] from, List<RecordCursor> cursors) {
      memtable.order().addCursors(end, parent, from, 0, from, cursors);
    }

    @Override
    public boolean canWalkBackward() {
      return true;
    }

    @Override
    public void addBackwardCursors(long parent, byte[] before, List<RecordCursor> cursors) {
      memtable.order().addBackwardCursors(end, parent, before, cursors);
    }

    @Override
    public RecordCursor records() {
      return MemtableCursor.sorting(memtable, memtable.newestEntries(end));
    }

    @Override
    public void prefetch(Lookups lookups) {
      memtable.locate(lookups);
    }
  }
}
