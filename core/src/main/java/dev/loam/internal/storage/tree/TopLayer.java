package dev.loam.internal.storage.tree;

import dev.loam.internal.storage.history.Chunk;
import dev.loam.internal.storage.history.Floor;
import dev.loam.internal.storage.layer.Memtable;
import dev.loam.internal.value.codec.Encoder;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A memtable, with what all of its snapshots share. */
final class TopLayer {
  private static final int BEING_WRITTEN = -1;
  private static final long MOST_WASTED_BYTES = 4 << 20;
  private static final int KEPT_RANGES = 32;

  final Memtable memtable;

  /** The revision of the layers beneath. They hold nothing of a node that was born later. */
  final long baseRevision;

  final BranchCache branchCache = new BranchCache();

  private volatile DeletedRange[] deletedRanges = {};
  private @Nullable OpenBranches openBranches;
  private @Nullable Encoder chunkBuffer;

  /** The history's floors as the writer last loaded them, or null if they may have changed. */
  @Nullable Floor writersFloors;

  /** Where the newest tree ends, unless a draft is growing the memtable. */
  private int newestEnd;

  private int claimedEnd;
  private long wastedBytes;

  /** The last copy that a draft needed. It serves the next one too, if that one changed nothing. */
  private @Nullable TopLayer copy;

  private int copiedSnapshot;
  private int copyStart;

  TopLayer(Memtable memtable, long baseRevision) {
    this.memtable = memtable;
    this.baseRevision = baseRevision;
    this.newestEnd = memtable.end();
  }

  /** Returns a top layer that holds a snapshot, and that only the caller may grow from now on. */
  synchronized TopLayer claim(int snapshot) {
    if (tryClaim(snapshot)) {
      return this;
    }
    while (copy == null || copiedSnapshot != snapshot || !copy.tryClaim(copyStart)) {
      copy = new TopLayer(memtable.copyOf(snapshot), baseRevision);
      copiedSnapshot = snapshot;
      copyStart = copy.newestEnd;
    }
    return copy;
  }

  private synchronized boolean tryClaim(int snapshot) {
    boolean isNewest = newestEnd == snapshot;
    if (isNewest) {
      claimedEnd = snapshot;
      newestEnd = BEING_WRITTEN;
    }
    return isNewest;
  }

  /** Ends a claim, and returns the snapshot that holds what the draft has written. */
  synchronized int release() {
    newestEnd = memtable.end();
    return newestEnd;
  }

  /**
   * Ends a claim after which all is as it was. Undone entries take memory that no flush will free
   * unless something else is written, so a memtable with many of them is not grown again.
   */
  synchronized void releaseUnchanged(long undoneBytes) {
    wastedBytes += undoneBytes;
    if (wastedBytes <= MOST_WASTED_BYTES) {
      newestEnd = claimedEnd;
    }
  }

  /** Returns the writer's branches, which last from one claim to the next. */
  OpenBranches openBranches() {
    if (openBranches == null) {
      openBranches = new OpenBranches();
    }
    return openBranches;
  }

  /** Returns the buffer in which the writer gathers the history's entries. */
  Encoder chunkBuffer() {
    if (chunkBuffer == null || chunkBuffer.array().length > 4 * Chunk.FULL_BYTES) {
      chunkBuffer = new Encoder(256);
    }
    return chunkBuffer;
  }

  /** Returns the ranges that walks have noted, newest first. */
  DeletedRange[] deletedRanges() {
    return deletedRanges;
  }

  /** Adds a range, in place of those that start within it. */
  synchronized void note(DeletedRange range) {
    List<DeletedRange> kept = new ArrayList<>(List.of(range));
    for (DeletedRange old : deletedRanges) {
      if (kept.size() < KEPT_RANGES && !range.covers(old.parent(), old.from(), Integer.MAX_VALUE)) {
        kept.add(old);
      }
    }
    deletedRanges = kept.toArray(new DeletedRange[0]);
  }

  /** Forgets the ranges, after deletions that they may rest on were undone. */
  synchronized void forgetDeletedRanges() {
    deletedRanges = new DeletedRange[0];
  }
}
