package dev.loam.internal.storage.layer;

/** A walk over some of a memtable's entries, which have been sorted. */
final class MemtableCursor extends RecordCursor {
  /** The entries lie anywhere in memory, so this many are fetched at once. */
  private static final int FETCHED_ENTRIES = 16;

  private final Memtable memtable;
  private final int[] addresses;
  private final int snapshot;
  private int next;

  /** Keeps the compiler from dropping reads whose results are not used. */
  @SuppressWarnings("UnusedVariable")
  private int sink;

  /**
   * Makes a cursor that starts at an index.
   *
   * @param snapshot the snapshot whose version of each key is wanted, or 0 for the entry itself
   */
  MemtableCursor(Memtable memtable, int[] addresses, int from, int snapshot) {
    this.memtable = memtable;
    this.addresses = addresses;
    this.next = from;
    this.snapshot = snapshot;
  }

  @Override
  public boolean next() {
    while (next < addresses.length) {
      if (next % FETCHED_ENTRIES == 0) {
        sink = memtable.touch(addresses, next, Math.min(addresses.length, next + FETCHED_ENTRIES));
      }
      int address = addresses[next++];
      memtable.read(address, this);
      int wanted = snapshot == 0 ? address : memtable.locateLike(snapshot, address, this);
      if (wanted != 0) {
        if (wanted != address) {
          memtable.read(wanted, this);
        }
        return true;
      }
    }
    return false;
  }
}
