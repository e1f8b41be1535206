package dev.loam.internal.storage.tree;

import org.jspecify.annotations.Nullable;

/** The members of one layer on top of those of the layers beneath it. */
public final class Overlay implements Members {
  private final Members upper;
  private final Members lower;

  private Overlay(Members upper, Members lower) {
    this.upper = upper;
    this.lower = lower;
  }

  public static Members of(Members upper, Members lower) {
    if (upper == Page.EMPTY) {
      return lower;
    }
    return lower == Page.EMPTY ? upper : new Overlay(upper, lower);
  }

  @Override
  public @Nullable Member find(byte[] name) {
    Member above = upper.find(name);
    if (above == null) {
      return lower.find(name);
    }
    return above instanceof Branch branch && !branch.opaque
        ? join(branch, lower.find(name))
        : above;
  }

  /** Returns what two layers hold under one name, as one member. */
  static Member join(Member above, @Nullable Member below) {
    if (above instanceof Branch top && !top.opaque && below instanceof Branch bottom) {
      Branch joined = top.with(of(top.members, bottom.members));
      joined.opaque = bottom.opaque;
      return joined;
    }
    return above;
  }

  @Override
  public Cursor from(byte[] name) {
    return MergeCursor.joining(upper.from(name), lower.from(name));
  }

  @Override
  public Cursor toCopy() {
    return MergeCursor.joining(upper.toCopy(), lower.toCopy());
  }
}
