package dev.loam.internal.storage.checkpoint;

import dev.loam.internal.storage.layer.LayerRecord;
import dev.loam.internal.storage.tree.HistoryFilter;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;

/**
 * The parts of the classes {@link ExpiryClass#CHUNKS} and {@link ExpiryClass#CONTENTS}, which a
 * large flush or merge writes. They hold only the history's chunks, or only its large contents.
 * Those are never overwritten and are dropped oldest first. So while writes stream in, merges pass
 * such a part on as it is, until the floors have passed it.
 */
final class HistoryParts {
  /** A part this many times smaller than usual is merged all the same, to keep the files few. */
  private static final int SMALL_RATIO = 4;

  private HistoryParts() {}

  /** Returns the parts of some runs that are not worth rewriting yet, ordered by their keys. */
  static List<Manifest.Part> toPassOn(
      List<Manifest.Run> runs, Checkpoint checkpoint, long usualBytes) {
    TreeMap<LayerRecord, Manifest.Part> byFirstKey =
        new TreeMap<>((a, b) -> a.compareTo(b.parent, b.array, b.nameAt, b.nameEnd));
    HistoryFilter history = null;
    for (Manifest.Run run : runs) {
      for (Manifest.Part part : run.parts()) {
        if (isWhole(part) && part.bytes() >= usualBytes / SMALL_RATIO) {
          history = history == null ? new HistoryFilter(checkpoint.tree()) : history;
          Table[] tables = tablesOf(part, checkpoint);
          if (keepsItsEnd(history, tables)) {
            byFirstKey.put(tables[0].first(), part);
          }
        }
      }
    }
    return new ArrayList<>(byFirstKey.values());
  }

  /** Deletes the parts of which nothing is kept. The caller holds the lock for merging. */
  static void dropOutdated(Checkpoints checkpoints) throws IOException {
    Checkpoint checkpoint = checkpoints.current();
    List<Manifest.Part> outdated = outdatedAmong(checkpoint.manifest().parts(), checkpoint);
    if (outdated.isEmpty()) {
      return;
    }
    try (Closeable ignored = checkpoints.lockManifest()) {
      Manifest old = checkpoints.current().manifest();
      List<Manifest.Run> runs = new ArrayList<>();
      for (Manifest.Run run : old.runs()) {
        runs.add(run.without(outdated));
      }
      checkpoints.install(old.withRuns(runs, old.density()));
    }
  }

  /** Returns those of a checkpoint's parts of which nothing is kept. */
  static List<Manifest.Part> outdatedAmong(List<Manifest.Part> parts, Checkpoint checkpoint) {
    List<Manifest.Part> outdated = new ArrayList<>();
    HistoryFilter history = null;
    for (Manifest.Part part : parts) {
      if (isWhole(part)) {
        history = history == null ? new HistoryFilter(checkpoint.tree()) : history;
        Table[] tables = tablesOf(part, checkpoint);
        if (!keepsItsEnd(history, tables) && !keepsAny(history, tables)) {
          outdated.add(part);
        }
      }
    }
    return outdated;
  }

  /** Returns whether no floor has come as far as a part's last record. */
  private static boolean keepsItsEnd(HistoryFilter history, Table[] tables) {
    int last = tables.length - 1;
    int offset = tables[last].restart(tables[last].restartCount - 1);
    for (RunCursor records = cursorFrom(tables, last, offset); records.next(); ) {
      if (history.keepsAllFrom(records)) {
        return true;
      }
    }
    return false;
  }

  private static boolean keepsAny(HistoryFilter history, Table[] tables) {
    for (RunCursor records = cursorFrom(tables, 0, 0); records.next(); ) {
      if (history.keepsAnyOf(records)) {
        return true;
      }
    }
    return false;
  }

  private static RunCursor cursorFrom(Table[] tables, int table, int offset) {
    return new RunCursor(tables, table, offset, tables[0].first().parent, null);
  }

  private static boolean isWhole(Manifest.Part part) {
    return ExpiryClass.isHistory(part.expiryClass()) && part.start() == 0;
  }

  private static Table[] tablesOf(Manifest.Part part, Checkpoint checkpoint) {
    List<Table> tables = new ArrayList<>();
    checkpoint.file(part).addTables(0, tables);
    return tables.toArray(new Table[0]);
  }
}
