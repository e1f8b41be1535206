package dev.loam.internal.storage.tree;

import dev.loam.Key;
import dev.loam.LoamException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Fetches from memory what some look-ups are about to need. One look-up waits for each fetch in
 * turn; a tight loop over many lets the processor wait for all of them at once. It changes nothing.
 */
public final class Prefetch {
  /** A file in which look-ups start at the slots of hash tables. */
  public interface Source {
    /** Has {@link #add} called for the record that a hash leads to from a slot, if there is one. */
    void follow(long slot, long hash, Prefetch prefetch);
  }

  /** With fewer keys than this there is too little to overlap. */
  public static final int FEWEST_KEYS = 6;

  /** A good number of keys to fetch for at once. */
  public static final int KEYS = 24;

  private static final int LINE_BYTES = 64;
  private static final int CAPACITY = 12 * KEYS;

  private static final ThreadLocal<Prefetch> OF_THIS_THREAD =
      ThreadLocal.withInitial(Prefetch::new);

  private final Source[] sources = new Source[CAPACITY];
  private final long[] slots = new long[CAPACITY];
  private final long[] hashes = new long[CAPACITY];
  private int sourceCount;

  private final ByteBuffer[] buffers = new ByteBuffer[2 * CAPACITY];
  private final int[] indexes = new int[2 * CAPACITY];
  private int byteCount;

  private final int[][] arrays = new int[CAPACITY][];
  private final int[] elements = new int[CAPACITY];
  private int elementCount;

  /** Keeps the compiler from dropping reads whose results are not used. */
  @SuppressWarnings("UnusedVariable")
  private long sink;

  private Prefetch() {}

  /** Is called before each of many look-ups in turn, and now and then fetches for the next few. */
  public static <T> void ahead(
      Tree tree, List<T> commands, int next, Function<T, @Nullable Key> keyOf) {
    if (next % KEYS == 0 && commands.size() - next >= FEWEST_KEYS) {
      keys(tree, commands.subList(next, Math.min(commands.size(), next + KEYS)), keyOf);
    }
  }

  /** Fetches for the keys of some commands. One that has no key is passed over. */
  public static <T> void keys(Tree tree, List<T> commands, Function<T, @Nullable Key> keyOf) {
    Prefetch prefetch = OF_THIS_THREAD.get();
    try {
      prefetch.descend(tree, commands, keyOf);
    } catch (LoamException damage) {
      // The command that needs the damaged part will meet it too, and report it.
    } finally {
      prefetch.forget();
    }
  }

  /** Goes down all keys together, one level at a time. */
  private <T> void descend(Tree tree, List<T> commands, Function<T, @Nullable Key> keyOf) {
    Key[] keys = new Key[commands.size()];
    Members[] parents = new Members[keys.length];
    int left = 0;
    for (int i = 0; i < keys.length; i++) {
      Key key = keyOf.apply(commands.get(i));
      if (key != null) {
        keys[left] = key;
        parents[left++] = tree.spaces();
      }
    }
    for (int level = 0; left >= FEWEST_KEYS; level++) {
      if (isShared(keys, parents, left, level)) {
        if (!(parents[0].find(Tree.nameAt(keys[0], level)) instanceof Branch branch)) {
          return;
        }
        Arrays.fill(parents, 0, left, branch.members);
        continue;
      }
      for (int i = 0; i < left; i++) {
        parents[i].foresee(Tree.nameAt(keys[i], level), this);
      }
      run();
      left = stepDown(keys, parents, left, level);
    }
  }

  /** Returns whether all keys go on beneath one and the same node at a level. */
  private static boolean isShared(Key[] keys, Members[] parents, int count, int level) {
    byte[] name = Tree.nameAt(keys[0], level);
    for (int i = 0; i < count; i++) {
      if (keys[i].size() == level
          || parents[i] != parents[0]
          || !Arrays.equals(Tree.nameAt(keys[i], level), name)) {
        return false;
      }
    }
    return true;
  }

  /** Keeps the keys that go on beneath a level, and returns how many they are. */
  private static int stepDown(Key[] keys, Members[] parents, int count, int level) {
    int kept = 0;
    for (int i = 0; i < count; i++) {
      if (keys[i].size() > level
          && parents[i].find(Tree.nameAt(keys[i], level)) instanceof Branch branch) {
        keys[kept] = keys[i];
        parents[kept++] = branch.members;
      }
    }
    return kept;
  }

  /** Notes a stretch of a mapped file, as far as it lies in the buffer. */
  public void add(ByteBuffer buffer, int from, int length) {
    int end = Math.min(from + length, buffer.limit());
    for (int at = from & -LINE_BYTES; at < end && byteCount < buffers.length; at += LINE_BYTES) {
      buffers[byteCount] = buffer;
      indexes[byteCount++] = at;
    }
  }

  /** Notes a slot that is to be followed once it has been fetched. */
  public void addSlot(Source source, long slot, long hash) {
    if (sourceCount < CAPACITY) {
      sources[sourceCount] = source;
      slots[sourceCount] = slot;
      hashes[sourceCount++] = hash;
    }
  }

  void add(int[] array, int index) {
    if (elementCount < CAPACITY) {
      arrays[elementCount] = array;
      elements[elementCount++] = index;
    }
  }

  private void run() {
    fetch();
    for (int i = 0; i < sourceCount; i++) {
      sources[i].follow(slots[i], hashes[i], this);
    }
    fetch();
    forget();
  }

  /** The fewer instructions stand between two reads, the more of them are under way at once. */
  private void fetch() {
    int sum = 0;
    for (int i = 0; i < elementCount; i++) {
      sum += arrays[i][elements[i]];
    }
    for (int i = 0; i < byteCount; i++) {
      sum += buffers[i].get(indexes[i]);
    }
    sink = sum;
    forgetPlaces();
  }

  /** Whatever stayed here would keep a layer's memory, or its file's space. */
  private void forget() {
    forgetPlaces();
    Arrays.fill(sources, 0, sourceCount, null);
    sourceCount = 0;
  }

  private void forgetPlaces() {
    Arrays.fill(buffers, 0, byteCount, null);
    Arrays.fill(arrays, 0, elementCount, null);
    byteCount = 0;
    elementCount = 0;
  }
}
