package dev.loam.internal.storage.tree;

import org.jspecify.annotations.Nullable;

/** A branch's members in a {@link Draft}: those that it has changed, over all the others. */
final class Edits implements Members {
  /** The token of the draft that may still change these, and their branch, in place. */
  final Object owner;

  final Members lower;
  Page changed;

  Edits(Object owner, Page changed, Members lower) {
    this.owner = owner;
    this.changed = changed;
    this.lower = lower;
  }

  void put(Member member) {
    changed = changed.with(member, owner);
  }

  @Override
  public @Nullable Member find(byte[] name) {
    Member member = changed.find(name);
    return member == null ? lower.find(name) : member;
  }

  @Override
  public Cursor from(byte[] name) {
    return changed == Page.EMPTY
        ? lower.from(name)
        : MergeCursor.hiding(changed.from(name), lower.from(name));
  }
}
