package dev.loam.internal.engine;

import dev.loam.internal.storage.checkpoint.Checkpoint;
import dev.loam.internal.storage.checkpoint.Manifest;
import dev.loam.internal.storage.log.Position;
import dev.loam.internal.storage.tree.Node;
import dev.loam.internal.storage.tree.Tree;
import org.jspecify.annotations.Nullable;

/**
 * The store as this process knows it: a checkpoint, and the log since then replayed on top.
 *
 * @param position where in the log the tree ends
 * @param frames how many frames the tree's memtable holds
 * @param frozen an immutable memtable between the checkpoint and the active one, which is being
 *     flushed
 * @param generation the generation in the shared header when the checkpoint was opened
 */
public record StoreView(
    Tree tree,
    long position,
    int frames,
    Checkpoint checkpoint,
    @Nullable Frozen frozen,
    long generation) {
  /**
   * A memtable that takes no more changes.
   *
   * @param tree the tree whose active memtable it was
   * @param position where in the log it ends
   */
  public record Frozen(Tree tree, long position) {}

  public static StoreView of(Checkpoint checkpoint, long generation) {
    return new StoreView(
        checkpoint.tree(), checkpoint.manifest().position(), 0, checkpoint, null, generation);
  }

  public StoreView advanced(Tree newer, long end, int moreFrames) {
    return new StoreView(newer, end, frames + moreFrames, checkpoint, frozen, generation);
  }

  public StoreView freeze() {
    return new StoreView(
        tree.frozen(), position, 0, checkpoint, new Frozen(tree, position), generation);
  }

  /** Returns the view on a newer checkpoint, with as much of what is in memory as still fits. */
  public StoreView on(Checkpoint newer, long newGeneration) {
    long end = newer.manifest().position();
    if (checkpoint.manifest().format() != newer.manifest().format()) {
      // A migration gives the branches other numbers than those in the memtable.
      return of(newer, newGeneration);
    } else if (end == (frozen == null ? checkpoint.manifest().position() : frozen.position())) {
      return new StoreView(tree.on(newer.layers()), position, frames, newer, null, newGeneration);
    } else if (frozen != null && end == checkpoint.manifest().position()) {
      Tree beneath = frozen.tree().on(newer.layers());
      return new StoreView(
          tree.on(beneath.layers()),
          position,
          frames,
          newer,
          new Frozen(beneath, frozen.position()),
          newGeneration);
    }
    return of(newer, newGeneration);
  }

  /**
   * Returns whether this is a backup to which nothing has been committed. Only a backup has data in
   * a checkpoint that ends where the log begins.
   */
  public boolean isUnwrittenBackup() {
    Manifest manifest = checkpoint.manifest();
    return manifest.position() == Position.FIRST
        && manifest.revision() == tree.revision()
        && !manifest.runs().isEmpty();
  }

  /** Returns roughly the memory that the layers above the checkpoint take. */
  public long unflushedBytes() {
    return tree.freshBytes() + (frozen == null ? 0 : frozen.tree().freshBytes());
  }

  /** Returns when the oldest data ended that may still be in files, or {@link Node#NEVER}. */
  public long erasureSinceMillis() {
    long since = Math.min(tree.erasureSinceMillis(), checkpoint.manifest().erasureSinceMillis());
    return frozen == null ? since : Math.min(since, frozen.tree().erasureSinceMillis());
  }

  /** Returns when something in the history expires that is still in files, if ever. */
  public long historyDueMillis() {
    long due = Math.min(tree.historyDueMillis(), checkpoint.manifest().historyDueMillis());
    return frozen == null ? due : Math.min(due, frozen.tree().historyDueMillis());
  }
}
