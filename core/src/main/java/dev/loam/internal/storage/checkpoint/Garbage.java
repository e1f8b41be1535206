package dev.loam.internal.storage.checkpoint;

import dev.loam.internal.storage.layer.LayerRecord;
import dev.loam.internal.storage.layer.Layers;
import dev.loam.internal.storage.tree.ErasureOrder;
import dev.loam.internal.storage.tree.Orphans;

/** Tells which records a new run can do without. */
final class Garbage {
  private final Orphans orphans;
  private final Layers older;

  /**
   * Makes the test for one run.
   *
   * @param all every layer of the tree
   * @param older the layers that the run will lie on
   */
  Garbage(Layers all, Layers older) {
    this.orphans = new Orphans(all);
    this.older = older;
  }

  boolean includes(LayerRecord record) {
    if (record.parent == ErasureOrder.PARENT) {
      return !ErasureOrder.of(record).mayConcern(older);
    }
    if (record.parent == Orphans.BACK_LINKS && !record.isTombstone()) {
      // Without the link of a branch that was moved, its earlier one would count again.
      return orphans.include(record) && !hidesSomething(record);
    }
    return orphans.include(record) || (record.isTombstone() && !hidesSomething(record));
  }

  private boolean hidesSomething(LayerRecord record) {
    LayerRecord hidden = older.isEmpty() ? null : older.find(record.parent, record.name());
    return hidden != null && !hidden.isTombstone();
  }
}
