package dev.loam.internal.storage.tree;

import dev.loam.Value;

/** An object or a list. A list's items are members named by consecutive {@link Items} indexes. */
public final class Branch extends Node {
  public Members members;

  /** The members or items, counted over all layers. */
  public long size;

  public long weightBeneath;
  public long expiringBeneath;

  /** A list's first index. */
  public long head;

  /** One past a list's last index. Items that were removed in between leave holes. */
  public long tail;

  /** Whether the object exists only for the sake of its members, and goes with the last. */
  public boolean implicit;

  /** Whether {@link #members} is complete, so that lower layers do not count. */
  public boolean opaque;

  public Branch(byte[] name, Value.Type type, Members members) {
    super(name, type, NO_BYTES);
    this.members = members;
  }

  /** Returns a copy that has other members. */
  public Branch with(Members others) {
    Branch copy = copyMetadataTo(new Branch(name, type, others));
    copy.size = size;
    copy.weightBeneath = weightBeneath;
    copy.expiringBeneath = expiringBeneath;
    copy.head = head;
    copy.tail = tail;
    copy.implicit = implicit;
    copy.opaque = opaque;
    return copy;
  }

  @Override
  public long expiringCount() {
    return super.expiringCount() + expiringBeneath;
  }

  @Override
  public long weight() {
    return super.weight() + 24 + weightBeneath;
  }
}
