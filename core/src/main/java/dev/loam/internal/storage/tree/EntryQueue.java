package dev.loam.internal.storage.tree;

import dev.loam.internal.storage.layer.Lookups;
import dev.loam.internal.storage.layer.Memtable;
import dev.loam.internal.storage.layer.Names;
import dev.loam.internal.storage.layer.RecordBuilder;

/**
 * Index entries on their way into the memtable. Their slots lie anywhere in its hash table, so
 * those of several are fetched together. Entries are read only by walks, which take a snapshot.
 */
final class EntryQueue {
  private final Memtable memtable;
  private final RecordBuilder record;
  private final long[] indexes = new long[Prefetch.KEYS];
  private final Member[] entries = new Member[Prefetch.KEYS];
  private final long[] likelyEnds = new long[Prefetch.KEYS];
  private int count;

  EntryQueue(Memtable memtable, RecordBuilder record) {
    this.memtable = memtable;
    this.record = record;
  }

  void add(long index, Member entry, long likelyEndMillis) {
    indexes[count] = index;
    entries[count] = entry;
    likelyEnds[count] = likelyEndMillis;
    if (++count == entries.length) {
      write();
    }
  }

  void write() {
    if (count == 0) {
      return;
    }
    Lookups lookups = new Lookups(count);
    for (int i = 0; i < count; i++) {
      byte[] name = entries[i].name;
      lookups.add(Names.hash(memtable.seed, indexes[i], name), indexes[i], name);
    }
    memtable.prefetch(lookups);
    for (int i = 0; i < count; i++) {
      memtable.put(lookups.hashes[i], Records.build(record, indexes[i], entries[i], likelyEnds[i]));
    }
    count = 0;
  }

  void clear() {
    count = 0;
  }
}
