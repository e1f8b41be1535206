package dev.loam.internal.storage.checkpoint;

import dev.loam.LoamException;
import dev.loam.internal.storage.disk.Disk;
import dev.loam.internal.storage.disk.Failures;
import dev.loam.internal.storage.disk.FileNumbers;
import dev.loam.internal.storage.disk.LockName;
import dev.loam.internal.storage.disk.Locking;
import dev.loam.internal.storage.disk.TempFile;
import dev.loam.internal.storage.format1.OldLayer;
import dev.loam.internal.storage.history.HistoryRecords;
import dev.loam.internal.storage.layer.Layer;
import dev.loam.internal.storage.layer.LayerRecord;
import dev.loam.internal.storage.layer.Layers;
import dev.loam.internal.storage.layer.MergeCursor;
import dev.loam.internal.storage.layer.RecordCursor;
import dev.loam.internal.storage.tree.HistoryFilter;
import dev.loam.internal.storage.tree.Node;
import dev.loam.internal.storage.tree.Tree;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Changes a directory's checkpoint. Any thread of any process may, at any time. */
public final class Checkpoints {
  /** The subdirectory that makes a directory a cluster node's, which only that node may open. */
  public static final String CLUSTER = "cluster";

  /** The temporary files that start with this are written under the manifest's lock. */
  static final String FLUSH_PREFIX = "flush";

  /** The temporary files that start with this are written under the lock for merging. */
  public static final String MERGE_PREFIX = "merge";

  /** The usual size at which a run's files are cut, in a small store. */
  public static final long PART_BYTES = 16 << 20;

  final Disk disk;
  final long partBytes;
  private volatile @Nullable Checkpoint latest;

  /** The parts that are being installed. They are checked, so that no reader has to do that. */
  private volatile Map<String, PartFile> written = Map.of();

  public Checkpoints(Disk disk) {
    this(disk, PART_BYTES);
  }

  public Checkpoints(Disk disk, long partBytes) {
    this.disk = disk;
    this.partBytes = partBytes;
  }

  /** Returns whether a file of this name belongs to a checkpoint. */
  public static boolean owns(String name) {
    return FileNumbers.after(PartFile.PREFIX, name) > 0
        || name.equals(Manifest.FILE)
        || isTemporary(name, Manifest.FILE)
        || isTemporary(name, FLUSH_PREFIX)
        || isTemporary(name, MERGE_PREFIX);
  }

  static boolean isTemporary(String name, String prefix) {
    return name.startsWith(prefix) && name.endsWith(RunWriter.TEMP_SUFFIX);
  }

  /** Returns the checkpoint that the manifest names now, or null if there is no manifest. */
  public @Nullable Checkpoint find() throws IOException {
    Checkpoint found = Checkpoint.open(disk, latest, written);
    latest = found;
    return found;
  }

  /** Returns the checkpoint that the manifest names now. */
  public Checkpoint current() throws IOException {
    Checkpoint found = find();
    if (found == null) {
      refuseIfMovedIntoCluster();
      throw Failures.damaged(disk, Manifest.FILE, "is missing");
    }
    return found;
  }

  /** Explains a missing manifest, if the directory has become a node's. */
  public void refuseIfMovedIntoCluster() throws IOException {
    if (disk.exists(CLUSTER)) {
      throw new IOException("it belongs to a cluster's node; reach it with --server");
    }
  }

  /** Rewrites the checkpoint in the present format, unless it has that already. */
  public void migrate() throws IOException {
    if (current().manifest().isOldFormat()) {
      try (Closeable ignored = Locking.acquire(disk, LockName.MANIFEST)) {
        Checkpoint checkpoint = current();
        if (checkpoint.manifest().isOldFormat()) {
          new Migration(this).replace(checkpoint);
        }
      }
    }
  }

  /**
   * Adds a tree's memtable as a run. It returns the new checkpoint, or does nothing and returns
   * null unless the checkpoint still ends where that memtable begins.
   *
   * @param base the position at which the layers beneath the memtable end
   * @param position the position at which the tree ends
   * @param mark see {@link Manifest#mark}
   */
  public @Nullable Checkpoint flush(Tree tree, long base, long position, long mark)
      throws IOException {
    try (Closeable ignored = lockManifest()) {
      Checkpoint checkpoint = current();
      Manifest old = checkpoint.manifest();
      if (old.position() != base) {
        // Whoever moved it on may have died before telling the others.
        disk.sharedHeader().publishGeneration(old.generation());
        return null;
      }
      List<Manifest.Run> runs = new ArrayList<>(old.runs());
      List<Manifest.Part> parts = List.of();
      if (tree.hasFreshRecords()) {
        parts = writeMemtable(tree, checkpoint);
        runs.add(0, new Manifest.Run(tree.revision(), tree.erasureSinceMillis(), parts));
      }
      return installWith(
          parts,
          new Manifest(
              old.salt(),
              old.seed(),
              old.generationWith(runs),
              position,
              Math.max(mark, old.mark()),
              tree.revision(),
              tree.nextNumber(),
              old.density(),
              runs));
    }
  }

  private List<Manifest.Part> writeMemtable(Tree tree, Checkpoint beneath) throws IOException {
    int highestClass = ExpiryClass.highestFor(tree.freshBytes(), partBytes);
    try (RunWriter writer =
        new RunWriter(this, FLUSH_PREFIX, tree, tree.revision(), highestClass)) {
      if (tree.freshBytes() >= partBytes / 2) {
        writer.keepHistoryApart();
      }
      Layers layers = tree.layers();
      Garbage garbage = new Garbage(layers, beneath.layers());
      for (RecordCursor records = layers.list().get(0).records(); records.next(); ) {
        if (!garbage.includes(records)) {
          writer.add(records);
        }
      }
      writer.endParts();
      return writer.name(beneath.manifest());
    }
  }

  /** Merges runs until the policy is content, unless somebody else is merging. */
  public void merge(MergePolicy policy) throws IOException {
    if (policy.choose(current()) == 0) {
      return;
    }
    try (Closeable lock = disk.tryLock(LockName.MERGE)) {
      while (lock != null) {
        HistoryParts.dropOutdated(this);
        Checkpoint checkpoint = current();
        int count = policy.choose(checkpoint);
        if (count == 0) {
          return;
        }
        RunMerge.ofNewest(this, checkpoint, count, policy);
      }
    }
  }

  /** Keeps everybody else from merging, for {@link #erase} and {@link #mergeAll}. */
  public Closeable lockMerging() throws IOException {
    return Locking.acquireForMaintenance(disk, LockName.MERGE);
  }

  Closeable lockManifest() throws IOException {
    return Locking.acquireForMaintenance(disk, LockName.MANIFEST);
  }

  /**
   * Rewrites those of a checkpoint's parts that hold expired data. The caller has held {@link
   * #lockMerging} since before that checkpoint, and has erased its source of commits up to it.
   */
  public void erase(Checkpoint checkpoint) throws IOException {
    Erasure.carryOut(this, checkpoint);
    noteErased(checkpoint.manifest().runs().size());
  }

  /** Like {@link #erase}, but it rewrites all of the checkpoint's runs as one. */
  public void mergeAll(Checkpoint checkpoint) throws IOException {
    int count = checkpoint.manifest().runs().size();
    if (count > 0) {
      RunMerge.ofAll(this, checkpoint);
      noteErased(1);
    }
  }

  /** Notes that nothing is left to erase for some of the oldest runs. */
  private void noteErased(int count) throws IOException {
    try (Closeable ignored = lockManifest()) {
      // Only once the old files are gone for good may the reason to erase be forgotten.
      Manifest manifest = current().manifest();
      deleteTemporaries(MERGE_PREFIX);
      deleteUnlisted(manifest);
      disk.syncDirectory();
      int kept = manifest.runs().size() - count;
      List<Manifest.Run> runs = new ArrayList<>(manifest.runs().subList(0, kept));
      for (Manifest.Run run : manifest.runs().subList(kept, kept + count)) {
        if (!run.parts().isEmpty()) {
          runs.add(new Manifest.Run(run.revision(), Node.NEVER, run.parts()));
        }
      }
      install(manifest.withRuns(runs, manifest.density()));
    }
  }

  /** Deletes what a process has left that died while it held the lock which the caller now has. */
  void deleteTemporaries(String prefix) throws IOException {
    for (String name : disk.list()) {
      if (isTemporary(name, prefix)) {
        disk.delete(name);
      }
    }
  }

  /** Something that writes one part with everything in it, such as a backup. */
  public interface Source {
    void writeTo(OutputStream out) throws IOException;
  }

  /** Writes a whole tree, without its history, as one part, for {@link #restore}. */
  public static void backUp(Tree tree, OutputStream out) throws IOException {
    if (tree.nextNumber() >= OldLayer.NEXT_NUMBER) {
      Migration.backUp(tree, out);
      return;
    }
    Layers layers = HistoryFilter.withoutHistory(tree).layers();
    List<RecordCursor> cursors = new ArrayList<>();
    for (Layer layer : layers.list()) {
      cursors.add(layer.records());
    }
    Garbage garbage = new Garbage(layers, new Layers(layers.seed, List.of()));
    PartWriter writer = new PartWriter(out, layers.seed);
    MergeCursor records = new MergeCursor(cursors);
    for (LayerRecord record = records.next(); record != null; record = records.next()) {
      if (!HistoryRecords.holdsPast(record.parent) && !garbage.includes(record)) {
        writer.add(record);
      }
    }
    writer.finish(tree.revision(), tree.nextNumber());
  }

  /**
   * Takes in and checks what {@link #backUp} wrote, and returns the manifest, not yet written, that
   * has it in place of all runs of the given one.
   */
  public Manifest restore(Source source, Manifest old) throws IOException {
    String tempName = FLUSH_PREFIX + RunWriter.TEMP_SUFFIX;
    try (TempFile temp = new TempFile(disk, tempName)) {
      PartOutput output = new PartOutput(temp.file());
      source.writeTo(output);
      output.finish();
      PartFile file;
      try {
        file = new PartFile(disk, tempName);
      } catch (LoamException notAPart) {
        // A server of 0.1.0 sends a run of format 1.
        Tree tree = OldCheckpoints.openBackup(disk, tempName, old.seed());
        return new Migration(this).rewrite(tree, old);
      }
      file.checkAll();
      long id = old.generation() + 1;
      Manifest.Part part = new Manifest.Part(id, file.size(), file.recordCount());
      temp.renameTo(part.fileName());
      disk.syncDirectory();
      return new Manifest(
          old.salt(),
          file.seed,
          id,
          old.position(),
          old.mark(),
          file.revision,
          file.nextNumber,
          old.density(),
          List.of(new Manifest.Run(file.revision, Node.NEVER, List.of(part))));
    }
  }

  /** Installs a manifest, after reading back the parts that are new in it. */
  Checkpoint installWith(List<Manifest.Part> added, Manifest manifest) throws IOException {
    Map<String, PartFile> files = new HashMap<>();
    for (Manifest.Part part : added) {
      PartFile file = new PartFile(disk, part.fileName());
      if (ExpiryClass.isHistory(part.expiryClass())) {
        file.checkAllUnmapped();
      } else {
        file.checkAll();
      }
      files.put(file.name, file);
    }
    written = files;
    try {
      install(manifest);
      return current();
    } finally {
      written = Map.of();
    }
  }

  /** Makes a manifest the present one, and deletes the parts that it does not list. */
  public void install(Manifest manifest) throws IOException {
    manifest.write(disk);
    disk.sharedHeader().publishGeneration(manifest.generation());
    deleteUnlisted(manifest);
  }

  private void deleteUnlisted(Manifest manifest) throws IOException {
    Set<String> listed = new HashSet<>();
    for (Manifest.Part part : manifest.parts()) {
      listed.add(part.fileName());
    }
    for (String name : disk.list()) {
      boolean isPart = FileNumbers.after(PartFile.PREFIX, name) > 0;
      if (isPart ? !listed.contains(name) : isTemporary(name, FLUSH_PREFIX)) {
        disk.delete(name);
      }
    }
  }
}
