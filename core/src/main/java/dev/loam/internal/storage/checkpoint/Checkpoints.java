package dev.loam.internal.storage.checkpoint;

import dev.loam.internal.storage.disk.Disk;
import dev.loam.internal.storage.disk.DiskFile;
import dev.loam.internal.storage.disk.Failures;
import dev.loam.internal.storage.disk.FileNumbers;
import dev.loam.internal.storage.disk.LockName;
import dev.loam.internal.storage.disk.Locking;
import dev.loam.internal.storage.disk.TempFile;
import dev.loam.internal.storage.tree.Members;
import dev.loam.internal.storage.tree.PendingErasure;
import dev.loam.internal.storage.tree.Tree;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** Changes a directory's checkpoint. Any thread of any process may, at any time. */
public final class Checkpoints {
  /** The subdirectory that makes a directory a cluster node's, which only that node may open. */
  public static final String CLUSTER = "cluster";

  public static final String FLUSH_TEMP = "flush.tmp";
  private static final String[] MERGE_TEMP = {"merge.tmp", "merge-inner.tmp"};

  private final Disk disk;
  private volatile @Nullable Checkpoint latest;

  /** The run that is being installed. It is open and checked, so that no reader has to do that. */
  private volatile @Nullable RunFile written;

  public Checkpoints(Disk disk) {
    this.disk = disk;
  }

  /** Returns whether a file of this name belongs to a checkpoint. */
  public static boolean owns(String name) {
    return FileNumbers.after(RunFile.PREFIX, name) > 0
        || name.equals(Manifest.FILE)
        || name.equals(Manifest.FILE + ".tmp")
        || name.equals(FLUSH_TEMP)
        || Arrays.asList(MERGE_TEMP).contains(name);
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

  /**
   * Adds a tree's top layer as a run. It returns the new checkpoint, or does nothing and returns
   * null unless the checkpoint still ends where that layer begins.
   *
   * @param base the position at which the layers beneath the top one end
   * @param position the position at which the tree ends
   * @param mark see {@link Manifest#mark}
   */
  public @Nullable Checkpoint flush(Tree tree, long base, long position, long mark)
      throws IOException {
    try (Closeable ignored = Locking.acquireForMaintenance(disk, LockName.MANIFEST)) {
      Checkpoint checkpoint = current();
      Manifest old = checkpoint.manifest();
      if (old.position() != base) {
        // Whoever moved it on may have died before telling the others.
        disk.sharedHeader().publishGeneration(old.generation());
        return null;
      }
      List<Manifest.Entry> runs = new ArrayList<>(old.runs());
      if (tree.fresh() != Members.none()) {
        try (TempFile temp = new TempFile(disk, FLUSH_TEMP)) {
          long bytes =
              RunWriter.write(
                  tree.fresh(),
                  checkpoint.spaces(),
                  tree.revision(),
                  old.salt(),
                  new RunOutput(temp.file()));
          temp.file().sync();
          runs.add(0, name(temp, old, bytes, tree.revision(), tree.pendingErasure()));
        }
      }
      return installWith(
          runs.size() > old.runs().size() ? runs.get(0) : null,
          new Manifest(
              old.salt(),
              old.generation() + 1,
              position,
              Math.max(mark, old.mark()),
              tree.revision(),
              runs));
    }
  }

  /** Merges runs until the policy is content, unless somebody else is merging. */
  public void merge(MergePolicy policy) throws IOException {
    if (policy.choose(current()) == 0) {
      return;
    }
    try (Closeable lock = disk.tryLock(LockName.MERGE)) {
      while (lock != null) {
        Checkpoint checkpoint = current();
        int count = policy.choose(checkpoint);
        if (count == 0) {
          return;
        }
        merge(checkpoint, count, 0);
      }
    }
  }

  /** Keeps everybody else from merging, for {@link #erase} and {@link #mergeAll}. */
  public Closeable lockMerging() throws IOException {
    return Locking.acquireForMaintenance(disk, LockName.MERGE);
  }

  /**
   * Rewrites those of a checkpoint's runs that may hold expired data. The caller has held {@link
   * #lockMerging} since before that checkpoint, and has dropped its source of commits up to it.
   */
  public void erase(Checkpoint checkpoint) throws IOException {
    List<Manifest.Entry> runs = checkpoint.manifest().runs();
    long fromRevision = checkpoint.manifest().pendingErasure().fromRevision();
    int count = 0;
    while (count < runs.size() && runs.get(count).revision() >= fromRevision) {
      count++;
    }
    mergeAndClear(checkpoint, count);
  }

  /** Like {@link #erase}, but it rewrites all of the checkpoint's runs as one. */
  public void mergeAll(Checkpoint checkpoint) throws IOException {
    mergeAndClear(checkpoint, checkpoint.manifest().runs().size());
  }

  private void mergeAndClear(Checkpoint checkpoint, int count) throws IOException {
    if (count == 0) {
      return;
    }
    Manifest.Entry merged = merge(checkpoint, count, 0);
    try (Closeable ignored = Locking.acquireForMaintenance(disk, LockName.MANIFEST)) {
      // Only now that the old files are gone for good may the reason to erase be forgotten.
      disk.delete(FLUSH_TEMP);
      disk.delete(MERGE_TEMP[1]);
      disk.syncDirectory();
      Manifest manifest = current().manifest();
      List<Manifest.Entry> runs = new ArrayList<>(manifest.runs());
      runs.set(
          manifest.indexOf(merged.id()),
          new Manifest.Entry(merged.id(), merged.bytes(), merged.revision(), PendingErasure.NONE));
      install(manifest.withRuns(runs));
    }
  }

  /** Replaces a checkpoint's newest runs by one. Flushes may add newer ones meanwhile. */
  private Manifest.Entry merge(Checkpoint checkpoint, int count, int depth) throws IOException {
    List<Manifest.Entry> inputs = checkpoint.manifest().runs().subList(0, count);
    Manifest.Entry newest = inputs.get(0);
    PendingErasure pendingErasure = PendingErasure.NONE;
    for (Manifest.Entry input : inputs) {
      pendingErasure = pendingErasure.plus(input.pendingErasure());
    }
    // What is copied gets new checksums, so the old ones must be checked now.
    checkpoint.verifyNewest(count);
    try (TempFile temp = new TempFile(disk, MERGE_TEMP[depth])) {
      RunOutput out =
          depth == 0 ? new OuterMerge(temp.file(), newest.id()) : new RunOutput(temp.file());
      Members below = checkpoint.layers(count, checkpoint.manifest().runs().size());
      long bytes =
          RunWriter.write(
              checkpoint.layers(0, count),
              below,
              newest.revision(),
              checkpoint.manifest().salt(),
              out);
      temp.file().sync();
      try (Closeable ignored = Locking.acquireForMaintenance(disk, LockName.MANIFEST)) {
        Manifest old = current().manifest();
        Manifest.Entry merged = name(temp, old, bytes, newest.revision(), pendingErasure);
        List<Manifest.Entry> runs = new ArrayList<>(old.runs());
        int first = old.indexOf(newest.id());
        runs.subList(first, first + count).clear();
        runs.add(first, merged);
        installWith(merged, old.withRuns(runs));
        return merged;
      }
    }
  }

  /** A long merge, which stops now and then to merge the runs that have piled up on top. */
  private final class OuterMerge extends RunOutput {
    private final long newestInput;

    OuterMerge(DiskFile file, long newestInput) {
      super(file);
      this.newestInput = newestInput;
    }

    @Override
    void pause() throws IOException {
      Checkpoint checkpoint = current();
      int newer = checkpoint.manifest().indexOf(newestInput);
      int count = newer < 6 ? 0 : MergePolicy.BUSY.chooseAmong(checkpoint.manifest(), newer);
      if (count > 0) {
        merge(checkpoint, count, 1);
      }
    }
  }

  /** Something that writes one run with everything in it, such as a backup. */
  public interface Source {
    void writeTo(OutputStream out) throws IOException;
  }

  /** Writes a whole tree as one run, for {@link #restore}. */
  public static void backUp(Tree tree, OutputStream out) throws IOException {
    RunWriter.write(
        tree.spaces(),
        Members.none(),
        tree.revision(),
        ThreadLocalRandom.current().nextLong(),
        out);
  }

  /**
   * Takes in and checks what {@link #backUp} wrote, and returns the manifest, not yet written, that
   * has it in place of all runs of the given one.
   */
  public Manifest restore(Source source, Manifest old) throws IOException {
    try (TempFile temp = new TempFile(disk, FLUSH_TEMP)) {
      source.writeTo(new RunOutput(temp.file()));
      temp.file().sync();
      RunFile run = new RunFile(disk, FLUSH_TEMP);
      run.checkAll();

      List<Manifest.Entry> runs =
          List.of(name(temp, old, run.size(), run.revision, PendingErasure.NONE));
      return new Manifest(
          old.salt(), old.generation() + 1, old.position(), old.mark(), run.revision, runs);
    }
  }

  /** Gives a synced run the name of the generation that will list it first. */
  private Manifest.Entry name(
      TempFile temp, Manifest old, long bytes, long revision, PendingErasure pendingErasure)
      throws IOException {
    Manifest.Entry entry =
        new Manifest.Entry(old.generation() + 1, bytes, revision, pendingErasure);
    temp.renameTo(entry.fileName());
    disk.syncDirectory();
    return entry;
  }

  /** Installs a manifest, after reading back the run that is new in it, if there is one. */
  private Checkpoint installWith(Manifest.@Nullable Entry added, Manifest manifest)
      throws IOException {
    try {
      if (added != null) {
        RunFile run = new RunFile(disk, added.fileName());
        run.checkAll();
        written = run;
      }
      install(manifest);
      return current();
    } finally {
      written = null;
    }
  }

  /** Makes a manifest the present one, and deletes the runs that it does not list. */
  public void install(Manifest manifest) throws IOException {
    manifest.write(disk);
    disk.sharedHeader().publishGeneration(manifest.generation());
    for (String name : disk.list()) {
      long id = FileNumbers.after(RunFile.PREFIX, name);
      if (id > 0 && manifest.indexOf(id) < 0) {
        disk.delete(name);
      }
    }
  }
}
