package dev.loam.internal.storage.checkpoint;

import dev.loam.internal.storage.disk.Disk;
import dev.loam.internal.storage.disk.Failures;
import dev.loam.internal.storage.disk.FileNumbers;
import dev.loam.internal.storage.tree.Renumbering;
import dev.loam.internal.storage.tree.Tree;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;

/**
 * Rewrites a checkpoint of format 1 in format 2. The new one ends at the same position and holds
 * the same tree, so the source of commits stays as it is. Until the manifest is replaced, the old
 * files are untouched and the new ones count for nothing.
 */
final class Migration {
  private static final long REPORT_NANOS = 2_000_000_000L;

  private final Checkpoints checkpoints;
  private final Disk disk;
  private long reportedNanos = System.nanoTime();

  Migration(Checkpoints checkpoints) {
    this.checkpoints = checkpoints;
    this.disk = checkpoints.disk;
  }

  /** Replaces a checkpoint. The caller holds the manifest's lock. */
  void replace(Checkpoint checkpoint) throws IOException {
    Manifest old = checkpoint.manifest();
    checkpoint.verify();
    log("migrating " + disk.path("") + " to format 2, which Loam 0.1.0 cannot open");
    try {
      deleteUnfinished(old);
      Manifest manifest = rewrite(checkpoint.tree(), old);
      if (old.runs().isEmpty()) {
        // Having a run at all is what tells an unwritten backup from a new store.
        manifest = manifest.withRuns(List.of(), manifest.density());
      }
      checkpoints.installWith(manifest.parts(), manifest);
    } catch (IOException failure) {
      throw cleanUpAfter(failure, old);
    }
  }

  /**
   * Writes a tree of format 1 as one run, and returns the manifest, not yet written, that has it in
   * place of all runs of the given one.
   */
  Manifest rewrite(Tree tree, Manifest old) throws IOException {
    Renumbering copy = new Renumbering(tree, this::report);
    Tree outline = Tree.of(tree.layers(), tree.revision(), copy.nextNumber());
    int highestClass = ExpiryClass.highestFor(tree.weight(), checkpoints.partBytes);
    Manifest.Run run;
    try (RunWriter writer =
        new RunWriter(
            checkpoints, Checkpoints.FLUSH_PREFIX, outline, tree.revision(), highestClass)) {
      copy.writeTo(writer::add);
      writer.endParts();
      // Expired data that the old runs hid is not copied, but the log may still hold it.
      run = new Manifest.Run(tree.revision(), old.erasureSinceMillis(), writer.name(old));
    }
    return new Manifest(
        old.salt(),
        tree.layers().seed,
        old.generation() + 1 + run.parts().size(),
        old.position(),
        old.mark(),
        tree.revision(),
        copy.nextNumber(),
        run.bytes() == 0 ? old.density() : run.bytes() * Manifest.UNIT_DENSITY / tree.weight(),
        List.of(run));
  }

  /** See {@link Checkpoints#backUp}. */
  static void backUp(Tree tree, OutputStream out) throws IOException {
    Renumbering copy = new Renumbering(tree, fraction -> {});
    PartWriter writer = new PartWriter(out, tree.layers().seed);
    copy.writeTo(writer::add);
    writer.finish(tree.revision(), copy.nextNumber());
  }

  /** Gives back the space that a failed attempt has taken, unless it got as far as the manifest. */
  private IOException cleanUpAfter(IOException failure, Manifest old) {
    try {
      if (!checkpoints.current().manifest().isOldFormat()) {
        return failure;
      }
      deleteUnfinished(old);
    } catch (IOException another) {
      failure.addSuppressed(another);
      return failure;
    }
    return new IOException(
        ("it could not be migrated to format 2, and is unchanged: " + Failures.reason(failure))
            + ("; migrating needs about " + ((old.bytes() >> 20) + 1) + " MiB of free space"),
        failure);
  }

  /** Deletes files that no manifest has ever listed. */
  private void deleteUnfinished(Manifest old) throws IOException {
    checkpoints.deleteTemporaries(Checkpoints.FLUSH_PREFIX);
    for (String name : disk.list()) {
      if (FileNumbers.after(PartFile.PREFIX, name) > old.generation()) {
        disk.delete(name);
      }
    }
  }

  private void report(double fraction) {
    if (System.nanoTime() - reportedNanos > REPORT_NANOS) {
      reportedNanos = System.nanoTime();
      log("migrating " + disk.path("") + ": " + (int) (100 * fraction) + "%");
    }
  }

  private static void log(String line) {
    System.getLogger("dev.loam").log(System.Logger.Level.INFO, line);
  }
}
