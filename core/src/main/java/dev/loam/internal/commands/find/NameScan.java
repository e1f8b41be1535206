package dev.loam.internal.commands.find;

import dev.loam.internal.storage.tree.RangeWalk;
import org.jspecify.annotations.Nullable;

/** Tests all members whose names a selection allows, in the order of those names. */
final class NameScan implements Candidates {
  private final Selection selection;
  private final boolean isBackward;
  private @Nullable RangeWalk walk;

  NameScan(Selection selection, boolean isBackward) {
    this.selection = selection;
    this.isBackward = isBackward;
  }

  @Override
  public boolean next() {
    if (walk == null) {
      walk = selection.members.walk(selection.firstName, selection.endOfNames, isBackward);
    }
    while (selection.members.next(walk)) {
      if (selection.accepts()) {
        return true;
      }
    }
    return false;
  }

  @Override
  public void rewind() {
    walk = null;
  }
}
