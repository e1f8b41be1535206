package dev.loam.internal.storage.checkpoint;

import dev.loam.LoamException;
import dev.loam.internal.storage.disk.Disk;
import dev.loam.internal.storage.disk.Failures;
import dev.loam.internal.storage.disk.FileNumbers;
import dev.loam.internal.storage.format1.OldLayer;
import dev.loam.internal.storage.format1.OldManifest;
import dev.loam.internal.storage.format1.OldRun;
import dev.loam.internal.storage.layer.Layers;
import dev.loam.internal.storage.tree.Tree;
import dev.loam.internal.value.codec.Decoder;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Opens the files of format 1 as the manifests and trees of this package. */
final class OldCheckpoints {
  private OldCheckpoints() {}

  /** Reads what follows a manifest's format. Each run becomes a run of one part. */
  static Manifest decodeManifest(Decoder in) {
    OldManifest old = OldManifest.decode(in);
    List<Manifest.Run> runs = new ArrayList<>();
    for (OldManifest.Run run : old.runs()) {
      Manifest.Part part = new Manifest.Part(run.id(), run.bytes(), 0);
      runs.add(new Manifest.Run(run.revision(), run.erasureSinceMillis(), List.of(part)));
    }
    return new Manifest(
        OldManifest.FORMAT,
        old.salt(),
        old.salt(),
        old.generation(),
        old.position(),
        old.mark(),
        old.revision(),
        OldLayer.NEXT_NUMBER,
        Manifest.UNIT_DENSITY,
        runs);
  }

  /** Opens a manifest's runs, or returns null if another manifest has replaced them meanwhile. */
  static @Nullable OldLayer open(Disk disk, Manifest manifest) throws IOException {
    disk.announceRelease();
    List<OldRun> runs = new ArrayList<>();
    for (Manifest.Run listed : manifest.runs()) {
      String name = listed.parts().get(0).fileName();
      try {
        OldRun run = new OldRun(disk, name);
        if (run.size() != listed.bytes() || run.revision != listed.revision()) {
          throw Failures.damaged(disk, name, "is not the file that the manifest lists");
        }
        runs.add(run);
      } catch (NoSuchFileException e) {
        Checkpoint.requireReplaced(disk, manifest, name);
        return null;
      }
    }
    return new OldLayer(runs, null);
  }

  /** Returns the tree of a backup's one run, after checking all of it. */
  static Tree openBackup(Disk disk, String name, long seed) throws IOException {
    OldRun run = new OldRun(disk, name);
    OldLayer layer = new OldLayer(List.of(run), null);
    layer.checkAll();
    return Tree.of(new Layers(seed, List.of(layer)), run.revision, OldLayer.NEXT_NUMBER);
  }

  /**
   * Returns the tree of those among some files that open as runs, or null if none does.
   *
   * @param names loses the names of those files
   * @param unreadable see {@link SalvageRunReader#open}
   */
  static @Nullable Tree salvage(Disk disk, List<String> names, Consumer<String> unreadable)
      throws IOException {
    List<OldRun> runs = new ArrayList<>();
    for (String name : List.copyOf(names)) {
      try {
        runs.add(new OldRun(disk, name));
        names.remove(name);
      } catch (LoamException | NoSuchFileException damage) {
        // The caller reports the names that remain.
      }
    }
    runs.sort(
        Comparator.<OldRun>comparingLong(run -> run.revision)
            .thenComparingLong(run -> FileNumbers.after(PartFile.PREFIX, run.name))
            .reversed());
    Layers layers = new Layers(0, List.of(new OldLayer(runs, unreadable)));
    return runs.isEmpty() ? null : Tree.of(layers, runs.get(0).revision, OldLayer.NEXT_NUMBER);
  }
}
