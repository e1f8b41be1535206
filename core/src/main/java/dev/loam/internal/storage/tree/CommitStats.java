package dev.loam.internal.storage.tree;

/**
 * What a tree knows of its commits, beside their nodes. {@link Tree} explains each part.
 *
 * @param unstoredBytes what the memtable's commits take in the log without being in the memtable
 */
record CommitStats(
    long revision,
    long lastMessageRevision,
    long nextNumber,
    long unstoredBytes,
    long erasureSinceMillis,
    long historyDueMillis) {}
