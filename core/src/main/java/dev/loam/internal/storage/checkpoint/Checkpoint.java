package dev.loam.internal.storage.checkpoint;

import dev.loam.internal.storage.disk.Disk;
import dev.loam.internal.storage.disk.Failures;
import dev.loam.internal.storage.format1.OldLayer;
import dev.loam.internal.storage.layer.Layers;
import dev.loam.internal.storage.tree.Tree;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A manifest with its parts open. It stays readable whatever happens to the directory later. */
public final class Checkpoint {
  private final Manifest manifest;

  /** By their names. */
  private final Map<String, PartFile> files;

  /** The layers of each run. */
  private final List<List<RunLayer>> runs = new ArrayList<>();

  private final Layers layers;

  /** All runs, if they have format 1. There are then no parts. */
  private final @Nullable OldLayer oldRuns;

  private Checkpoint(Manifest manifest, OldLayer oldRuns) {
    this.manifest = manifest;
    this.files = Map.of();
    this.oldRuns = oldRuns;
    this.layers = new Layers(manifest.seed(), List.of(oldRuns));
  }

  private Checkpoint(Manifest manifest, Map<String, PartFile> files) {
    this.oldRuns = null;
    this.manifest = manifest;
    this.files = files;
    for (Manifest.Run run : manifest.runs()) {
      runs.add(layersOf(run.parts()));
    }
    this.layers = layers(0, runs.size());
  }

  /**
   * Opens the directory's present checkpoint, or returns null if it has no manifest.
   *
   * @param previous an earlier one from the same directory, whose parts need not be opened again
   */
  public static @Nullable Checkpoint open(Disk disk, @Nullable Checkpoint previous)
      throws IOException {
    return open(disk, previous, Map.of());
  }

  /** Opens the checkpoint, in which parts that this process has just written may be listed. */
  static @Nullable Checkpoint open(
      Disk disk, @Nullable Checkpoint previous, Map<String, PartFile> written) throws IOException {
    Manifest manifest = Manifest.read(disk);
    if (manifest == null) {
      return null;
    } else if (previous != null && previous.manifest.generation() == manifest.generation()) {
      return previous;
    } else if (manifest.isOldFormat()) {
      OldLayer oldRuns = OldCheckpoints.open(disk, manifest);
      return oldRuns == null ? open(disk, previous, written) : new Checkpoint(manifest, oldRuns);
    }
    Map<String, PartFile> files = new HashMap<>();
    for (Manifest.Part part : manifest.parts()) {
      String name = part.fileName();
      PartFile file = previous == null ? null : previous.files.get(name);
      file = file == null ? written.get(name) : file;
      try {
        file = file == null ? new PartFile(disk, name) : file;
      } catch (NoSuchFileException e) {
        requireReplaced(disk, manifest, name);
        return open(disk, previous, written);
      }
      files.put(name, file);
    }
    requireListed(disk, manifest, files);
    if (previous != null) {
      previous.retireAllBut(files);
    }
    return new Checkpoint(manifest, files);
  }

  /** A file that is missing is damage, unless a merge has replaced it meanwhile. */
  static void requireReplaced(Disk disk, Manifest manifest, String name) throws IOException {
    Manifest now = Manifest.read(disk);
    if (now == null || now.generation() == manifest.generation()) {
      throw Failures.damaged(disk, name, "is missing");
    }
  }

  private static void requireListed(Disk disk, Manifest manifest, Map<String, PartFile> files) {
    for (Manifest.Run run : manifest.runs()) {
      for (Manifest.Part part : run.parts()) {
        PartFile file = Objects.requireNonNull(files.get(part.fileName()));
        // A part of the history may have been passed on from an older run.
        boolean fitsRun =
            file.revision == run.revision()
                || (ExpiryClass.isHistory(part.expiryClass()) && file.revision < run.revision());
        if (file.size() != part.bytes() || !fitsRun || file.seed != manifest.seed()) {
          throw Failures.damaged(disk, file.name, "is not the file that the manifest lists");
        }
      }
    }
  }

  public Manifest manifest() {
    return manifest;
  }

  public Layers layers() {
    return layers;
  }

  public Tree tree() {
    return Tree.of(layers, manifest.revision(), manifest.nextNumber());
  }

  /** Checks every byte of every part, and throws on damage. */
  public void verify() {
    if (oldRuns != null) {
      oldRuns.checkAll();
      return;
    }
    for (Manifest.Part part : manifest.parts()) {
      file(part).checkAll();
    }
  }

  PartFile file(Manifest.Part part) {
    return Objects.requireNonNull(files.get(part.fileName()));
  }

  /** Returns the layers of some neighbouring runs. The newest run has the index 0. */
  Layers layers(int from, int to) {
    return new Layers(manifest.seed(), runLayers(from, to));
  }

  List<RunLayer> runLayers(int from, int to) {
    List<RunLayer> found = new ArrayList<>();
    for (int i = from; i < to; i++) {
      found.addAll(runs.get(i));
    }
    return found;
  }

  /** Returns some parts of one run, as a layer for each class. */
  List<RunLayer> layersOf(List<Manifest.Part> parts) {
    List<RunLayer> found = new ArrayList<>(1);
    for (int expiryClass = 0; expiryClass < ExpiryClass.COUNT; expiryClass++) {
      List<Table> tables = new ArrayList<>();
      for (Manifest.Part part : parts) {
        if (part.expiryClass() == expiryClass) {
          file(part).addTables(part.start(), tables);
        }
      }
      if (!tables.isEmpty()) {
        found.add(new RunLayer(tables, expiryClass));
      }
    }
    return found;
  }

  private void retireAllBut(Map<String, PartFile> kept) {
    if (oldRuns != null) {
      RetiredParts.add(oldRuns, manifest.bytes());
    }
    for (PartFile file : files.values()) {
      if (!kept.containsKey(file.name)) {
        RetiredParts.add(file, file.size());
      }
    }
  }
}
