package dev.loam.internal.storage.tree;

/** What a tree knows of its commits, beside their nodes. {@link Tree} explains each part. */
record Tally(
    long revision, long lastMessageRevision, long freshBytes, PendingErasure pendingErasure) {
  Tally takingAtLeast(long bytes) {
    return new Tally(revision, lastMessageRevision, Math.max(freshBytes, bytes), pendingErasure);
  }
}
