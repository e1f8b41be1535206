package dev.loam.cli.transfer;

import dev.loam.Value;
import dev.loam.cli.transfer.RepeatedNames.Member;
import dev.loam.cli.transfer.RepeatedNames.Spelling;
import java.util.ArrayDeque;
import java.util.Deque;

/**
 * Removes members with duplicate names from a stream of parser events, so that the last one wins,
 * and passes the rest to a {@link Partitioner}. The first pass over the file finds the members that
 * a later one overrides, and subsequent passes leave them out.
 */
final class DistinctMembers {
  private final RepeatedNames repeats;
  private final Partitioner next;

  /** The objects and lists that have begun and not ended, innermost first. */
  private final Deque<ObjectNames> open = new ArrayDeque<>();

  private long memberCount;

  /** How many containers are open around the member that is being left out, or else 0. */
  private int omittingAtDepth;

  DistinctMembers(RepeatedNames repeats, Partitioner next) {
    this.repeats = repeats;
    this.next = next;
  }

  void beginObject() {
    open.push(new ObjectNames(memberCount));
    if (omittingAtDepth == 0) {
      next.beginObject();
    }
  }

  void beginList() {
    open.push(new ObjectNames(memberCount));
    if (omittingAtDepth == 0) {
      next.beginList();
    }
  }

  /** Starts a member of the innermost object, whose value comes next. */
  void name(String name, Spelling spelling) {
    Member member = new Member(name, memberCount++, spelling);
    if (omittingAtDepth == 0 && repeats.isOverridden(member)) {
      omittingAtDepth = open.size();
    } else if (omittingAtDepth == 0) {
      next.name(name);
    }
    ObjectNames object = open.element();
    boolean hadRoom = object.hasRoom();
    Member earlier = object.add(member);
    if (earlier != null) {
      repeats.override(earlier, member);
    } else if (!hadRoom) {
      repeats.spill(object, member);
    }
  }

  /** Returns whether the innermost object is known to have a member of this name. */
  boolean has(String name) {
    return open.element().find(name) != null;
  }

  boolean remembersAllNames() {
    return open.element().hasRoom();
  }

  void scalar(Value value) {
    if (omittingAtDepth == 0) {
      next.scalar(value);
    }
    endValue();
  }

  /** Takes a whole small object of scalars, whose names are distinct. */
  void flatObject(Value object, int members) {
    if (omittingAtDepth == 0) {
      next.flatObject(object, members);
    }
    endValue();
  }

  /** Ends the innermost object or list. */
  void end() {
    open.pop();
    if (omittingAtDepth == 0) {
      next.end();
    }
    endValue();
  }

  private void endValue() {
    if (open.size() == omittingAtDepth) {
      omittingAtDepth = 0;
    }
  }
}
