package dev.loam.internal.machine;

import dev.loam.Key;
import dev.loam.internal.storage.tree.Deadline;

/**
 * A read of an idle node, which extends its deadline and is yet to be stored.
 *
 * @param deadline the node's deadline as the read found it
 */
public record Renewal(Key key, long readMillis, Deadline deadline) {
  /** Returns whether so little time is left that the read must wait until this is stored. */
  public boolean isUrgent() {
    return deadline.deadlineMillis() - readMillis < (deadline.spanMillis() + 1) / 2;
  }
}
