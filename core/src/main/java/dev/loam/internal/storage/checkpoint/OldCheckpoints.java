package dev.loam.internal.storage.checkpoint;

import dev.loam.LoamException;
import dev.loam.internal.storage.disk.Disk;
import dev.loam.internal.storage.disk.Failures;
import dev.loam.internal.storage.format1.OldLayer;
import dev.loam.internal.storage.format1.OldManifest;
import dev.loam.internal.storage.format1.OldRun;
import dev.loam.internal.storage.layer.Layers;
import dev.loam.internal.storage.tree.Tree;
import dev.loam.internal.value.codec.Decoder;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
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
      Manifest.Part part = new Manifest.Part(run.id(), run.bytes(), ExpiryClass.STICKY, 0, 0, 0);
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

  /** Opens a file, or returns null if it does not end as a run of format 1 does. */
  static @Nullable OldRun tryOpen(Disk disk, String name) throws IOException {
    try {
      return new OldRun(disk, name);
    } catch (LoamException | NoSuchFileException somethingElse) {
      return null;
    }
  }

  /** Returns the tree that some runs hold. See {@link OldLayer#OldLayer}. */
  static Tree treeOf(
      List<OldRun> runs, long seed, long revision, @Nullable Consumer<String> unreadable) {
    Layers layers = new Layers(seed, List.of(new OldLayer(runs, unreadable)));
    return Tree.of(layers, revision, OldLayer.NEXT_NUMBER);
  }
}
