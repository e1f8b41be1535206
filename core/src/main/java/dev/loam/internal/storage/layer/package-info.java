/**
 * Layers of records, as in a log-structured merge tree. A record's key is its parent's number and
 * its name, as in a file system's directories, so one hash table serves a whole layer, and the
 * members of one parent stand together. This package does not know what a record means.
 *
 * <p>The top layer is a {@link dev.loam.internal.storage.layer.Memtable}. The others are the runs
 * of a checkpoint, and at times a memtable that is being written as one.
 *
 * <p>Invariants:
 *
 * <ul>
 *   <li>Of the records with one key, that in the newest layer counts. It may be a tombstone.
 *   <li>Records are ordered by parent, and then by the unsigned bytes of the name.
 *   <li>A memtable's bytes are never overwritten, so a snapshot of it is an address.
 * </ul>
 */
@NullMarked
package dev.loam.internal.storage.layer;

import org.jspecify.annotations.NullMarked;
