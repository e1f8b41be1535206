package dev.loam.internal.engine;

import dev.loam.Key;
import dev.loam.internal.commands.tree.Lifetimes;
import dev.loam.internal.storage.layer.Names;
import dev.loam.internal.value.Packed;
import dev.loam.internal.value.codec.Decoder;
import dev.loam.internal.value.codec.Encoder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * The time of the last read of each of some keys. It keeps them in a few arrays, because a map of
 * as many objects would cost the collector more than the reads cost. It is not thread-safe.
 */
final class RenewalTable {
  /** A commit of this many renewals does not hold other writes up. */
  private static final int KEYS_IN_A_COMMIT = 1024;

  private static final int SIBLING_GROUPS = 1 << 12;

  /** Users choose the keys, and must not be able to make them collide. */
  private final long seed = System.nanoTime();

  /** The encoded keys. Each ends where the next one starts. */
  private final Encoder keys = new Encoder();

  private int[] starts = new int[5];
  private long[] readMillis = new long[4];
  private char[] siblingGroups = new char[4];
  private int count;

  /** Each holds half of a key's hash and one more than its index, or 0. */
  private long[] slots = new long[8];

  int size() {
    return count;
  }

  int keyBytes() {
    return keys.size();
  }

  void note(Key key, long millis) {
    if (count == readMillis.length) {
      grow();
    }
    long parentHash = parentHash(key);
    long hash = hash(parentHash, key);
    int slot = slotOf(hash, key);
    if (slots[slot] == 0) {
      siblingGroups[count] = (char) (parentHash & (SIBLING_GROUPS - 1));
      starts[++count] = keys.key(key).size();
      slots[slot] = (hash & 0xFFFFFFFF00000000L) | count;
    }
    int index = (int) slots[slot] - 1;
    readMillis[index] = Math.max(readMillis[index], millis);
  }

  /** Notes the reads of a command again. */
  void noteAll(Lifetimes.Renew renew) {
    Decoder in = renew.reads();
    while (in.hasMore()) {
      note(in.key(), in.number());
    }
  }

  /** Returns when the key was last read, or 0. */
  long lastReadMillis(Key key) {
    long slot = count == 0 ? 0 : slots[slotOf(hash(parentHash(key), key), key)];
    return slot == 0 ? 0 : readMillis[(int) slot - 1];
  }

  private long parentHash(Key key) {
    long hash = seed;
    for (int i = 0; i < key.size() - 1; i++) {
      hash = Names.hash(seed, hash, Packed.name(key, i));
    }
    return hash;
  }

  private long hash(long parentHash, Key key) {
    return Names.hash(seed, parentHash, Packed.name(key, key.size() - 1));
  }

  /** Returns the key's slot, or the free one that it would take. */
  private int slotOf(long hash, Key key) {
    int mask = slots.length - 1;
    int slot = (int) (hash >>> 32) & mask;
    while (slots[slot] != 0
        && ((slots[slot] ^ hash) >>> 32 != 0 || !isKeyAt((int) slots[slot] - 1, key))) {
      slot = (slot + 1) & mask;
    }
    return slot;
  }

  private boolean isKeyAt(int index, Key key) {
    Decoder in = Decoder.trusted(keys.array(), starts[index], starts[index + 1]);
    boolean isEqual = in.number() == key.size();
    for (int i = 0; isEqual && i < key.size(); i++) {
      byte[] name = Packed.name(key, i);
      isEqual = Names.equal(keys.array(), in.skipBytes(), in.position(), name, 0, name.length);
    }
    return isEqual;
  }

  private void grow() {
    int capacity = 4 * count;
    starts = Arrays.copyOf(starts, capacity + 1);
    readMillis = Arrays.copyOf(readMillis, capacity);
    siblingGroups = Arrays.copyOf(siblingGroups, capacity);
    long[] old = slots;
    slots = new long[2 * capacity];
    for (long entry : old) {
      if (entry != 0) {
        int slot = (int) (entry >>> 32) & (slots.length - 1);
        while (slots[slot] != 0) {
          slot = (slot + 1) & (slots.length - 1);
        }
        slots[slot] = entry;
      }
    }
  }

  /** Returns the commands that store all of the reads. */
  List<Lifetimes.Renew> commands() {
    int[] order = siblingsTogether();
    List<Lifetimes.Renew> commands = new ArrayList<>();
    Encoder reads = new Encoder();
    for (int from = 0; from < count; from += KEYS_IN_A_COMMIT) {
      int to = Math.min(count, from + KEYS_IN_A_COMMIT);
      reads.truncate(0);
      for (int i = from; i < to; i++) {
        int index = order[i];
        reads.raw(keys.array(), starts[index], starts[index + 1] - starts[index]);
        reads.number(readMillis[index]);
      }
      commands.add(new Lifetimes.Renew(to - from, reads.toByteArray()));
    }
    return commands;
  }

  /** Returns the indexes in an order in which each commit rewrites few ancestors. */
  private int[] siblingsTogether() {
    int mask = count > KEYS_IN_A_COMMIT ? SIBLING_GROUPS - 1 : 0;
    int[] firsts = new int[mask + 2];
    for (int i = 0; i < count; i++) {
      firsts[(siblingGroups[i] & mask) + 1]++;
    }
    for (int group = 1; group <= mask; group++) {
      firsts[group] += firsts[group - 1];
    }
    int[] order = new int[count];
    for (int i = 0; i < count; i++) {
      order[firsts[siblingGroups[i] & mask]++] = i;
    }
    return order;
  }
}
