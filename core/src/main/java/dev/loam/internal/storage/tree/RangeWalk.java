package dev.loam.internal.storage.tree;

import static java.util.Objects.requireNonNull;

import dev.loam.internal.storage.layer.LayerRecord;
import dev.loam.internal.storage.layer.Memtable;
import dev.loam.internal.storage.layer.MergeCursor;
import dev.loam.internal.storage.layer.RecordCursor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A walk, in either direction, over those of a branch's members whose names lie from one up to
 * another. It builds nothing for the records that it passes.
 */
public final class RangeWalk {
  /** Follows the names of all members and items, and precedes the due marks. */
  @SuppressWarnings("MutablePublicArray") // Like every name, nobody may change it.
  public static final byte[] END = {(byte) 0xFF};

  private final long parent;
  private final byte[] from;
  private final byte[] to;
  private final boolean isBackward;

  /** Just one of these four is set, until the walk has ended. */
  private @Nullable MemberWalk forwards;

  private @Nullable MergeCursor backwards;
  private @Nullable List<Member> packed;
  private Member.@Nullable Cursor past;

  /** The current member, as its record or else, in a packed branch or the past, as itself. */
  @Nullable LayerRecord record;

  @Nullable Member member;

  RangeWalk(Tree tree, int snapshot, Branch branch, byte[] from, byte[] to, boolean isBackward) {
    this.parent = branch.number;
    this.from = from;
    this.to = to;
    this.isBackward = isBackward;
    if (branch.past != null) {
      past = branch.past.countedMembers(from);
    } else if (branch.isPacked()) {
      packed = unpack(branch);
    } else if (!isBackward) {
      forwards = new MemberWalk(tree, snapshot, parent, from);
    } else {
      List<RecordCursor> cursors = new ArrayList<>();
      if (snapshot != Memtable.START) {
        tree.top.memtable.order().addBackwardCursors(snapshot, parent, to, cursors);
      }
      tree.lower.addBackwardCursors(parent, to, cursors);
      backwards = MergeCursor.backward(cursors);
    }
  }

  /** Returns the members in the range, with the first to be given last. */
  private List<Member> unpack(Branch branch) {
    List<Member> members = new ArrayList<>();
    Member.Cursor cursor = new PackedMembers(branch, from);
    for (Member next = cursor.next();
        next != null && Arrays.compareUnsigned(next.name, to) < 0;
        next = cursor.next()) {
      members.add(next);
    }
    if (!isBackward) {
      Collections.reverse(members);
    }
    return members;
  }

  /** Moves to the next member, at first to the first, and returns whether there is one. */
  @SuppressWarnings("ReferenceEquality") // Storing a reference costs the collector, even the same.
  public boolean next() {
    if (past != null) {
      member = past.next();

      return member != null && Arrays.compareUnsigned(member.name, to) < 0;
    } else if (packed != null) {
      member = packed.isEmpty() ? null : packed.remove(packed.size() - 1);
      return member != null;
    }
    LayerRecord next = isBackward ? previousRecord() : nextRecord();
    if (next == null) {
      forwards = null;
      backwards = null;
    } else if (record != next) {
      record = next;
    }
    return next != null;
  }

  private @Nullable LayerRecord nextRecord() {
    LayerRecord next = forwards == null ? null : forwards.nextRecord();
    return next != null && next.compareTo(parent, to, 0, to.length) < 0 ? next : null;
  }

  private @Nullable LayerRecord previousRecord() {
    while (backwards != null) {
      LayerRecord previous = backwards.next();
      if (previous == null || previous.compareTo(parent, from, 0, from.length) < 0) {
        break;
      } else if (!previous.isTombstone()) {
        return previous;
      }
    }
    return null;
  }

  /** Returns 1, or -1 for a walk backwards. */
  public int direction() {
    return isBackward ? -1 : 1;
  }

  public byte[] name() {
    return member != null ? member.name : requireNonNull(record).name();
  }

  /** Returns the current member, which stays good after the walk has moved on. */
  public Member member() {
    return member != null ? member : requireNonNull(Records.read(record, name())).withOwnContent();
  }
}
