package dev.loam.internal.storage.layer;

/** A walk over some of a memtable's sorted entries, from the last to the first. */
final class BackwardMemtableCursor extends RecordCursor {
  private final Memtable memtable;
  private final int[] addresses;
  private final int snapshot;
  private int left;

  /** Makes a cursor over the first so many entries, each in the version that a snapshot has. */
  BackwardMemtableCursor(Memtable memtable, int[] addresses, int count, int snapshot) {
    this.memtable = memtable;
    this.addresses = addresses;
    this.left = count;
    this.snapshot = snapshot;
  }

  @Override
  public boolean next() {
    while (left > 0) {
      int address = addresses[--left];
      int wanted = memtable.locateLike(snapshot, address, memtable.read(address, this));
      if (wanted != 0) {
        memtable.read(wanted, this);
        return true;
      }
    }
    return false;
  }
}
