package dev.loam.internal.storage.layer;

/**
 * Keys that are about to be looked up. One look-up waits for each fetch from memory in turn, while
 * a tight loop over many lets the processor wait for all of them at once. Afterwards it knows, for
 * each key, how many layers do not hold it.
 */
public final class Lookups {
  /** In place of a layer's index, for the memtable above them all. */
  static final int TOP = -1;

  @SuppressWarnings("UnusedVariable")
  private static int sink;

  public final long[] hashes;
  public final long[] parents;
  public final byte[][] names;

  /** The indexes of the keys that no layer has held so far. */
  public final int[] open;

  public int openCount;

  /** For each open key, a layer's note of where its record may lie, or 0 if it has none. */
  public final long[] places;

  /** For each key, how many layers certainly lack it, and its place in the next one, or 0. */
  final int[] missedLayers;

  final long[] foundPlaces;
  private int count;

  /** The first key that has not been looked up yet. */
  private int next;

  public Lookups(int capacity) {
    hashes = new long[capacity];
    parents = new long[capacity];
    names = new byte[capacity][];
    open = new int[capacity];
    places = new long[capacity];
    foundPlaces = new long[capacity];
    missedLayers = new int[capacity];
  }

  /**
   * Takes the sum of what was fetched, so that the compiler cannot drop the reads. It seldom stores
   * it, since all threads share the place.
   */
  public static void use(int sum) {
    if (sum == Short.MAX_VALUE) {
      sink = sum;
    }
  }

  public void add(long hash, long parent, byte[] name) {
    hashes[count] = hash;
    parents[count] = parent;
    names[count] = name;
    open[openCount++] = count++;
  }

  /** Closes the keys that have a place in a layer, and notes for the others that it lacks them. */
  void closeFound(int layer) {
    int all = openCount;
    openCount = 0;
    for (int i = 0; i < all; i++) {
      int key = open[i];
      if (places[i] == 0) {
        missedLayers[key] = layer + 1;
        open[openCount++] = key;
      } else if (layer != TOP) {
        missedLayers[key] = layer;
        foundPlaces[key] = places[i];
      }
    }
  }

  /** Notes that so many layers are known to lack the keys that are still open. */
  void closeAll(int layers) {
    for (int i = 0; i < openCount; i++) {
      missedLayers[open[i]] = layers;
    }
    openCount = 0;
  }

  /** Returns the index of a key, if it is the last one or one of the next two, and else -1. */
  @SuppressWarnings("ReferenceEquality") // Only the very name that was added is known for certain.
  public int indexOf(long parent, byte[] name) {
    for (int key = Math.max(0, next - 1); key < Math.min(count, next + 2); key++) {
      if (names[key] == name && parents[key] == parent) {
        next = key + 1;
        return key;
      }
    }
    return -1;
  }
}
