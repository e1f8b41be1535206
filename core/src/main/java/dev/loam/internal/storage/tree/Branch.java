package dev.loam.internal.storage.tree;

import dev.loam.Value;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An object or a list. A list's items are members named by consecutive {@link Items} indexes. */
public final class Branch extends Node {
  /** In place of a number, for a branch whose members are {@link PackedMembers}. */
  static final long PACKED = -1;

  /** What a branch weighs beyond a scalar node and its own members. */
  static final int OWN_WEIGHT = 24;

  /** The parent in the keys of its members' records. No other branch ever has the same. */
  public long number = PACKED;

  /** The members or items. */
  public long size;

  public long weightBeneath;
  public long expiringBeneath;

  /** A list's first index. */
  public long head;

  /** One past a list's last index. Items that were removed in between leave holes. */
  public long tail;

  /** Whether the list has holes from Loam 0.1.0 that are not among its {@link Holes} yet. */
  public boolean hasUncountedHoles;

  /** For a numbered branch, see {@link Heights#of}. */
  int height;

  /**
   * The revision at which a move brought it to its key, or 0. All beneath it counts as written
   * then, since other values had those keys before.
   */
  public long arrivedRevision;

  /** Whether the object exists only for the sake of its members, and goes with the last. */
  public boolean implicit;

  /** False if no member has ever had a number of its own. */
  public boolean hasNumberedMembers;

  /** The revision of the members that are packed, or that once were; 0 if there were none. */
  long packedRevision;

  long packedMillis;

  /** What a numbered branch's content lists, once it has been read. Threads race on it freely. */
  private @Nullable List<Index> indexes;

  /** The way to its members, if it is a branch as it once was. A copy does not have it. */
  public @Nullable PastBranch past;

  /** The rest is the writer's, for a branch among its {@link OpenBranches}. */
  long parent;

  long hash;
  long savepoint;
  long inheritedEndMillis;
  boolean isDirty;

  /** Whether it has been removed, or replaced by a copy. */
  boolean isStale;

  public Branch(byte[] name, Value.Type type) {
    super(name, type);
  }

  /** Reads fields from all over the object and its name, to have them fetched from memory. */
  int touch() {
    return name.length + (int) (number + savepoint + dueMillis);
  }

  boolean isPacked() {
    return number == PACKED;
  }

  public boolean isIndexed() {
    return length > 0 && number != PACKED;
  }

  public List<Index> indexes() {
    if (!isIndexed()) {
      return List.of();
    }
    List<Index> known = indexes;
    if (known == null) {
      known =
          Index.decodeAll(large != null ? bytes() : Arrays.copyOfRange(array, from, from + length));
      indexes = known;
    }
    return known;
  }

  /** Gives a numbered branch other indexes. */
  void setIndexes(List<Index> all) {
    byte[] content = all.isEmpty() ? NO_BYTES : Index.encodeAll(all);
    holding(content, 0, content.length).large = null;
    hasNumberedMembers |= !all.isEmpty();
    indexes = null;
  }

  @Override
  public Node stamped() {
    if (past != null) {
      past.stamp();
    }
    return this;
  }

  /**
   * Returns whether the totals show, with no walk, that more than a weight lies beneath the branch.
   * In the past, what has expired since may be part of that.
   */
  public boolean isKnownToExceed(long weight) {
    return weightBeneath > weight && (past == null || past.hasTotalsOfItsTime());
  }

  /** Makes a copy of a branch an empty one with a number of its own, which is then filled. */
  void startAfresh(long newNumber) {
    setIndexes(List.of());
    number = newNumber;
    packedRevision = 0;
    hasUncountedHoles = false;
    size = 0;
    weightBeneath = 0;
    head = type == Value.Type.LIST ? Items.FIRST_INDEX : 0;
    tail = head;
  }

  boolean hasHoles() {
    return tail - head != size;
  }

  @Override
  Branch copy() {
    return copyAs(name);
  }

  @Override
  Branch copyAs(byte[] newName) {
    Branch copy = copyTo(new Branch(newName, type));
    copy.number = number;
    copy.indexes = indexes;
    copy.size = size;
    copy.weightBeneath = weightBeneath;
    copy.expiringBeneath = expiringBeneath;
    copy.head = head;
    copy.tail = tail;
    copy.hasUncountedHoles = hasUncountedHoles;
    copy.height = height;
    copy.arrivedRevision = arrivedRevision;
    copy.implicit = implicit;
    copy.hasNumberedMembers = hasNumberedMembers;
    copy.packedRevision = packedRevision;
    copy.packedMillis = packedMillis;
    return copy;
  }

  @Override
  public int length() {
    return 0;
  }

  @Override
  public long expiringCount() {
    return super.expiringCount() + expiringBeneath;
  }

  @Override
  public long weight() {
    return super.weight() + OWN_WEIGHT + weightBeneath;
  }
}
