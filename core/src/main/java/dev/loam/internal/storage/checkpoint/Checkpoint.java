package dev.loam.internal.storage.checkpoint;

import dev.loam.internal.storage.disk.Disk;
import dev.loam.internal.storage.disk.Failures;
import dev.loam.internal.storage.tree.Members;
import dev.loam.internal.storage.tree.Tree;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A manifest with its runs open. It stays readable whatever happens to the directory later. */
public final class Checkpoint {
  private final Manifest manifest;
  private final RunFile[] runs;
  private final Members spaces;

  private Checkpoint(Manifest manifest, RunFile[] runs) {
    this.manifest = manifest;
    this.runs = runs;
    this.spaces = runs.length == 0 ? Members.none() : new BranchCache(layers(0, runs.length));
  }

  /**
   * Opens the directory's present checkpoint, or returns null if it has no manifest.
   *
   * @param previous an earlier one from the same directory, whose runs need not be opened again
   */
  public static @Nullable Checkpoint open(Disk disk, @Nullable Checkpoint previous)
      throws IOException {
    return open(disk, previous, null);
  }

  /** Opens the checkpoint, in which a run that this process has just written may be listed. */
  static @Nullable Checkpoint open(
      Disk disk, @Nullable Checkpoint previous, @Nullable RunFile written) throws IOException {
    Manifest manifest = Manifest.read(disk);
    if (manifest == null) {
      return null;
    } else if (previous != null && previous.manifest.generation() == manifest.generation()) {
      return previous;
    }
    RunFile[] runs = new RunFile[manifest.runs().size()];
    for (int i = 0; i < runs.length; i++) {
      Manifest.Entry entry = manifest.runs().get(i);
      RunFile open = previous == null ? null : previous.run(entry.id());
      if (open == null && written != null && written.name.equals(entry.fileName())) {
        open = written;
      }
      try {
        runs[i] = open == null ? new RunFile(disk, entry.fileName()) : open;
      } catch (NoSuchFileException e) {
        Manifest now = Manifest.read(disk);
        if (now == null || now.generation() == manifest.generation()) {
          throw Failures.damaged(disk, entry.fileName(), "is missing");
        }
        return open(disk, previous, written); // A merge has replaced it meanwhile.
      }
      if (runs[i].size() != entry.bytes() || runs[i].revision != entry.revision()) {
        throw Failures.damaged(disk, entry.fileName(), "is not the file that the manifest lists");
      }
    }
    if (previous != null) {
      previous.retireAllBut(manifest);
    }
    return new Checkpoint(manifest, runs);
  }

  public Manifest manifest() {
    return manifest;
  }

  /** Returns all runs as one layer. */
  public Members spaces() {
    return spaces;
  }

  public Tree tree() {
    return Tree.of(spaces, manifest.revision());
  }

  /** Checks every byte of every run, and throws on damage. */
  public void verify() {
    verifyNewest(runs.length);
  }

  /** Returns some neighbouring runs as one layer. The newest has the index 0. */
  Members layers(int from, int to) {
    List<Members> layers = new ArrayList<>();
    for (int i = from; i < to; i++) {
      layers.add(runs[i].members());
    }
    return RunStack.of(layers);
  }

  void verifyNewest(int count) {
    for (int i = 0; i < count; i++) {
      runs[i].checkAll();
    }
  }

  private @Nullable RunFile run(long id) {
    int index = manifest.indexOf(id);
    return index < 0 ? null : runs[index];
  }

  private void retireAllBut(Manifest newer) {
    for (int i = 0; i < runs.length; i++) {
      if (newer.indexOf(manifest.runs().get(i).id()) < 0) {
        RetiredRuns.add(runs[i]);
      }
    }
  }
}
