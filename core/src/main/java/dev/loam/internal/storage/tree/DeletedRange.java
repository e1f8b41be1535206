package dev.loam.internal.storage.tree;

import java.util.Arrays;

/**
 * Names of a parent, from one up to another, none of which was present in a snapshot of a memtable.
 * In a later snapshot, only names that were added since can be.
 */
record DeletedRange(long parent, byte[] from, byte[] to, int snapshot) {
  boolean covers(long otherParent, byte[] name, int laterSnapshot) {
    return parent == otherParent
        && snapshot <= laterSnapshot
        && Arrays.compareUnsigned(from, name) <= 0
        && Arrays.compareUnsigned(name, to) < 0;
  }
}
