package dev.loam.internal.storage.tree;

import static java.util.Objects.requireNonNull;

import dev.loam.Key;
import dev.loam.Value;
import dev.loam.internal.storage.history.Floor;
import dev.loam.internal.storage.history.Moment;
import dev.loam.internal.value.Packed;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The users' tree as it was at one moment, less what has expired since or was forgotten. A subtree
 * that has not changed is taken as it is. Any other branch gets a {@link PastBranch}, through which
 * its members are found.
 */
public final class PastTree {
  final Past past;
  final Moment moment;

  PastTree(Past past, Moment moment) {
    this.past = past;
    this.moment = moment;
  }

  public long revision() {
    return moment.revision();
  }

  /** Returns a draft that reads this tree, and the present system space. */
  public Draft draft() {
    return new Draft(past.tree, this);
  }

  Branch root() {
    Past.Link link = past.version(past.tree.space(false), moment);
    return Tree.orEmptySpace(shown(link, Key.root(), past.floors), Tree.USER_SPACE);
  }

  /** Returns a key's node, whose totals may be those of a later time. */
  @Nullable Node node(Key key) {
    Member node = root();
    for (int level = 0; level < key.size(); level++) {
      node =
          node instanceof Branch parent && parent.type == Value.Type.OBJECT
              ? find(parent, Packed.name(key, level))
              : null;
    }
    return (Node) node;
  }

  /** Returns how many names of a path lead to a node. */
  int depthOf(byte[][] names) {
    Member node = root();
    int depth = 0;
    while (depth < names.length
        && node instanceof Branch parent
        && parent.type == Value.Type.OBJECT) {
      node = find(parent, names[depth]);
      depth += node == null ? 0 : 1;
    }
    return depth;
  }

  @Nullable Member find(Branch parent, byte[] name) {
    return parent.past == null ? past.tree.find(parent, name) : parent.past.find(name);
  }

  Member.Cursor members(Branch parent, byte[] from) {
    return parent.past == null ? past.tree.members(parent, from) : parent.past.members(from);
  }

  /** Returns a version as this tree has it, or null if it is left out. */
  @Nullable Node shown(Past.Link link, Key key, Floor floor) {
    Node node = link.node();
    if (node == null
        || link.endMillis() <= past.nowMillis()
        || floor.isWhollyHidden(revision())
        || (floor.isHidden(revision()) && node.type != Value.Type.OBJECT)) {
      return null;
    }
    if (!(node instanceof Branch branch) || isAsItIs(branch, link, floor)) {
      return node;
    }
    boolean hasMembers = branch.isPacked() || link.source() == null || past.isAttached(branch);
    if (!hasMembers && branch.size > 0 && !branch.implicit) {
      // It was moved away, and has ended there.
      return null;
    }
    Branch copy = branch.copy();
    if (copy.isIndexed()) {
      // An index knows only the present.
      copy.setIndexes(List.of());
    }
    copy.expiringBeneath = 0;
    copy.dueMillis = Node.NEVER;
    copy.past = new PastBranch(this, copy, key, floor, link.source(), hasMembers);
    return copy;
  }

  private boolean isAsItIs(Branch branch, Past.Link link, Floor floor) {
    return !floor.hidesSomething(revision())
        && (branch.isPacked()
            || (link.source() == null
                && !moment.precedes(branch.revision, Integer.MAX_VALUE)
                && branch.expiringBeneath == 0));
  }

  /** Returns a node's value, or null if it weighed more than a limit. */
  @Nullable Value value(Node node, long mostWeight) {
    return node instanceof Branch branch && branch.isKnownToExceed(mostWeight)
        ? null
        : value(node, new long[] {mostWeight});
  }

  private @Nullable Value value(Member member, long[] weightLeft) {
    weightLeft[0] -= Member.weight(member.name.length, member.length());
    if (weightLeft[0] < 0) {
      return null;
    }
    if (!(member instanceof Branch branch)) {
      return member instanceof Node node
          ? Packed.scalar(node.type, node.bytes())
          : Items.value(member);
    }
    List<byte[]> names = new ArrayList<>();
    List<Value> values = new ArrayList<>();
    Member.Cursor members = members(branch, Member.NO_BYTES);
    for (Member next = members.next(); isReal(next); next = members.next()) {
      Value value = value(requireNonNull(next), weightLeft);
      if (value == null) {
        return null;
      } else if (!(next instanceof Branch child && child.implicit && isEmpty(value))) {
        names.add(next.name);
        values.add(value);
      }
    }
    Value[] children = values.toArray(new Value[0]);
    return branch.type == Value.Type.LIST
        ? Packed.list(children)
        : Packed.object(names.toArray(new byte[0][]), children);
  }

  private static boolean isEmpty(Value container) {
    return Packed.children(container).length == 0;
  }

  /** Returns whether a walk has given a member, rather than a hidden one or none. */
  static boolean isReal(@Nullable Member member) {
    return member != null && !DueIndex.isMark(member);
  }
}
