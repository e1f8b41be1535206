package dev.loam.internal.storage.checkpoint;

import dev.loam.LoamException;
import dev.loam.internal.storage.disk.Disk;
import dev.loam.internal.storage.disk.FileNumbers;
import dev.loam.internal.storage.layer.Layer;
import dev.loam.internal.storage.layer.Layers;
import dev.loam.internal.storage.tree.Tree;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Opens whatever parts of a damaged checkpoint can be opened, for salvage. */
public final class SalvageRunReader {
  private SalvageRunReader() {}

  /**
   * Returns the tree that the parts hold. The totals in its branches cannot be trusted.
   *
   * @param losses takes a line for each file that is lost as a whole
   * @param unreadable takes a file's name whenever a walk has to skip something in it
   */
  public static Tree open(Disk disk, Consumer<String> losses, Consumer<String> unreadable)
      throws IOException {
    Manifest manifest = null;
    try {
      manifest = Manifest.read(disk);
      if (manifest == null) {
        losses.accept(Manifest.FILE + " is missing; all runs in the directory are used");
      }
    } catch (LoamException damage) {
      losses.accept(Manifest.FILE + " cannot be read; all runs in the directory are used");
    }
    Map<String, Long> starts = startsOfParts(disk, manifest);
    List<String> lost = new ArrayList<>();
    List<PartFile> files = new ArrayList<>();
    for (String name : starts.keySet()) {
      try {
        files.add(new PartFile(disk, name));
      } catch (LoamException | NoSuchFileException damage) {
        lost.add(name);
      }
    }
    Tree old =
        files.isEmpty() && !lost.isEmpty() ? OldCheckpoints.salvage(disk, lost, unreadable) : null;
    for (String name : lost) {
      losses.accept(
          name
              + " cannot be opened: the writes in it are lost, as far as the log no longer has them");
    }
    long revision = manifest == null || !lost.isEmpty() ? 0 : manifest.revision();
    if (old != null) {
      return Tree.of(old.layers(), Math.max(revision, old.revision()), old.nextNumber());
    }
    if (manifest == null) {
      files.sort(
          Comparator.<PartFile>comparingLong(file -> file.revision)
              .thenComparingLong(file -> FileNumbers.after(PartFile.PREFIX, file.name))
              .reversed());
    }
    List<Table> tables = new ArrayList<>();
    for (PartFile file : files) {
      file.addTables(starts.getOrDefault(file.name, 0L), tables);
      revision = Math.max(revision, file.revision);
    }
    List<Layer> layers = new ArrayList<>();
    for (Table table : tables) {
      layers.add(new DamagedTable(table, () -> unreadable.accept(table.part.name)));
    }
    return Tree.of(new Layers(0, layers), revision, 1);
  }

  private static Map<String, Long> startsOfParts(Disk disk, @Nullable Manifest manifest)
      throws IOException {
    Map<String, Long> starts = new LinkedHashMap<>();
    if (manifest != null) {
      manifest.parts().forEach(part -> starts.put(part.fileName(), part.start()));
    } else {
      disk.list().stream()
          .filter(name -> FileNumbers.after(PartFile.PREFIX, name) > 0)
          .forEach(name -> starts.put(name, 0L));
    }
    return starts;
  }
}
