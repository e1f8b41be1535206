package dev.loam.internal.storage.checkpoint;

import dev.loam.internal.storage.history.HistoryLedger;
import dev.loam.internal.storage.tree.Tree;

/** Decides which runs to merge. It is always some number of the newest. */
public enum MergePolicy {
  /**
   * While writes stream in: each byte is rewritten few times, and there are more runs to search.
   */
  BUSY(1, 4),
  /** While a file is imported: each byte is rewritten once for each sevenfold growth. */
  LOADING(1.0 / 6, 7),
  /** After that: only the runs that no merge has reached yet. */
  LOADED(0, 3),
  /** Before a process ends: the next one finds few runs. */
  CLOSING(2, 3),
  /** While nothing is written: reads come first. */
  IDLE(8, 2);

  /** Below this size, the cost of a run is that of having one. */
  private static final long SMALL_BYTES = 16 << 10;

  /** No flush writes a run this large. */
  private static final long FLUSHED_BYTES = 48 << 20;

  private static final long SLACK_BYTES = 256 << 10;
  private static final long FEW_TOMBSTONES = 4096;

  /** A run is merged once the newer ones are this many times smaller, or closer. */
  private final double ratio;

  private final int fewestRuns;

  MergePolicy(double ratio, int fewestRuns) {
    this.ratio = ratio;
    this.fewestRuns = fewestRuns;
  }

  /** Returns whether writes are streaming in. */
  private boolean isStreaming() {
    return this == BUSY || this == LOADING;
  }

  /** Returns how many of the newest runs to merge, or 0 for none. */
  public int choose(Checkpoint checkpoint) {
    Manifest manifest = checkpoint.manifest();
    int all = manifest.runs().size();
    boolean needsAll =
        all > 1
            && (isWasteful(manifest, checkpoint.tree())
                || (!isStreaming() && hasManyTombstones(manifest)));
    return needsAll ? all : chooseAmong(manifest, all);
  }

  /** Returns whether the runs take so much more than the tree needs that all should be merged. */
  public static boolean isWasteful(Manifest manifest, Tree tree) {
    return manifest.fileBytes() > allowedBytes(manifest, tree, Long.MAX_VALUE);
  }

  /**
   * Returns whether writers have outrun the merges so far that they must wait for them. Space that
   * a large removal is about to free is no reason for that.
   */
  public static boolean isOverfull(Checkpoint checkpoint) {
    Manifest manifest = checkpoint.manifest();
    long bytes = manifest.fileBytes() - HistoryLedger.BASE_BUDGET_BYTES;
    if (bytes <= 0 || manifest.runs().size() <= 1) {
      return false;
    }
    // History beyond the size at which it is reviewed is about to be dropped, and earns no room.
    HistoryLedger ledger = HistoryLedger.of(checkpoint.layers());
    return bytes > ledger.peakWeight() / 3 * 7
        && manifest.fileBytes()
            > allowedBytes(manifest, checkpoint.tree(), ledger.reviewBytes) / 16 * 17;
  }

  /** The size of the history that is kept is an estimate, so it has a margin of its own. */
  private static long allowedBytes(Manifest manifest, Tree tree, long mostHistoryBytes) {
    long data = tree.weight() * manifest.density() / Manifest.UNIT_DENSITY;
    long stored = Math.min(mostHistoryBytes, Manifest.historyBytesOf(manifest.runs()));
    long history = stored == 0 ? 0 : Math.min(stored, HistoryLedger.of(tree.layers()).bytes);
    return SLACK_BYTES + data + history + Math.max(data * 3 / 4, history / 4);
  }

  /** Each new process would have to walk past them once. */
  private static boolean hasManyTombstones(Manifest manifest) {
    long records = 0;
    long tombstones = 0;
    for (Manifest.Part part : manifest.parts()) {
      records += part.records();
      tombstones += part.tombstones();
    }
    return tombstones > Math.max(FEW_TOMBSTONES, records / 16);
  }

  /** Returns how many of the newest runs to merge, within a limit, or 0 for none. */
  int chooseAmong(Manifest manifest, int limit) {
    if (this == LOADED) {
      int flushed = countFlushed(manifest, limit);
      return flushed >= fewestRuns ? flushed : 0;
    }
    int chosen = 0;
    long newerBytes = 0;
    for (int i = 0; i < limit; i++) {
      long bytes = Math.max(SMALL_BYTES, manifest.runs().get(i).bytes());
      if (newerBytes * ratio >= bytes) {
        chosen = i + 1;
      }
      newerBytes += bytes;
    }
    return chosen >= fewestRuns ? chosen : 0;
  }

  private static int countFlushed(Manifest manifest, int limit) {
    int count = 0;
    while (count < limit && manifest.runs().get(count).bytes() < FLUSHED_BYTES) {
      count++;
    }
    return count;
  }
}
