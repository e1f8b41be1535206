package dev.loam.internal.storage.tree;

import static java.util.Objects.requireNonNull;

import dev.loam.Value;
import dev.loam.internal.value.Packed;
import org.jspecify.annotations.Nullable;

/** Carries changes out on a draft's own copies of the branches, and keeps their totals true. */
final class Rewriter {
  /** The memory that a member takes in the top layer, beyond its name and content. */
  private static final int MEMBER_OVERHEAD_BYTES = 48;

  private final Members lower;

  /** Marks the pages and branches made since the last savepoint, which may be changed in place. */
  private Object owner = new Object();

  /** The parent of the spaces. */
  private Branch top;

  private long revision;
  private long lastMessageRevision;
  private PendingErasure pendingErasure;
  private long freshBytes;
  private long commitRevision;
  private long commitMillis;

  /** When each node on the way to a key was due before the change. */
  private long[] filedMillis = new long[8];

  private final boolean visitsMayShorten;

  Rewriter(Tree base, boolean visitsMayShorten) {
    this.visitsMayShorten = visitsMayShorten;
    lower = base.spaces();
    restore(new Draft.Savepoint(Page.EMPTY, base.tally));
  }

  Members spaces() {
    return top.members;
  }

  long revision() {
    return revision;
  }

  Draft.Savepoint savepoint() {
    owner = new Object();
    return new Draft.Savepoint(
        edits(top).changed, new Tally(revision, lastMessageRevision, freshBytes, pendingErasure));
  }

  void restore(Draft.Savepoint savepoint) {
    top = newTop(savepoint.spaces);
    revision = savepoint.tally.revision();
    lastMessageRevision = savepoint.tally.lastMessageRevision();
    freshBytes = savepoint.tally.freshBytes();
    pendingErasure = savepoint.tally.pendingErasure();
  }

  private Branch newTop(Page changed) {
    return new Branch(Member.NO_BYTES, Value.Type.OBJECT, new Edits(owner, changed, lower));
  }

  private static Edits edits(Branch own) {
    return (Edits) own.members;
  }

  long begin(long timeMillis) {
    commitMillis = timeMillis;
    commitRevision = revision + 1;
    return commitRevision;
  }

  void jump(long distance) {
    commitRevision = revision + distance;
    revision = commitRevision;
    // Listeners to topics are woken too, to be told of the gap.
    lastMessageRevision = commitRevision;
  }

  Deadline visit(Deadline deadline, long timeMillis) {
    return visitsMayShorten ? deadline.restartedAt(timeMillis) : deadline.visitedAt(timeMillis);
  }

  void publish(Change message) {
    lastMessageRevision = commitRevision;
    // A message is not in the tree, but whoever replays the log has to read past it.
    freshBytes += MEMBER_OVERHEAD_BYTES + Packed.size(message.value());
    revision = commitRevision;
  }

  /**
   * Goes down to the key and takes each node out of its parent's totals, carries the change out,
   * and on the way back counts each in again. The trail is used up. Returns how many implicit
   * ancestors were removed because they had lost their last member.
   */
  int rewrite(@Nullable Node[] trail, Change change) {
    if (edits(top).owner != owner) {
      top = newTop(edits(top).changed);
    }
    if (filedMillis.length < trail.length) {
      filedMillis = new long[2 * trail.length];
    }
    int last = trail.length - 1;
    Branch parent = top;
    for (int level = 0; level < last; level++) {
      Node seen = trail[level];
      filedMillis[level] = countOut(parent, seen);
      parent =
          seen == null
              ? newParent(parent, Tree.nameAt(change.key(), level))
              : editable(parent, (Branch) seen);
      trail[level] = parent;
    }
    filedMillis[last] = countOut(parent, trail[last]);
    trail[last] = carryOut(parent, Tree.nameAt(change.key(), last), trail[last], change);
    int emptied = ascend(trail, change);
    freshBytes += MEMBER_OVERHEAD_BYTES;
    if (change.kind().counts()) {
      revision = commitRevision;
    }
    return emptied;
  }

  private int ascend(@Nullable Node[] trail, Change change) {
    int emptied = 0;
    Node member = trail[trail.length - 1];
    for (int level = trail.length - 1; level > 0; level--) {
      Branch parent = (Branch) requireNonNull(trail[level - 1]);
      long due = countIn(parent, member);
      if (due != filedMillis[level]) {
        refile(parent, Tree.nameAt(change.key(), level), filedMillis[level], due);
      }
      stamp(parent, change);
      // The root of a space is never implicit, so such a parent has a parent.
      member =
          parent.implicit && parent.size == 0
              ? remove((Branch) requireNonNull(trail[level - 2]), parent, change)
              : parent;
      emptied += member == null ? 1 : 0;
    }
    countIn(top, member);
    return emptied;
  }

  /** Takes a member out of its parent's totals, and returns when it was due. */
  private static long countOut(Branch parent, @Nullable Node member) {
    if (member == null) {
      return Node.NEVER;
    }
    parent.size--;
    parent.weightBeneath -= member.weight();
    parent.expiringBeneath -= member.expiringCount();
    return member.dueMillis;
  }

  /** Adds a member to its parent's totals, and returns when it is due. */
  private static long countIn(Branch parent, @Nullable Node member) {
    if (member == null) {
      return Node.NEVER;
    }
    long expiring = member.expiringCount();
    parent.size++;
    parent.weightBeneath += member.weight();
    parent.expiringBeneath += expiring;
    member.dueMillis =
        expiring == 0 ? Node.NEVER : Math.min(member.dueMillis, member.deadlineMillis());
    return member.dueMillis;
  }

  private void refile(Branch parent, byte[] name, long fromMillis, long toMillis) {
    if (fromMillis != Node.NEVER) {
      add(parent, Member.tombstone(DueIndex.markName(fromMillis, name)));
    }
    if (toMillis != Node.NEVER) {
      add(parent, new Member(DueIndex.markName(toMillis, name), Member.NO_BYTES));
      parent.dueMillis = Math.min(parent.dueMillis, toMillis);
    }
  }

  /** Changes the node that the key names, and returns what then stands there. */
  private @Nullable Node carryOut(Branch parent, byte[] name, @Nullable Node seen, Change change) {
    if (change.kind() == Change.Kind.PUT) {
      return replace(parent, name, seen, change);
    }
    Node old = requireNonNull(seen);
    if (change.kind().isRemoval()) {
      return remove(parent, old, change);
    }
    long due = change.kind() == Change.Kind.REFILE ? DueIndex.latestFiling(old) : old.dueMillis;
    Node node =
        old instanceof Branch branch
            ? editable(parent, branch)
            : add(parent, old.copyMetadataTo(new Node(name, old.type, old.near, old.distant)));
    node.dueMillis = due;
    switch (change.kind()) {
      case APPEND, PREPEND -> push((Branch) node, change);
      case SHIFT, POP, REMOVE -> take((Branch) node, change.index());
      case LIFETIME, SET_DEADLINE -> node.deadline = change.deadline();
      default -> {}
    }
    stamp(node, change);
    return node;
  }

  private Node replace(Branch parent, byte[] name, @Nullable Node seen, Change change) {
    Node node = build(name, change.value());
    node.deadline = change.deadline();
    if (seen != null) {
      noteRemains(seen, change);
      node.version = seen.revision == commitRevision ? seen.version : seen.version + 1;
      node.bornRevision = seen.bornRevision;
      node.dueMillis = seen.dueMillis;
    }
    freshBytes += node.weight();
    edits(parent).put(node);
    return node;
  }

  private @Nullable Node remove(Branch parent, Node node, Change change) {
    noteRemains(node, change);
    add(parent, Member.tombstone(node.name));
    return null;
  }

  /** What was meant to expire must leave the disk even if something else removed it first. */
  private void noteRemains(Node node, Change change) {
    boolean mustBeErased =
        Packed.isSystem(change.key())
            ? node.deadline != null && node.deadline.kind() != Deadline.Kind.HOUSEKEEPING
            : node.expiringCount() > 0 || change.kind().isEnding();
    if (mustBeErased) {
      long since = Math.min(commitMillis, node.deadlineMillis());
      pendingErasure = pendingErasure.plus(new PendingErasure(node.bornRevision, since));
    }
  }

  private void push(Branch list, Change change) {
    Value[] items = Packed.children(change.value());
    long first = change.kind() == Change.Kind.APPEND ? list.tail : list.head - items.length;
    for (int i = 0; i < items.length; i++) {
      list.weightBeneath += add(list, Items.member(first + i, items[i])).weight();
    }
    list.size += items.length;
    list.head = Math.min(list.head, first);
    list.tail = Math.max(list.tail, first + items.length);
  }

  /** Takes an item, and moves the list's ends past any holes so that both hold items. */
  private void take(Branch list, long index) {
    list.weightBeneath -= requireNonNull(Items.at(list, index)).weight();
    list.size--;
    if (list.size == 0) {
      list.head = list.tail;
    } else if (index == list.head) {
      do {
        list.head++;
      } while (Items.at(list, list.head) == null);
    } else if (index == list.tail - 1) {
      do {
        list.tail--;
      } while (Items.at(list, list.tail - 1) == null);
    }
    add(list, Member.tombstone(Items.name(index)));
  }

  private void stamp(Node node, Change change) {
    if (!change.kind().counts()) {
      return;
    }
    if (node.revision != commitRevision) {
      node.version = node.revision == 0 ? 0 : node.version + 1;
      node.revision = commitRevision;
      node.modifiedMillis = commitMillis;
    }
    if (node.deadline != null && !change.kind().isEnding()) {
      node.deadline = visit(node.deadline, commitMillis);
    }
  }

  private Node build(byte[] name, Value value) {
    if (value.type().isScalar()) {
      return born(new Node(name, value.type(), Packed.bytes(value)));
    }
    Value[] children = Packed.children(value);
    Object[] members = new Object[children.length];
    Branch branch = newBranch(name, value.type());
    for (int i = 0; i < children.length; i++) {
      Member member =
          value.type() == Value.Type.LIST
              ? Items.member(Items.FIRST_INDEX + i, children[i])
              : build(Packed.name(value, i), children[i]);
      members[i] = member;
      branch.weightBeneath += member.weight();
    }
    edits(branch).changed = Page.ofSorted(members, owner);
    branch.size = children.length;
    if (value.type() == Value.Type.LIST) {
      branch.head = Items.FIRST_INDEX;
      branch.tail = Items.FIRST_INDEX + children.length;
    }
    freshBytes += (long) children.length * MEMBER_OVERHEAD_BYTES;
    return branch;
  }

  private Branch newParent(Branch grandparent, byte[] name) {
    Branch parent = add(grandparent, newBranch(name, Value.Type.OBJECT));
    parent.implicit = true;
    return parent;
  }

  private Branch newBranch(byte[] name, Value.Type type) {
    Branch branch = born(new Branch(name, type, new Edits(owner, Page.EMPTY, Members.none())));
    branch.opaque = true;
    return branch;
  }

  private <T extends Node> T born(T node) {
    node.revision = commitRevision;
    node.bornRevision = commitRevision;
    node.modifiedMillis = commitMillis;
    return node;
  }

  /** Returns this draft's own copy of a branch, which it may change in place. */
  private Branch editable(Branch parent, Branch seen) {
    Branch copy;
    if (!(seen.members instanceof Edits edits)) {
      copy = seen.with(new Edits(owner, Page.EMPTY, seen.members));
      copy.opaque = false;
    } else if (edits.owner == owner) {
      return seen;
    } else {
      copy = seen.with(new Edits(owner, edits.changed, edits.lower));
    }
    edits(parent).put(copy);
    return copy;
  }

  private <T extends Member> T add(Branch parent, T member) {
    freshBytes += MEMBER_OVERHEAD_BYTES + member.name.length + member.length();
    edits(parent).put(member);
    return member;
  }
}
