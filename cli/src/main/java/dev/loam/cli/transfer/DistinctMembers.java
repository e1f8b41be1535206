package dev.loam.cli.transfer;

import dev.loam.Value;
import dev.loam.cli.transfer.RepeatedNames.Member;
import dev.loam.cli.transfer.RepeatedNames.Spelling;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;

/**
 * Removes members with duplicate names from a stream of parser events, so that the last one wins,
 * and passes the rest to a {@link Partitioner}. The first pass over the file finds the members that
 * a later one overrides, and subsequent passes leave them out.
 */
final class DistinctMembers {
  /** The further names of a wider object are spilled to disk. */
  private static final int NAMES_IN_MEMORY = 100_000;

  private final RepeatedNames repeats;
  private final Partitioner next;

  /** The objects and lists that have begun and not ended, innermost first. */
  private final Deque<Container> open = new ArrayDeque<>();

  private long memberCount;

  /** How many containers are open around the member that is being left out, or else 0. */
  private int omittingAtDepth;

  /** An open object or list. An object is identified by the number of its first member. */
  private record Container(long number, Map<String, Member> members) {}

  DistinctMembers(RepeatedNames repeats, Partitioner next) {
    this.repeats = repeats;
    this.next = next;
  }

  void beginObject() {
    open.push(new Container(memberCount, new HashMap<>()));
    if (omittingAtDepth == 0) {
      next.beginObject();
    }
  }

  void beginList() {
    open.push(new Container(memberCount, Map.of()));
    if (omittingAtDepth == 0) {
      next.beginList();
    }
  }

  /** Starts a member of the innermost object, whose value comes next. */
  void name(String name, Spelling spelling) {
    Member member = new Member(memberCount++, spelling);
    if (omittingAtDepth == 0 && repeats.isOverridden(member)) {
      omittingAtDepth = open.size();
    } else if (omittingAtDepth == 0) {
      next.name(name);
    }
    Container object = open.element();
    if (remembersAllNames() || has(name)) {
      repeats.override(name, object.members().put(name, member), member);
    } else {
      repeats.spill(object.number(), name, member);
    }
  }

  /** Returns whether the innermost object is known to have a member of this name. */
  boolean has(String name) {
    return open.element().members().containsKey(name);
  }

  boolean remembersAllNames() {
    return open.element().members().size() < NAMES_IN_MEMORY;
  }

  void scalar(Value value) {
    if (omittingAtDepth == 0) {
      next.scalar(value);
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
