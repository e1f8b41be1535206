package dev.loam.internal.engine;

import static java.util.Objects.requireNonNull;

import dev.loam.internal.commands.history.RetentionCommands;
import dev.loam.internal.machine.Retention;
import dev.loam.internal.storage.history.Chunk;
import dev.loam.internal.storage.history.EntryHead;
import dev.loam.internal.storage.history.Floor;
import dev.loam.internal.storage.history.FloorRecord;
import dev.loam.internal.storage.history.HistoryEdit;
import dev.loam.internal.storage.history.HistoryEntry;
import dev.loam.internal.storage.history.HistoryLedger;
import dev.loam.internal.storage.history.HistoryRecords;
import dev.loam.internal.storage.history.Moment;
import dev.loam.internal.storage.layer.LayerRecord;
import dev.loam.internal.storage.layer.MergeCursor;
import dev.loam.internal.storage.tree.Past;
import dev.loam.internal.storage.tree.Trash;
import dev.loam.internal.storage.tree.Tree;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Works out what of a store's history to drop: what is too old, and beyond the budget the oldest of
 * the busiest top-level keys. It reads a snapshot, off the path of writes, which therefore count
 * nothing. Of a large history it reads an even sample.
 *
 * <p>The budget has room for all of the data, so that deleting that can be undone. One large
 * removal therefore does not make its key a busy one.
 */
final class RetentionReview {
  private static final long SAMPLED_BYTES = 2 << 20;

  /** A top-level key with fewer entries in a sample may be there by chance. */
  private static final int FEWEST_SAMPLES = 4;

  /** A cut goes this far below the budget, so that the next one is not due at once. */
  private static final long SLACK_BYTES = 24 << 20;

  /** What large removals always leave for all other changes. */
  private static final long LEAST_SHARED_BYTES = 16 << 20;

  private static final long LARGE_REMOVAL_BYTES = 1 << 20;

  private static final long LONGEST_PAUSE_MILLIS = 6 * 3_600_000;
  private static final long DEFAULT_KEEP_MILLIS =
      HistoryLedger.KEPT_DAYS * HistoryLedger.DAY_MILLIS;
  private static final int TRASH_AT_A_TIME = 1000;

  private record Sample(long revision, long timeMillis, long bytes) {}

  /** The history of one top-level key that counts against the budget, oldest first. */
  private static final class Share {
    final List<Sample> samples = new ArrayList<>();
    long bytes;
    boolean isEstimate;

    /** Those of the samples that have put a large subtree in the trash. */
    final List<Sample> removals = new ArrayList<>();

    /** The removal that counts against the budget, but not towards {@link #bytes}. */
    @Nullable Sample spared;

    /** The last revision that this review drops. */
    long cutThrough;

    void spare(Sample removal) {
      samples.set(samples.indexOf(removal), new Sample(removal.revision, removal.timeMillis, 0));
      bytes -= removal.bytes;
      spared = removal;
    }

    /** Returns the newest removal that is about as large as any. */
    @Nullable Sample chiefRemoval() {
      long largest = 0;
      Sample chief = null;
      for (Sample removal : removals) {
        largest = Math.max(largest, removal.bytes);
        chief = 2 * removal.bytes >= largest ? removal : chief;
      }
      return chief;
    }

    void add(Sample sample) {
      samples.add(sample);
      bytes += sample.bytes;
    }
  }

  private final Tree tree;
  private final Past past;
  private final HistoryLedger ledger;
  private final long nowMillis;

  /** By the tags of their keys, so that each floor is raised once. */
  private final Map<List<Long>, Retention.Cut> cuts = new LinkedHashMap<>();

  private final Map<Long, Share> shares = new LinkedHashMap<>();

  /** Whatever belongs to no one busy key, which only the root's floor can drop. */
  private final Share rest = new Share();

  private long protectedBytes;
  private long pauseMillis = LONGEST_PAUSE_MILLIS;

  /** Starts a review of a tree. A walk has to sort its memtable, so that should be small. */
  RetentionReview(Tree tree, long nowMillis) {
    this.tree = tree;
    this.past = new Past(tree, nowMillis);
    this.ledger = HistoryLedger.of(tree.layers());
    this.nowMillis = nowMillis;
  }

  /**
   * Returns the command that drops it.
   *
   * @param newest the store's tree, which may have more history than the one under review
   */
  RetentionCommands.CutHistory plan(Tree newest) {
    cutByAge();
    sample();
    HistoryLedger latest = HistoryLedger.of(newest.layers());
    latest.notePeak(newest.space(false).weight(), nowMillis);
    long budget = latest.budgetBytes();
    long counted = countedBytes();
    if (counted > budget) {
      counted = cutToFit(budget - SLACK_BYTES);
    }
    long total = counted + protectedBytes;
    long later = Math.max(0, latest.bytes - ledger.bytes);
    // The ledger leaves out the trash, which the tree's own weight counts.
    long kept = Math.max(0, total - Trash.weight(tree)) + later;
    long nextBytes =
        total + later + Math.max(budget - counted - later, Math.max(1 << 20, total / 16));
    return new RetentionCommands.CutHistory(
        List.copyOf(cuts.values()),
        new HistoryEdit.Reviewed(kept, nextBytes, nowMillis + pauseMillis));
  }

  private void cutByAge() {
    for (Floor floor : past.floors.stored()) {
      long keep = floor.own().keepMillis();
      keep = keep == FloorRecord.INHERIT && floor.path.length == 0 ? DEFAULT_KEEP_MILLIS : keep;
      if (keep > 0) {
        pauseMillis = Math.min(pauseMillis, Math.max(1000, keep / 8));
        long revision = past.entries.revisionAt(nowMillis - keep, past.revision());
        if (revision > floor.own().dropped()) {
          cut(floor.path, revision, nowMillis - keep);
        }
      }
    }
  }

  private void cut(long[] path, long revision, long timeMillis) {
    List<Long> tags = new ArrayList<>();
    for (long tag : path) {
      tags.add(tag);
    }
    long keepMillis = past.floors.at(path).own().keepMillis();
    cuts.put(tags, new Retention.Cut(path, keepMillis, revision, timeMillis));
  }

  /** Reads a chunk whenever enough bytes have passed, and lets it stand for them. */
  private void sample() {
    long ratio = Math.max(1, ledger.bytes / SAMPLED_BYTES);
    Retention.Cut ofRoot = cuts.get(List.<Long>of());
    long agedThrough = ofRoot == null ? 0 : ofRoot.revision();
    long passed = 0;
    MergeCursor chunks = past.entries.chunksFrom(new Moment(past.floors.lowest(), 0));
    for (LayerRecord chunk = chunks.next(); chunk != null; chunk = chunks.next()) {
      long stored = HistoryRecords.storedBytes(chunk);
      long weight = stored + Chunk.heldBytes(chunk);
      if (weight >= ratio * stored) {
        count(chunk, 1, agedThrough);
      } else if ((passed += weight) >= ratio * stored) {
        count(chunk, (double) passed / (double) weight, agedThrough);
        passed = 0;
      }
    }
  }

  private void count(LayerRecord chunk, double factor, long agedThrough) {
    byte[] entries = HistoryRecords.content(chunk);
    double overhead = (double) HistoryRecords.storedBytes(chunk) / entries.length;
    for (int at = 0; at < entries.length; at += EntryHead.bytesAt(entries, at)) {
      HistoryEntry entry = new HistoryEntry(entries, at);
      Floor floor = past.floors.at(entry);
      boolean isLargeRemoval =
          entry.heldBytes >= LARGE_REMOVAL_BYTES && !entry.has(EntryHead.CONTENT_APART);
      // An undo or a deadline may have taken the subtree out of the trash since.
      long held = isLargeRemoval ? Trash.weight(tree, entry.moment()) : entry.heldBytes;
      long bytes = (long) (factor * (overhead * (entry.end - at) + (double) held));
      if (floor.isProtected()) {
        protectedBytes += floor.keeps(entry.revision) ? bytes : 0;
      } else if (entry.revision > agedThrough && floor.keeps(entry.revision)) {
        Share share = entry.depth == 0 ? rest : shareOf(entry.tags()[0]);
        Sample sample = new Sample(entry.revision, entry.timeMillis, bytes);
        share.add(sample);
        if (isLargeRemoval && factor == 1) {
          share.removals.add(sample);
        }
        share.isEstimate |= factor > 1;
      }
    }
  }

  private Share shareOf(long tag) {
    Share share = shares.get(tag);
    if (share == null) {
      share = new Share();
      shares.put(tag, share);
    }
    return share;
  }

  private long countedBytes() {
    long bytes = rest.bytes;
    for (Share share : shares.values()) {
      bytes += share.bytes;
    }
    return bytes;
  }

  /** Cuts the history down to a size, and returns what is then left. */
  private long cutToFit(long targetBytes) {
    List<Share> sparing = new ArrayList<>();
    long sparedBytes = spareRemovals(targetBytes - LEAST_SHARED_BYTES, sparing);
    long left = capShares(targetBytes - sparedBytes);
    for (Share share : sparing) {
      Sample spared = requireNonNull(share.spared);
      left += spared.revision > Math.max(share.cutThrough, rest.cutThrough) ? spared.bytes : 0;
    }
    return left;
  }

  /** Spares one removal in each share, the newest first, and returns the sum of those that fit. */
  private long spareRemovals(long mostBytes, List<Share> sparing) {
    List<Map.Entry<Sample, Share>> candidates = new ArrayList<>();
    for (Share share : shares.values()) {
      Sample chief = share.chiefRemoval();
      if (chief != null) {
        candidates.add(Map.entry(chief, share));
      }
    }
    candidates.sort(Comparator.comparingLong(candidate -> -candidate.getKey().revision));
    long sparedBytes = 0;
    for (Map.Entry<Sample, Share> candidate : candidates) {
      if (sparedBytes + candidate.getKey().bytes <= mostBytes) {
        sparedBytes += candidate.getKey().bytes;
        candidate.getValue().spare(candidate.getKey());
        sparing.add(candidate.getValue());
      }
    }
    return sparedBytes;
  }

  /** Caps every share at the same size, as high as fits, and returns what is then left. */
  private long capShares(long targetBytes) {
    for (Iterator<Share> all = shares.values().iterator(); all.hasNext(); ) {
      Share share = all.next();
      if (share.isEstimate && share.samples.size() < FEWEST_SAMPLES) {
        share.samples.forEach(rest::add);
        all.remove();
      }
    }
    rest.samples.sort(Comparator.comparingLong(Sample::revision));
    // The rest is many keys, so it may take what the busy ones leave, and at least half.
    long busyBytes = countedBytes() - rest.bytes;
    long restBytes = Math.max(targetBytes / 2, targetBytes - busyBytes);
    long floor = rest.bytes > restBytes ? trim(new long[0], rest, restBytes) : 0;
    long[] sizes = new long[shares.size()];
    int count = 0;
    for (Share share : shares.values()) {
      for (Sample sample : share.samples) {
        share.bytes -= sample.revision <= floor ? sample.bytes : 0;
      }
      share.samples.removeIf(sample -> sample.revision <= floor);
      sizes[count++] = share.bytes;
    }
    long cap = cap(sizes, targetBytes - rest.bytes);
    shares.forEach((tag, share) -> trim(new long[] {tag}, share, cap));
    return countedBytes();
  }

  /** Returns the highest size to which all can be cut so that their sum is within a total. */
  private static long cap(long[] sizes, long total) {
    Arrays.sort(sizes);
    long left = total;
    for (int i = 0; i < sizes.length; i++) {
      long even = left / (sizes.length - i);
      if (sizes[i] > even) {
        return even;
      }
      left -= sizes[i];
    }
    return Long.MAX_VALUE;
  }

  /** Drops a share's oldest commits until it fits, and returns the last of them, or 0. */
  private long trim(long[] path, Share share, long mostBytes) {
    Sample last = null;
    for (Sample sample : share.samples) {
      if (share.bytes <= mostBytes && (last == null || sample.revision > last.revision)) {
        break;
      }
      share.bytes -= sample.bytes;
      last = sample;
    }
    if (last != null) {
      cut(path, last.revision, last.timeMillis);
      share.cutThrough = last.revision;
    }
    return last == null ? 0 : last.revision;
  }

  /** Returns the commands that take out of a tree's trash what no reader can come to. */
  static List<RetentionCommands.EmptyTrash> emptyTrash(Tree tree) {
    if (Trash.weight(tree) == 0) {
      return List.of();
    }
    Past past = new Past(tree, 0);
    List<Moment> dropped = new ArrayList<>();
    for (Moment removal : Trash.removals(tree)) {
      if (!past.needsTrash(removal)) {
        dropped.add(removal);
      }
    }
    List<RetentionCommands.EmptyTrash> commands = new ArrayList<>();
    for (int from = 0; from < dropped.size(); from += TRASH_AT_A_TIME) {
      int to = Math.min(dropped.size(), from + TRASH_AT_A_TIME);
      commands.add(new RetentionCommands.EmptyTrash(List.copyOf(dropped.subList(from, to))));
    }
    return commands;
  }
}
