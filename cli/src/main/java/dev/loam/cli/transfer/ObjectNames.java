package dev.loam.cli.transfer;

import dev.loam.cli.transfer.RepeatedNames.Member;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The first names of an object that is being read. Most objects have few names, or have them in
 * order as an export does, and those need no hash table.
 */
final class ObjectNames {
  private static final int MOST_KEPT = 100_000;
  private static final int MOST_SEARCHED = 8;

  /** Identifies the object: the number of its first member. */
  final long number;

  private final List<Member> listed = new ArrayList<>(MOST_SEARCHED);

  /** Takes the place of the list once that is too long to search, and has to be searched. */
  private @Nullable Map<String, Member> hashed;

  private @Nullable String last;
  private boolean isAscending = true;
  private int count;

  ObjectNames(long number) {
    this.number = number;
  }

  /** Notes a member, if there is room or its name is known, and returns the one before it. */
  @Nullable Member add(Member member) {
    isAscending = isAscending && (last == null || last.compareTo(member.name()) < 0);
    last = member.name();
    Member earlier = isAscending ? null : find(member.name());
    if (earlier != null || hasRoom()) {
      count += earlier == null ? 1 : 0;
      if (hashed == null) {
        listed.add(member);
      } else {
        hashed.put(member.name(), member);
      }
    }
    return earlier;
  }

  /** Returns the last member that is kept under a name. */
  @Nullable Member find(String name) {
    if (hashed == null && listed.size() > MOST_SEARCHED) {
      hashed = new HashMap<>();
      for (Member member : listed) {
        hashed.put(member.name(), member);
      }
      listed.clear();
    }
    for (int i = listed.size() - 1; i >= 0; i--) {
      if (listed.get(i).name().equals(name)) {
        return listed.get(i);
      }
    }
    return hashed == null ? null : hashed.get(name);
  }

  boolean hasRoom() {
    return count < MOST_KEPT;
  }

  /** Returns whether each name has come after the one before, so that none is repeated. */
  boolean isAscending() {
    return isAscending;
  }
}
