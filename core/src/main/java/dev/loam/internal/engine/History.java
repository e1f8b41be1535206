package dev.loam.internal.engine;

import dev.loam.internal.storage.tree.Commit;
import dev.loam.internal.storage.tree.Tree;
import dev.loam.internal.value.Limits;
import java.lang.ref.WeakReference;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The recent commits, from which feeds read. A bounded number are kept in memory, and older ones
 * may come from an {@link Archive}.
 */
public final class History {
  private static final int CAPACITY_BYTES = 8 << 20;

  /**
   * The capacity where there is an archive, so that memory only has to serve the feeds that keep
   * up.
   */
  private static final int CACHE_BYTES = 1 << 20;

  private static final int RANGE_OVERHEAD_BYTES = 128;

  /** A short value takes twice this, and the estimate counts both its type and its length. */
  private static final int DECODED_VALUE_BYTES = 40;

  /** A source of commits that are no longer in memory, such as the log's segments. */
  public interface Archive {
    /**
     * Returns some commits in order, starting after the revision, or at the oldest if those are
     * gone.
     */
    List<CommitRange> after(long revision);
  }

  /** The encoded commits that lead from one revision to another. */
  public static final class CommitRange {
    final long revisionBefore;
    final long revisionAfter;
    private final byte[] encoded;
    private volatile long heapBytes;

    /** Shared by the feeds that read these commits at about the same time. */
    private volatile WeakReference<List<Commit>> decoded = new WeakReference<>(null);

    public CommitRange(long revisionBefore, long revisionAfter, byte[] encoded) {
      this.revisionBefore = revisionBefore;
      this.revisionAfter = revisionAfter;
      this.encoded = encoded;
    }

    /** Returns about how much heap the commits take once they are decoded. */
    long heapBytes() {
      if (heapBytes == 0) {
        heapBytes =
            encoded.length
                + DECODED_VALUE_BYTES * Limits.estimateValues(encoded, 0, encoded.length);
      }
      return heapBytes;
    }

    List<Commit> commits() {
      List<Commit> commits = decoded.get();
      if (commits == null) {
        commits = Commit.decodeAll(encoded);
        decoded = new WeakReference<>(commits);
      }
      return commits;
    }
  }

  private final @Nullable Archive archive;
  private final TreeMap<Long, CommitRange> byRevisionAfter = new TreeMap<>();
  private final Set<LocalFeed> feeds = ConcurrentHashMap.newKeySet();
  private long bytes;

  /** Makes a history. With an archive, memory is used only while some feed is open. */
  public History(@Nullable Archive archive) {
    this.archive = archive;
  }

  /** Returns whether commits of this size need to be added at all. */
  public boolean wants(int encodedBytes) {
    return archive == null || (hasFeeds() && encodedBytes < CACHE_BYTES);
  }

  /** Returns whether any feed will read the commits that have led to this tree. */
  public boolean isAwaited(Tree tree) {
    for (LocalFeed feed : feeds) {
      if (feed.isConcernedBy(tree)) {
        return true;
      }
    }
    return false;
  }

  public boolean hasFeeds() {
    return !feeds.isEmpty();
  }

  /**
   * Adds the newest commits, as {@code Machine} encoded them. Call {@link #wakeFeeds} afterwards.
   */
  public synchronized void add(long revisionBefore, long revisionAfter, byte[] encoded) {
    if (revisionAfter > revisionBefore
        && byRevisionAfter.putIfAbsent(
                revisionAfter, new CommitRange(revisionBefore, revisionAfter, encoded))
            == null) {
      bytes += encoded.length + RANGE_OVERHEAD_BYTES;
      while (bytes > (archive == null ? CAPACITY_BYTES : CACHE_BYTES)
          && byRevisionAfter.size() > 1) {
        dropOldest();
      }
    }
  }

  /** Wakes the feeds for which this newly visible tree may hold events. */
  public void wakeFeeds(Tree tree) {
    if (hasFeeds()) {
      for (LocalFeed feed : feeds) {
        feed.wakeFor(tree);
      }
    }
  }

  /** Wakes every feed. */
  public void wakeFeeds() {
    if (hasFeeds()) {
      for (LocalFeed feed : feeds) {
        feed.wake();
      }
    }
  }

  /** Forgets the commits up to a revision, as far as no open feed still needs them. */
  public synchronized void forgetThrough(long revision) {
    long through = unneededThrough(revision);
    while (!byRevisionAfter.isEmpty() && byRevisionAfter.firstKey() <= through) {
      dropOldest();
    }
  }

  private long unneededThrough(long revision) {
    long through = revision;
    for (LocalFeed feed : feeds) {
      through = Math.min(through, feed.position());
    }
    return through;
  }

  private void dropOldest() {
    bytes -= byRevisionAfter.pollFirstEntry().getValue().encoded.length + RANGE_OVERHEAD_BYTES;
  }

  /** Returns the commits that follow a revision or, if those are gone, the oldest later ones. */
  List<CommitRange> after(long revision) {
    CommitRange next = inMemoryAfter(revision);
    if (archive != null && (next == null || next.revisionBefore > revision)) {
      List<CommitRange> archived = archive.after(revision);
      if (!archived.isEmpty()
          && (next == null || archived.get(0).revisionBefore < next.revisionBefore)) {
        return archived;
      }
    }
    return next == null ? List.of() : List.of(next);
  }

  private synchronized @Nullable CommitRange inMemoryAfter(long revision) {
    Map.Entry<Long, CommitRange> next = byRevisionAfter.higherEntry(revision);
    return next == null ? null : next.getValue();
  }

  void register(LocalFeed feed) {
    feeds.add(feed);
  }

  void unregister(LocalFeed feed) {
    feeds.remove(feed);
  }

  void closeFeeds() {
    for (LocalFeed feed : feeds) {
      feed.close();
    }
  }
}
