package dev.loam.internal.storage.tree;

import java.lang.invoke.VarHandle;

/**
 * Finds the newest version of a branch's member in an {@link Arena}: a hash table with linear
 * probing, in which a slot is a hash and an address. Readers may race with the one writer.
 */
final class ArenaIndex {
  static final int BYTES_PER_NAME = 24;

  private final Arena arena;

  /** Keeps users from choosing names that collide. It has no effect on any result. */
  private final long seed = System.identityHashCode(this);

  private volatile int[] slots = new int[64];
  private int count;

  ArenaIndex(Arena arena) {
    this.arena = arena;
  }

  int hash(int parent, byte[] name, int from, int to) {
    return (int) Names.hash((seed << 32) + parent * 0x9E3779B97F4A7C15L, name, from, to);
  }

  /** Returns the address, or 0 if the branch never had this name. */
  int newest(int hash, int parent, byte[] name, int from, int to) {
    int[] table = slots;
    for (int slot = first(hash, table); ; slot = next(slot, table)) {
      int address = table[slot + 1];
      VarHandle.acquireFence();
      if (address == 0
          || (table[slot] == hash && arena.isMember(address, parent, name, from, to))) {
        return address;
      }
    }
  }

  /** Puts an address in the place of the name's previous one, which is 0 for a new name. */
  void put(int hash, int previous, int address) {
    if (previous == 0 && ++count > slots.length / 4) {
      grow();
    }
    put(slots, hash, previous, address);
  }

  private static void put(int[] table, int hash, int previous, int address) {
    int slot = first(hash, table);
    while (table[slot + 1] != previous) {
      slot = next(slot, table);
    }
    table[slot] = hash;
    VarHandle.releaseFence();
    table[slot + 1] = address;
  }

  private void grow() {
    int[] old = slots;
    int[] larger = new int[2 * old.length];
    for (int slot = 0; slot < old.length; slot += 2) {
      if (old[slot + 1] != 0) {
        put(larger, old[slot], 0, old[slot + 1]);
      }
    }
    slots = larger;
  }

  private static int first(int hash, int[] table) {
    return (hash << 1) & (table.length - 1);
  }

  private static int next(int slot, int[] table) {
    return (slot + 2) & (table.length - 1);
  }

  void foresee(int hash, Prefetch prefetch) {
    int[] table = slots;
    prefetch.add(table, first(hash, table));
  }
}
