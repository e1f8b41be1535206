package dev.loam.cli.transfer;

import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.storage.layer.Names;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Finds a key that two rows share, in bounded memory. One pass over the file compares only the
 * keys' hashes. If any two are equal, a second pass compares those keys themselves.
 */
final class RepeatedKeys implements Closeable {
  private static final int HASHES_IN_MEMORY = 4 << 20;
  private static final int MOST_SUSPECTS = 10_000;

  private final Source source;

  /** A file cannot be made to have many equal hashes if it does not know this. */
  private final long seed = new Random().nextLong();

  private final int capacity;
  private long[] hashes = new long[16];
  private int count;

  /** The last key, for as long as each has come after the one before, so that none is repeated. */
  private byte @Nullable [] ascended = {};

  private @Nullable FileChannel spilled;
  private final Set<Long> suspects = new HashSet<>();
  private final Map<String, Long> lineOfSuspect = new HashMap<>();

  RepeatedKeys(Source source) {
    this(source, HASHES_IN_MEMORY);
  }

  RepeatedKeys(Source source, int capacity) {
    this.source = source;
    this.capacity = capacity;
  }

  /** Notes a row's key. In the second pass, it refuses one that an earlier row had. */
  void add(String key, byte[] utf8, long line) throws IOException {
    long hash = Names.hash(seed, 0, utf8);
    if (suspects.isEmpty()) {
      ascended = ascended != null && Arrays.compareUnsigned(ascended, utf8) < 0 ? utf8 : null;
      if (count == capacity) {
        spill();
      }
      keep(hash);
      return;
    }
    Long earlier = suspects.contains(hash) ? lineOfSuspect.put(key, line) : null;
    if (earlier != null) {
      throw LoamException.invalid(
          "the key "
              + Value.of(key)
              + " is repeated from line "
              + earlier
              + "; give --key a column that differs in every row, or leave it out for a list");
    }
  }

  /** Ends the first pass, and returns whether a second is needed. */
  boolean mayHaveRepeats() throws IOException {
    if (ascended != null) {
      hashes = new long[0];
      return false;
    } else if (spilled != null) {
      spill();
      compareSpilled(spilled);
    } else {
      compare();
    }
    hashes = new long[0];
    return !suspects.isEmpty();
  }

  /** Each reading of the file compares one share of the hashes, which fits the memory. */
  private void compareSpilled(FileChannel file) throws IOException {
    long total = file.size() / Long.BYTES;
    long shares = 1 + 5 * total / (4L * capacity);
    for (long share = 0; share < shares; share++) {
      DataInputStream in =
          new DataInputStream(new BufferedInputStream(Channels.newInputStream(file.position(0))));
      for (long i = 0; i < total; i++) {
        long hash = in.readLong();
        // Only repeats overfill a share, and those that it holds by then show them.
        if (Math.floorMod(hash, shares) == share && count < 2L * capacity) {
          keep(hash);
        }
      }
      compare();
    }
  }

  private void keep(long hash) {
    if (count == hashes.length) {
      hashes = Arrays.copyOf(hashes, 2 * count);
    }
    hashes[count++] = hash;
  }

  private void compare() {
    Arrays.sort(hashes, 0, count);
    for (int i = 1; i < count && suspects.size() < MOST_SUSPECTS; i++) {
      if (hashes[i] == hashes[i - 1]) {
        suspects.add(hashes[i]);
      }
    }
    count = 0;
  }

  private void spill() throws IOException {
    spilled = spilled == null ? source.temporaryFile() : spilled;
    DataOutputStream out =
        new DataOutputStream(new BufferedOutputStream(Channels.newOutputStream(spilled)));
    for (int i = 0; i < count; i++) {
      out.writeLong(hashes[i]);
    }
    out.flush();
    count = 0;
  }

  @Override
  public void close() throws IOException {
    if (spilled != null) {
      spilled.close();
    }
  }
}
