package dev.loam.internal.storage.checkpoint;

import dev.loam.internal.storage.history.HistoryRecords;
import dev.loam.internal.storage.layer.LayerRecord;
import dev.loam.internal.storage.layer.Layers;
import dev.loam.internal.storage.layer.MergeCursor;
import dev.loam.internal.storage.layer.Names;
import dev.loam.internal.storage.tree.ErasureOrder;
import dev.loam.internal.storage.tree.HistoryFilter;
import dev.loam.internal.storage.tree.Orphans;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.LongConsumer;

/**
 * Carries out a checkpoint's {@link ErasureOrder}s: it finds the parts that hold what they name,
 * and rewrites those without any record that no longer counts. Runs are not merged.
 *
 * <p>It starts at the oldest run, and within a run the orders' own part comes last. So if it is cut
 * short, the orders that are still needed are still there.
 */
final class Erasure implements LongConsumer {
  private final Checkpoints checkpoints;
  private final Checkpoint checkpoint;
  private final int runCount;
  private final List<RunLayer> layers;
  private final Orphans orphans;
  private final HistoryFilter history;
  private final Set<PartFile> affected = new HashSet<>();

  private Erasure(Checkpoints checkpoints, Checkpoint checkpoint) {
    this.checkpoints = checkpoints;
    this.checkpoint = checkpoint;
    this.runCount = checkpoint.manifest().runs().size();
    this.layers = checkpoint.runLayers(0, runCount);
    this.orphans = new Orphans(checkpoint.layers());
    this.history = historyFilter(checkpoint);
  }

  /** Erases. The caller has held the lock for merging since before the checkpoint. */
  static void carryOut(Checkpoints checkpoints, Checkpoint checkpoint) throws IOException {
    Erasure erasure = new Erasure(checkpoints, checkpoint);
    erasure.findAffectedParts();
    for (int run = erasure.runCount - 1; run >= 0; run--) {
      erasure.rewriteAffectedParts(run);
    }
  }

  /** Returns the filter that takes what has expired out of a checkpoint's history. */
  static HistoryFilter historyFilter(Checkpoint checkpoint) {
    HistoryFilter filter = new HistoryFilter(checkpoint.tree());
    List<RunLayer> due = new ArrayList<>();
    for (Manifest.Run run : checkpoint.manifest().runs()) {
      List<Manifest.Part> parts = new ArrayList<>();
      for (Manifest.Part part : run.parts()) {
        if (part.historyDueMillis() <= filter.horizonMillis()) {
          parts.add(part);
        }
      }
      due.addAll(checkpoint.layersOf(parts));
    }
    filter.prepareErasure(new Layers(checkpoint.layers().seed, due));
    return filter;
  }

  private void findAffectedHistory() {

    for (RunLayer layer : layers) {
      MergeCursor chunks =
          history.suspectChunks(new Layers(checkpoint.layers().seed, List.of(layer)));
      for (LayerRecord chunk = chunks.next(); chunk != null; chunk = chunks.next()) {
        PartFile part = layer.partFor(chunk.parent, chunk.name());
        if (history.erasesFrom(chunk)) {
          affected.add(part);
        }
      }
    }
    for (Manifest.Part part : checkpoint.manifest().parts()) {
      if (part.historyDueMillis() <= history.horizonMillis()
          || (part.historyBytes() > 0 && history.suspectsOtherRecords())) {
        affected.add(checkpoint.file(part));
      }
    }
  }

  private void findAffectedParts() {
    findAffectedHistory();
    boolean hasSubtree = false;
    MergeCursor orders = checkpoint.layers().members(ErasureOrder.PARENT);
    for (LayerRecord record = orders.next(); record != null; record = orders.next()) {
      ErasureOrder order = ErasureOrder.of(record);
      if (order.namesKey()) {
        findVersions(order);
      } else {
        findMembersOf(order.number());
      }
      hasSubtree |= order.kind() == ErasureOrder.Kind.SUBTREE;
    }
    if (hasSubtree) {
      ErasureOrder.forEachBranchBeneath(checkpoint.layers(), this);
    }
    findMembersOf(ErasureOrder.PARENT);
  }

  @Override
  public void accept(long branchBeneath) {
    findMembersOf(branchBeneath);
  }

  private void findMembersOf(long parent) {
    for (RunLayer layer : layers) {
      layer.addPartsWith(parent, affected);
    }
  }

  private void findVersions(ErasureOrder order) {
    long hash = Names.hash(checkpoint.layers().seed, order.number(), order.name());
    boolean isSuperseded = false;
    for (RunLayer layer : layers) {
      LayerRecord version = layer.find(hash, order.number(), order.name());
      if (version != null) {
        if ((isSuperseded || version.isTombstone() || orphans.include(version))
            && order.covers(version)) {
          affected.add(layer.partFor(order.number(), order.name()));
        }
        isSuperseded = true;
      }
    }
  }

  /**
   * A sticky part is rewritten by itself. The expiring ones are rewritten together, up to the
   * highest class that is affected, so that their records can move to the classes that fit by now.
   */
  private void rewriteAffectedParts(int run) throws IOException {
    List<Manifest.Part> parts = checkpoint.manifest().runs().get(run).parts();
    int highestClass = ExpiryClass.STICKY;
    for (Manifest.Part part : parts) {
      // No look-up finds what lies before a part's start, but it is still in the file.
      if (part.start() > 0 || affected.contains(checkpoint.file(part))) {
        if (part.expiryClass() == ExpiryClass.STICKY || ExpiryClass.isHistory(part.expiryClass())) {
          rewrite(run, List.of(part), ExpiryClass.STICKY);
        } else {
          highestClass = Math.max(highestClass, part.expiryClass());
        }
      }
    }
    List<Manifest.Part> expiring = new ArrayList<>();
    for (Manifest.Part part : parts) {
      if (part.expiryClass() != ExpiryClass.STICKY && part.expiryClass() <= highestClass) {
        expiring.add(part);
      }
    }
    if (!expiring.isEmpty()) {
      rewrite(run, expiring, highestClass);
    }
  }

  private void rewrite(int run, List<Manifest.Part> parts, int highestClass) throws IOException {
    List<RunCursor> cursors = new ArrayList<>();
    for (RunLayer layer : checkpoint.layersOf(parts)) {
      cursors.add(layer.records());
    }
    // Runs that were flushed since may be merged meanwhile, and then drop a tombstone because one
    // in these parts does its job. So they must not count as a reason to drop that one.
    Layers newer = checkpoint.layers(0, run);
    Checkpoint now = checkpoints.current();
    int allRuns = now.manifest().runs().size();
    Layers older = now.layers(allRuns - runCount + run + 1, allRuns);
    Garbage garbage = new Garbage(checkpoint.layers(), older);
    long revision = checkpoint.manifest().runs().get(run).revision();
    try (RunWriter writer =
        new RunWriter(
            checkpoints, Checkpoints.MERGE_PREFIX, checkpoint.tree(), revision, highestClass)) {
      MergeCursor records = new MergeCursor(cursors);
      if (highestClass != ExpiryClass.STICKY) {
        writer.avoidStickyParts();
      } else if (ExpiryClass.isHistory(parts.get(0).expiryClass())) {
        writer.keepHistoryApart();
      }
      long count = 0;
      for (LayerRecord record = records.next(); record != null; record = records.next()) {
        LayerRecord kept = isKept(record, garbage, newer) ? record : null;
        kept = kept != null && HistoryRecords.holdsPast(kept.parent) ? history.apply(kept) : kept;
        if (kept != null) {
          writer.add(kept);
        }
        if (++count % RunMerge.PAUSE_RECORDS == 0) {
          RunMerge.ofPiledUp(checkpoints, runCount);
        }
      }
      writer.endParts();
      install(run, parts, writer);
    }
  }

  /** Back links hold no user's data, and an erasure that is cut short needs them again. */
  private static boolean isKept(LayerRecord record, Garbage garbage, Layers newer) {
    return record.parent == Orphans.BACK_LINKS
        || (record.parent != ErasureOrder.PARENT
            && !garbage.includes(record)
            && (newer.isEmpty() || newer.find(record.parent, record.name()) == null));
  }

  private void install(int run, List<Manifest.Part> replaced, RunWriter writer) throws IOException {
    try (Closeable ignored = checkpoints.lockManifest()) {
      Manifest old = checkpoints.current().manifest();
      List<Manifest.Run> runs = new ArrayList<>(old.runs());
      int index = runs.size() - runCount + run;
      List<Manifest.Part> added = writer.name(old);
      List<Manifest.Part> parts = new ArrayList<>();
      for (Manifest.Part part : runs.get(index).parts()) {
        if (part.id() == replaced.get(0).id()) {
          parts.addAll(added);
        } else if (!part.isAmong(replaced)) {
          parts.add(part);
        }
      }
      runs.set(index, runs.get(index).with(parts));
      checkpoints.installWith(added, old.withRuns(runs, old.density()));
    }
  }
}
