package dev.loam.internal.storage.layer;

import java.lang.invoke.VarHandle;

/**
 * A memtable's hash table, which leads from a key to its newest entry. One thread changes it while
 * any number read. A slot holds half of the key's hash and the entry's address, or 0.
 */
final class MemtableIndex {
  private final Memtable memtable;
  private volatile long[] slots = new long[16];
  private int count;

  MemtableIndex(Memtable memtable) {
    this.memtable = memtable;
  }

  long bytes() {
    return (long) slots.length * Long.BYTES;
  }

  /** Returns the address of a key's newest entry, or 0. */
  int newest(long hash, long parent, byte[] name, int from, int to) {
    long[] table = slots;
    int mask = table.length - 1;
    for (int i = (int) (hash >>> 32) & mask; ; i = (i + 1) & mask) {
      long slot = table[i];
      if (slot == 0) {
        return 0;
      } else if ((slot ^ hash) >>> 32 == 0) {
        VarHandle.acquireFence();
        if (memtable.hasKey((int) slot, parent, name, from, to)) {
          return (int) slot;
        }
      }
    }
  }

  /** Points a key to a new entry, given what {@link #newest} has just returned for it. */
  void put(long hash, int newest, int address) {
    if (newest == 0 && ++count > slots.length / 8 * 5) {
      grow();
    }
    long[] table = slots;
    int mask = table.length - 1;
    int i = (int) (hash >>> 32) & mask;
    while ((int) table[i] != newest) {
      i = (i + 1) & mask;
    }
    // Whoever finds the address must also find the entry that stands there.
    VarHandle.releaseFence();
    table[i] = (hash & 0xFFFFFFFF00000000L) | address;
  }

  private void grow() {
    long[] old = slots;
    long[] table = new long[(old.length < 1 << 16 ? 4 : 2) * old.length];
    int mask = table.length - 1;
    for (long slot : old) {
      if (slot != 0) {
        int i = (int) (slot >>> 32) & mask;
        while (table[i] != 0) {
          i = (i + 1) & mask;
        }
        table[i] = slot;
      }
    }
    slots = table;
  }

  /** Sets each look-up's place to the address of the entry that is likely its own, or to 0. */
  void locate(Lookups lookups) {
    long[] table = slots;
    int mask = table.length - 1;
    long sum = 0;
    for (int key = 0; key < lookups.openCount; key++) {
      sum += table[(int) (lookups.hashes[lookups.open[key]] >>> 32) & mask];
    }
    Lookups.use((int) sum);
    for (int key = 0; key < lookups.openCount; key++) {
      long hash = lookups.hashes[lookups.open[key]];
      int i = (int) (hash >>> 32) & mask;
      long slot = table[i];
      while (slot != 0 && (slot ^ hash) >>> 32 != 0) {
        i = (i + 1) & mask;
        slot = table[i];
      }
      lookups.places[key] = (int) slot;
    }
    VarHandle.acquireFence();
  }
}
