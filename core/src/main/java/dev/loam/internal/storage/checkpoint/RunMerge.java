package dev.loam.internal.storage.checkpoint;

import dev.loam.internal.storage.history.HistoryRecords;
import dev.loam.internal.storage.layer.LayerRecord;
import dev.loam.internal.storage.layer.MergeCursor;
import dev.loam.internal.storage.tree.HistoryFilter;
import dev.loam.internal.storage.tree.Tree;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Replaces a checkpoint's newest runs by one. Flushes may add newer ones meanwhile.
 *
 * <p>It works in steps of one part, and each step installs what has been merged and drops what that
 * came from. So a merge needs little free space, and one that is cut short loses one step.
 */
final class RunMerge {
  /** After this many records, a long merge looks whether runs have piled up on top. */
  static final int PAUSE_RECORDS = 1 << 16;

  private static final int PILED_UP_RUNS = 6;

  private final Checkpoints checkpoints;
  private final Checkpoint checkpoint;

  /** The runs to merge, less the parts that are passed on as they are. */
  private final List<Manifest.Run> inputs = new ArrayList<>();

  private final int olderRuns;
  private final boolean isInner;

  /** For each input, a cursor for each of its layers. */
  private final List<List<RunCursor>> cursors = new ArrayList<>();

  private final List<Manifest.Part> merged = new ArrayList<>();

  /** How many of the manifest's runs are this merge's inputs or its output. */
  private int ownRuns;

  /** Null until the first record of the history is met. */
  private @Nullable HistoryFilter history;

  private RunMerge(
      Checkpoints checkpoints,
      Checkpoint checkpoint,
      int count,
      MergePolicy policy,
      boolean isInner) {
    this.checkpoints = checkpoints;
    this.checkpoint = checkpoint;
    List<Manifest.Run> runs = checkpoint.manifest().runs().subList(0, count);
    if (policy == MergePolicy.BUSY) {
      long usualBytes = RunWriter.partBytesFor(checkpoint.tree(), checkpoints);
      merged.addAll(HistoryParts.toPassOn(runs, checkpoint, usualBytes));
    }
    for (Manifest.Run run : runs) {
      inputs.add(run.without(merged));
    }
    this.olderRuns = checkpoint.manifest().runs().size() - count;
    this.isInner = isInner;
    this.ownRuns = count;
  }

  /** Merges some runs. The caller has held the lock for merging since before the checkpoint. */
  static void ofNewest(
      Checkpoints checkpoints, Checkpoint checkpoint, int count, MergePolicy policy)
      throws IOException {
    checkpoints.deleteTemporaries(Checkpoints.MERGE_PREFIX);
    new RunMerge(checkpoints, checkpoint, count, policy, false).run();
  }

  /** Like {@link #ofNewest} for all runs. It also erases from the history what has expired. */
  static void ofAll(Checkpoints checkpoints, Checkpoint checkpoint) throws IOException {
    checkpoints.deleteTemporaries(Checkpoints.MERGE_PREFIX);
    RunMerge merge =
        new RunMerge(
            checkpoints, checkpoint, checkpoint.manifest().runs().size(), MergePolicy.IDLE, false);
    merge.history = Erasure.historyFilter(checkpoint);
    merge.run();
  }

  /** Merges the runs that have piled up on top of some, while those are being rewritten. */
  static void ofPiledUp(Checkpoints checkpoints, int untouchedRuns) throws IOException {
    Checkpoint checkpoint = checkpoints.current();
    int newer = checkpoint.manifest().runs().size() - untouchedRuns;
    int count =
        newer < PILED_UP_RUNS ? 0 : MergePolicy.BUSY.chooseAmong(checkpoint.manifest(), newer);
    if (count > 0) {
      new RunMerge(checkpoints, checkpoint, count, MergePolicy.BUSY, true).run();
    }
  }

  private void run() throws IOException {
    int count = inputs.size();
    Garbage garbage = new Garbage(checkpoint.layers(), checkpoint.layers(count, count + olderRuns));
    MergeCursor records = openInputs();
    Tree tree = checkpoint.tree();
    try (RunWriter writer =
        new RunWriter(
            checkpoints,
            Checkpoints.MERGE_PREFIX + (isInner ? "-inner" : ""),
            tree,
            inputs.get(0).revision(),
            ExpiryClass.highestFor(Manifest.bytesOf(inputs), checkpoints.partBytes))) {
      // Among parts that are passed on, new ones of the same class would be out of order.
      if (merged.isEmpty() && Manifest.historyBytesOf(inputs) >= checkpoints.partBytes / 2) {
        writer.keepHistoryApart();
      }
      for (LayerRecord next = records.next(); next != null; ) {
        next = copySome(next, records, garbage, writer);
        if (next != null && writer.isFull()) {
          installStep(writer, tree);
        }
        if (next != null && !isInner) {
          ofPiledUp(checkpoints, olderRuns + ownRuns);
        }
      }
      installStep(writer, tree);
    }
  }

  /** Copies records from the given one on, and returns the first that it has not copied. */
  private @Nullable LayerRecord copySome(
      LayerRecord first, MergeCursor records, Garbage garbage, RunWriter writer)
      throws IOException {
    LayerRecord record = first;
    for (int left = PAUSE_RECORDS; record != null && left > 0 && !writer.isFull(); left--) {
      if (HistoryRecords.holdsPast(record.parent)) {
        copyHistory(record, writer);
      } else if (!garbage.includes(record)) {
        writer.add(record);
      }
      record = records.next();
    }
    return record;
  }

  private void copyHistory(LayerRecord record, RunWriter writer) throws IOException {
    history = history == null ? new HistoryFilter(checkpoint.tree()) : history;
    LayerRecord kept = history.apply(record);
    if (kept != null) {
      writer.add(kept);
    }
  }

  private MergeCursor openInputs() {
    List<RunCursor> all = new ArrayList<>();
    for (int i = 0; i < inputs.size(); i++) {
      List<RunCursor> ofRun = new ArrayList<>();
      for (RunLayer layer : checkpoint.layersOf(inputs.get(i).parts())) {
        ofRun.add(layer.records());
      }
      cursors.add(ofRun);
      all.addAll(ofRun);
    }
    return new MergeCursor(all);
  }

  private void installStep(RunWriter writer, Tree tree) throws IOException {
    writer.endParts();
    // A long merge holds the lock without which nobody else could drop these.
    for (Manifest.Part outdated : HistoryParts.outdatedAmong(merged, checkpoints.current())) {
      merged.remove(outdated);
    }
    try (Closeable ignored = checkpoints.lockManifest()) {
      Manifest old = checkpoints.current().manifest();
      List<Manifest.Part> added = writer.name(old);
      merged.addAll(added);
      List<Manifest.Run> own = new ArrayList<>();
      long since = Manifest.erasureSinceMillis(inputs);
      own.add(new Manifest.Run(inputs.get(0).revision(), since, List.copyOf(merged)));
      for (int i = 0; i < inputs.size(); i++) {
        List<Manifest.Part> rest = restOf(inputs.get(i), cursors.get(i));
        if (!rest.isEmpty()) {
          own.add(inputs.get(i).with(rest));
        }
      }
      List<Manifest.Run> runs = new ArrayList<>(old.runs());
      int first = runs.size() - olderRuns - ownRuns;
      runs.subList(first, first + ownRuns).clear();
      runs.addAll(first, own);
      boolean isAll = olderRuns == 0 && own.size() == 1;
      long dataBytes = Manifest.bytesOf(own) - Manifest.historyBytesOf(own);
      long density = isAll ? dataBytes * Manifest.UNIT_DENSITY / tree.weight() : old.density();
      checkpoints.installWith(added, old.withRuns(runs, density));
      ownRuns = own.size();
    }
  }

  /** Returns an input's parts from where its cursors stand. */
  private List<Manifest.Part> restOf(Manifest.Run input, List<RunCursor> ofRun) {
    List<Manifest.Part> rest = new ArrayList<>();
    boolean[] hasBegun = new boolean[ExpiryClass.COUNT];
    for (Manifest.Part part : input.parts()) {
      if (hasBegun[part.expiryClass()]) {
        rest.add(part);
        continue;
      }
      for (RunCursor cursor : ofRun) {
        Table table = cursor.table();
        if (table != null && table.part == checkpoint.file(part)) {
          hasBegun[part.expiryClass()] = true;
          rest.add(part.from(table.start + cursor.offset()));
        }
      }
    }
    return rest;
  }
}
