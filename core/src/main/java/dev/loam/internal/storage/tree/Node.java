package dev.loam.internal.storage.tree;

import dev.loam.Value;
import org.jspecify.annotations.Nullable;

/**
 * A value that has a key. Only the draft that made a node, or the reader that decodes it, sets its
 * fields, and only before anybody else can see it.
 */
public sealed class Node extends Member permits Branch {
  /** The deadline of what has none. */
  public static final long NEVER = Long.MAX_VALUE;

  /** What a node without a deadline weighs beyond a plain member. */
  static final int STICKY_WEIGHT = 14;

  public final Value.Type type;
  public long version;
  public long revision;
  public long modifiedMillis;

  /**
   * The revision at version 0, or an earlier one after a move of this node or of one beneath it. No
   * older layer holds anything of this node.
   */
  public long bornRevision;

  /** When the node ends; null if it is sticky. */
  public @Nullable Deadline deadline;

  /** The time at which the parent has this node filed. No deadline at or beneath it is earlier. */
  public long dueMillis = NEVER;

  /**
   * The revision of the last change of this very key, or 0 if that is {@link #revision}. With the
   * step it names that change's entry in the history.
   */
  long ownRevision;

  int ownStep;

  /** Whether that entry holds an earlier version. If not, the key was missing before. */
  boolean hasEarlier;

  /**
   * When all that the key has held before, or that an implicit object has held, will have expired.
   */
  long pastEndMillis;

  public Node(byte[] name, Value.Type type) {
    super(name);
    this.type = type;
  }

  /** Returns the revision of the last change of this very key, rather than of one beneath it. */
  public final long ownRevision() {
    return ownRevision == 0 ? revision : ownRevision;
  }

  /** Returns this node, once its version, its revision and its time are true. */
  public Node stamped() {
    return this;
  }

  /**
   * Notes that the change at a step of the commit which has stamped the node was of its own key.
   */
  final void changedAt(int step, boolean keepsEarlier) {
    ownRevision = 0;
    ownStep = step;
    hasEarlier = keepsEarlier;
  }

  final void takeStampsOf(Node other) {
    version = other.version;
    revision = other.revision;
    modifiedMillis = other.modifiedMillis;
    ownRevision = other.ownRevision;
    ownStep = other.ownStep;
    hasEarlier = other.hasEarlier;
  }

  public final long deadlineMillis() {
    return deadline == null ? NEVER : deadline.deadlineMillis();
  }

  /** Returns how many nodes at or beneath this one have a deadline of their own. */
  public long expiringCount() {
    return deadline == null ? 0 : 1;
  }

  @Override
  public long weight() {
    return super.weight() + (deadline == null ? STICKY_WEIGHT : name.length + 56);
  }

  Node copy() {
    return copyAs(name);
  }

  Node copyAs(byte[] newName) {
    return copyTo(new Node(newName, type));
  }

  final <T extends Node> T copyTo(T copy) {
    copy.holdingThatOf(this);
    copy.takeStampsOf(this);
    copy.pastEndMillis = pastEndMillis;
    copy.bornRevision = bornRevision;
    copy.deadline = deadline;
    copy.dueMillis = dueMillis;
    return copy;
  }

  /**
   * Returns whether this is a value of Loam's own that has a deadline, such as a lease's marker.
   */
  public boolean isHousekeeping() {
    return deadline != null && deadline.kind() == Deadline.Kind.HOUSEKEEPING;
  }
}
