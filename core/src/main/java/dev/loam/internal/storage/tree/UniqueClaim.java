package dev.loam.internal.storage.tree;

import dev.loam.Key;

/**
 * An entry that a commit has written in a unique index. Whether another member has the same values
 * is for the command to decide once it has ended, since only it knows what has expired.
 *
 * @param key the collection's key, when the entry was written
 */
@SuppressWarnings("ArrayRecordComponent") // Claims are never compared.
public record UniqueClaim(Key key, Branch collection, Index index, byte[] entry) {}
