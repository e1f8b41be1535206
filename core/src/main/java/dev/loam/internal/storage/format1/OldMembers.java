package dev.loam.internal.storage.format1;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * One branch's members in one run, in the order of their names.
 *
 * <pre>
 * members    for each chunk of 16,384, or fewer in the last: record... | table; then the directory
 * record     as {@link OldRecord} has it, after the members of its own branch
 * table      offset:5 for each record | slot:8...
 * slot       0 if free, else 1 + a record's offset (40 bits) and the low 24 bits of its hash
 * directory  (tableOffset:6 | recordCount:2)...
 * </pre>
 *
 * The slots are a hash table with linear probing.
 */
record OldMembers(OldRun run, long directory, int chunkCount) {
  static final int OFFSET_BITS = 40;
  static final long OFFSET_MASK = (1L << OFFSET_BITS) - 1;
  private static final int OFFSET_BYTES = OFFSET_BITS / Byte.SIZE;
  private static final int CHUNK_RECORDS = 16_384;
  private static final int TAG_BITS = 24;
  private static final long TAG_MASK = (1 << TAG_BITS) - 1;

  long size() {
    return chunkCount == 0 ? 0 : (chunkCount - 1L) * CHUNK_RECORDS + recordCount(chunkCount - 1);
  }

  OldRecord get(long index) {
    return new OldRecord(run, offset(index));
  }

  @Nullable OldRecord find(byte[] name) {
    if (chunkCount == 0) {
      return null;
    }
    int chunk = 0;
    for (int high = chunkCount - 1; chunk < high; ) {
      int middle = (chunk + high + 1) >>> 1;
      if (Arrays.compareUnsigned(get((long) middle * CHUNK_RECORDS).name, name) <= 0) {
        chunk = middle;
      } else {
        high = middle - 1;
      }
    }
    long hash = hash(name);
    int count = recordCount(chunk);
    long slots = table(chunk) + (long) count * OFFSET_BYTES;
    int slotCount = count + count * 2 / 3 + 1;
    for (long i = ((hash >>> 32) * slotCount) >>> 32; ; i = (i + 1) % slotCount) {
      long slot = run.u64(slots + i * Long.BYTES);
      if (slot == 0) {
        return null;
      } else if ((slot & TAG_MASK) == (hash & TAG_MASK)) {
        OldRecord record = new OldRecord(run, (slot >>> TAG_BITS) - 1);
        if (Arrays.equals(record.name, name)) {
          return record;
        }
      }
    }
  }

  /** Returns the index of the first member whose name is not before this one. */
  long indexOf(byte[] name) {
    return name.length == 0 ? 0 : search(name, 0);
  }

  /** Returns the member whose record stands at an offset, or beneath which that record lies. */
  OldRecord holding(long offset) {
    return get(search(null, offset));
  }

  /** Searches for a name or else for an offset, since both rise from one member to the next. */
  private long search(byte @Nullable [] name, long offset) {
    long low = 0;
    for (long high = size(); low < high; ) {
      long middle = (low + high) >>> 1;
      if (name == null
          ? offset(middle) < offset
          : Arrays.compareUnsigned(get(middle).name, name) < 0) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  private long offset(long index) {
    return run.u64(table(index / CHUNK_RECORDS) + index % CHUNK_RECORDS * OFFSET_BYTES)
        & OFFSET_MASK;
  }

  private long table(long chunk) {
    return run.u64(directory + chunk * Long.BYTES) & ((1L << 48) - 1);
  }

  private int recordCount(long chunk) {
    return (int) (run.u64(directory + chunk * Long.BYTES) >>> 48);
  }

  private long hash(byte[] name) {
    long hash = run.seed;
    for (byte b : name) {
      hash = (hash ^ (b & 0xFF)) * 0x100000001B3L;
    }
    hash = (hash ^ (hash >>> 32)) * 0x9E3779B97F4A7C15L;
    return hash ^ (hash >>> 29);
  }
}
