package dev.loam.internal.storage.checkpoint;

import dev.loam.internal.storage.disk.MappedFile;
import dev.loam.internal.storage.layer.LargeContent;
import dev.loam.internal.storage.layer.LayerRecord;
import dev.loam.internal.storage.layer.Lookups;
import dev.loam.internal.storage.layer.Names;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Some records of a part with their index, searched where they lie. Offsets count from the first.
 */
final class Table {
  final PartFile part;
  final long start;

  /** The records before this offset have been merged into another run, and no longer count. */
  final int firstOffset;

  final int recordBytes;
  final int restartCount;

  private final ByteBuffer window;
  private final int base;
  private final int slotsOffset;
  private final int slotCount;

  private volatile @Nullable LayerRecord first;

  Table(
      PartFile part,
      long start,
      int firstOffset,
      int recordBytes,
      int restartCount,
      int slotCount) {
    this.part = part;
    this.start = start;
    this.firstOffset = firstOffset;
    this.recordBytes = recordBytes;
    this.restartCount = restartCount;
    this.window = part.window(start);
    this.base = MappedFile.indexInWindow(start);
    this.slotsOffset = recordBytes + restartCount * Integer.BYTES;
    this.slotCount = slotCount;
  }

  LayerRecord first() {
    LayerRecord known = first;
    if (known == null) {
      known = read(0);
      first = known;
    }
    return known;
  }

  @Nullable LayerRecord find(long hash, long parent, byte[] name) {
    for (int i = PartWriter.firstSlot(hash, slotCount); ; i = i + 1 == slotCount ? 0 : i + 1) {
      int slot = slot(i);
      if (slot == 0) {
        return null;
      } else if (PartWriter.tag(slot) == PartWriter.tag(hash)) {
        // Its length must be read before it is copied, and all its lines can come meanwhile.
        Lookups.use(touchRecord(offsetIn(slot) + 1));
        LayerRecord record = new LayerRecord();
        if (readIfHasKey(offsetIn(slot), parent, name, record)) {
          return record;
        }
      }
    }
  }

  /** Reads the record at an offset, and returns whether it still counts and has this key. */
  boolean readIfHasKey(int offset, long parent, byte[] name, LayerRecord record) {
    return offset >= firstOffset && read(offset, record).hasKey(parent, name, 0, name.length);
  }

  /** Returns the offset of a parent's first member, or -1 if the table has none of them. */
  int firstMemberOf(long parent) {
    long hash = Names.hashOfFirstMember(part.seed, parent);
    int found = -1;
    for (int i = PartWriter.firstSlot(hash, slotCount); ; i = i + 1 == slotCount ? 0 : i + 1) {
      int slot = slot(i);
      if (slot == 0) {
        return found;
      }
      // The slot of a later member may have the same tag by chance.
      if (PartWriter.tag(slot) == PartWriter.tag(hash)
          && (found < 0 || offsetIn(slot) < found)
          && read(offsetIn(slot)).parent == parent) {
        found = offsetIn(slot);
      }
    }
  }

  /** Returns the offset of the last restart whose key is not after the given one, or 0. */
  int restartBefore(long parent, byte[] name) {
    return restart(restartIndexBefore(parent, name));
  }

  /** Returns the index of that restart. */
  int restartIndexBefore(long parent, byte[] name) {
    int low = 0;
    for (int high = restartCount - 1; low < high; ) {
      int middle = (low + high + 1) >>> 1;
      if (read(restart(middle)).compareTo(parent, name, 0, name.length) <= 0) {
        low = middle;
      } else {
        high = middle - 1;
      }
    }
    return low;
  }

  int restart(int index) {
    return getInt(recordBytes + index * Integer.BYTES);
  }

  private int slot(int index) {
    return getInt(slotsOffset + index * Integer.BYTES);
  }

  private static int offsetIn(int slot) {
    return (slot >>> PartWriter.TAG_BITS) - 1;
  }

  private int getInt(int offset) {
    part.check(start + offset, Integer.BYTES);
    return window.getInt(base + offset);
  }

  /** Returns the size of the record at an offset, without any large content. */
  int bytesAt(int offset) {
    part.check(start + offset, Character.BYTES);
    return window.getChar(base + offset);
  }

  LayerRecord read(int offset) {
    return read(offset, new LayerRecord());
  }

  private LayerRecord read(int offset, LayerRecord record) {
    int length = bytesAt(offset);
    byte[] bytes = record.roomFor(length);
    copy(offset, bytes, length);
    parse(record, bytes, 0, offset);
    return record;
  }

  /** Parses the record at an offset, given a copy of its bytes. */
  void parse(LayerRecord record, byte[] copy, int at, int offset) {
    record.parse(copy, at);
    if (record.isLarge()) {
      record.large = new Content(this, offset + record.end - at, record.largeBytes());
    }
  }

  private byte[] copy(int offset, int length) {
    byte[] bytes = new byte[length];
    copy(offset, bytes, length);
    return bytes;
  }

  void copy(int offset, byte[] into, int length) {
    part.check(start + offset, length);
    window.get(base + offset, into, 0, length);
  }

  private record Content(Table table, int offset, int length) implements LargeContent {
    @Override
    public byte[] read(int from, int count) {
      return table.copy(offset + from, count);
    }
  }

  /** Returns where a hash's first slot lies, for {@link #touch}. */
  int slotPlace(long hash) {
    return base + slotsOffset + PartWriter.firstSlot(hash, slotCount) * Integer.BYTES;
  }

  /** Has a place fetched from memory. What it returns is not checked, and must not be used. */
  int touch(int place) {
    return window.get(place);
  }

  /** Returns 1 + the offset of the first record that may have a hash, or 0 if none has. */
  int guess(long hash) {
    for (int i = PartWriter.firstSlot(hash, slotCount); ; i = i + 1 == slotCount ? 0 : i + 1) {
      int slot = slot(i);
      if (slot == 0 || PartWriter.tag(slot) == PartWriter.tag(hash)) {
        return offsetIn(slot) + 1;
      }
    }
  }

  /** Has the start of a record fetched from memory, given what {@link #guess} returned. */
  int touchRecord(int guess) {
    int at = base + guess - 1;
    int last = base + recordBytes;
    return window.get(at)
        + window.get(Math.min(at + 64, last))
        + window.get(Math.min(at + 128, last));
  }
}
