package dev.loam.internal.storage.tree;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Walks two layers as one. It moves neither on until it is asked for the next member. */
final class MergeCursor implements Members.Cursor {
  private final Members.Cursor upper;
  private final Members.Cursor lower;
  private final boolean joinsBranches;
  private @Nullable Member above;
  private @Nullable Member below;

  /** How the last two members compared, and so which of them are used up. */
  private int order;

  private MergeCursor(Members.Cursor upper, Members.Cursor lower, boolean joinsBranches) {
    this.upper = upper;
    this.lower = lower;
    this.joinsBranches = joinsBranches;
  }

  /** For an upper layer whose branches hold only their own changes. */
  static Members.Cursor joining(Members.Cursor upper, Members.Cursor lower) {
    return new MergeCursor(upper, lower, true);
  }

  /** For an upper layer whose branches show what lies beneath them already. */
  static Members.Cursor hiding(Members.Cursor upper, Members.Cursor lower) {
    return new MergeCursor(upper, lower, false);
  }

  @Override
  public @Nullable Member next() {
    Member top = order <= 0 ? upper.next() : above;
    Member bottom = order >= 0 ? lower.next() : below;
    if (top == null || bottom == null) {
      order = top == null ? 1 : -1;
    } else {
      order = Arrays.compareUnsigned(top.name, bottom.name);
    }
    if (order > 0) {
      above = top;
      return bottom;
    } else if (order < 0) {
      below = bottom;
      return top;
    }
    return joinsBranches ? Overlay.join(requireNonNull(top), bottom) : top;
  }
}
