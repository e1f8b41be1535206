package dev.loam.cluster.replica;

import java.nio.ByteBuffer;
import java.util.Map;
import java.util.OptionalInt;
import java.util.TreeMap;
import java.util.zip.CRC32C;
import java.util.zip.Checksum;

/**
 * The running checksum of this node's commits, as it was at each of the recent entries. Each covers
 * the previous one, so a difference between two nodes shows at every later entry too.
 */
final class CommitChecksums {
  /** This many entries cover several seconds under full load, and nodes compare twice a second. */
  private static final int KEPT = 16_384;

  private final TreeMap<Long, Integer> byIndex = new TreeMap<>();
  private long appliedIndex;
  private long lastWriteIndex;

  /** Starts the checksum that follows another, to be updated with an entry's encoded commits. */
  static Checksum after(int checksum) {
    CRC32C crc = new CRC32C();
    crc.update(ByteBuffer.allocate(Integer.BYTES).putInt(checksum).array());
    return crc;
  }

  /** Starts afresh from a checkpoint. */
  synchronized void restart(long index, int checksum) {
    byIndex.clear();
    byIndex.put(index, checksum);
    appliedIndex = index;
    lastWriteIndex = checksum == 0 ? -1 : index;
  }

  /** Records the checksum after an entry with writes, even if this node has refused them all. */
  synchronized void add(long index, int checksum) {
    byIndex.put(index, checksum);
    if (byIndex.size() > KEPT) {
      byIndex.pollFirstEntry();
    }
    appliedIndex = index;
    lastWriteIndex = index;
  }

  /** Moves past an entry that the checksum does not cover. */
  synchronized void pass(long index) {
    appliedIndex = index;
  }

  synchronized int latest() {
    return byIndex.lastEntry().getValue();
  }

  /** Returns the index of the last entry at which nodes may have come to differ, or -1. */
  synchronized long lastWriteIndex() {
    return lastWriteIndex;
  }

  /** Returns the checksum after an entry, unless that is yet to come or too long ago. */
  synchronized OptionalInt at(long index) {
    Map.Entry<Long, Integer> earlier = byIndex.floorEntry(index);
    return earlier == null || index > appliedIndex
        ? OptionalInt.empty()
        : OptionalInt.of(earlier.getValue());
  }
}
