package dev.loam.internal.storage.layer;

/**
 * Keys that are about to be looked up. One look-up waits for each fetch from memory in turn, while
 * a tight loop over many lets the processor wait for all of them at once.
 */
public final class Lookups {
  public final long[] hashes;
  public final long[] parents;
  public final byte[][] names;

  /** A layer's own notes, such as where each key's record lies. */
  public final int[] places;

  public int count;

  /** Takes the sum of what was fetched, so that the compiler cannot drop the reads. */
  public int sink;

  public Lookups(int capacity) {
    hashes = new long[capacity];
    parents = new long[capacity];
    names = new byte[capacity][];
    places = new int[capacity];
  }

  public void add(long hash, long parent, byte[] name) {
    hashes[count] = hash;
    parents[count] = parent;
    names[count++] = name;
  }

  /** Keeps only the keys whose place is 0. */
  public void dropFound() {
    int all = count;
    count = 0;
    for (int i = 0; i < all; i++) {
      if (places[i] == 0) {
        add(hashes[i], parents[i], names[i]);
      }
    }
  }
}
