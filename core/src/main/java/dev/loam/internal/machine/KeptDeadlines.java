package dev.loam.internal.machine;

import dev.loam.Key;
import dev.loam.Value;
import dev.loam.internal.storage.tree.Change;
import dev.loam.internal.value.Packed;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * The keys whose revisions a commit depends on. A value that replaces one at or beneath such a key
 * was made from the old one, so it keeps the old deadlines. Otherwise a read, a change and a write
 * would make an expiring value permanent.
 */
final class KeptDeadlines {
  private final Set<Key> conditioned = new HashSet<>();

  void add(Key key) {
    conditioned.add(key);
  }

  /** Returns whether the commit depends on the revision of the key or of an ancestor. */
  boolean cover(Key key) {
    for (int size = key.size(); size >= 0; size--) {
      if (conditioned.contains(key.prefix(size))) {
        return true;
      }
    }
    return false;
  }

  /**
   * Collects the changes that give a new value's members the deadlines that they had in the old.
   */
  static void collectInside(Key key, LiveNode old, Value value, List<Change> into) {
    if (value.type() != Value.Type.OBJECT || !old.hasDeadlinesBeneath()) {
      return;
    }
    Value[] members = Packed.children(value);
    for (int i = 0; i < members.length; i++) {
      byte[] name = Packed.name(value, i);
      LiveNode oldMember = old.member(name);
      if (oldMember != null) {
        Key member = Packed.child(key, name);
        if (oldMember.deadline() != null) {
          into.add(Change.ofDeadline(Change.Kind.SET_DEADLINE, member, oldMember.deadline()));
        }
        collectInside(member, oldMember, members[i], into);
      }
    }
  }
}
