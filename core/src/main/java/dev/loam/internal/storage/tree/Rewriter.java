package dev.loam.internal.storage.tree;

import static java.util.Objects.requireNonNull;

import dev.loam.Key;
import dev.loam.Value;
import dev.loam.internal.value.Packed;
import dev.loam.internal.value.codec.Encoder;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Carries changes out on a draft's records, and keeps the branches' totals true. */
final class Rewriter {
  /** What a message takes in the log, beyond its content. */
  private static final int MESSAGE_OVERHEAD_BYTES = 48;

  final RecordWriter records;
  final Recorder recorder;
  private final Removals removals;
  private final ItemWriter items;

  /** Where the {@link IndexWriter} puts each entry together. It is made for the first. */
  private @Nullable Encoder entryScratch;

  /** The node that the next arrival links: one that was moved out, or a copy. */
  private @Nullable Node arriving;

  /** The parent of the spaces. Its totals mean nothing. */
  private final Branch top = new Branch(Member.NO_BYTES, Value.Type.OBJECT);

  /** What the next {@link Change.Kind#INDEX} gives its branch. Without, it only numbers that. */
  @Nullable List<Index> nextIndexes;

  private long revision;
  private long lastMessageRevision;
  private long nextNumber;
  private long unstoredBytes;

  private long commitRevision;
  private long commitMillis;

  /** When each node on the way to a key was due before the change. */
  private long[] filedMillis = new long[8];

  private final boolean visitsMayShorten;

  Rewriter(Tree base, boolean visitsMayShorten) {
    this.visitsMayShorten = visitsMayShorten;
    records = new RecordWriter(base);
    removals = new Removals(records);
    recorder = new Recorder(records);
    items = new ItemWriter(records, recorder);
    top.number = Records.ROOT;
    restore(base.stats);
  }

  Encoder entryScratch() {
    if (entryScratch == null) {
      entryScratch = new Encoder();
    }
    return entryScratch;
  }

  long revision() {
    return revision;
  }

  long commitMillis() {
    return commitMillis;
  }

  CommitStats stats() {
    return new CommitStats(
        revision,
        lastMessageRevision,
        nextNumber,
        unstoredBytes,
        removals.erasureSinceMillis,
        recorder.writer.dueMillis);
  }

  void restore(CommitStats stats) {
    revision = stats.revision();
    lastMessageRevision = stats.lastMessageRevision();
    nextNumber = stats.nextNumber();
    unstoredBytes = stats.unstoredBytes();
    removals.erasureSinceMillis = stats.erasureSinceMillis();
    recorder.writer.dueMillis = stats.historyDueMillis();
  }

  long begin(long timeMillis) {
    commitMillis = timeMillis;
    commitRevision = revision + 1;
    recorder.begin(commitRevision, timeMillis);
    return commitRevision;
  }

  void jump(long distance) {
    commitRevision = revision + distance;
    revision = commitRevision;
    recorder.jump(commitRevision);
    // Listeners to topics are woken too, to be told of the gap.
    lastMessageRevision = commitRevision;
  }

  Deadline visit(Deadline deadline, long timeMillis) {
    return visitsMayShorten ? deadline.restartedAt(timeMillis) : deadline.visitedAt(timeMillis);
  }

  void publish(Change message) {
    recorder.message(message);
    lastMessageRevision = commitRevision;
    // A message is not in the tree, but whoever replays the log has to read past it.
    unstoredBytes += MESSAGE_OVERHEAD_BYTES + Packed.size(message.value());
    revision = commitRevision;
  }

  /** Writes all that lies beneath a copy. It walks, and so comes ahead of the change's descent. */
  void prepareCopy(Node source, byte[] from, @Nullable Node[] targetTrail) {
    arriving = new SubtreeCopy(this).of(source, from, inheritedEndOf(targetTrail));
  }

  /** The same for the copy of a node as it once was. */
  void prepareCopy(PastTree past, Key key, @Nullable Node[] targetTrail) {
    Node source = requireNonNull(past.node(key));
    arriving = new Restoration(this, past).copy(source, inheritedEndOf(targetTrail));
  }

  /** Has the next arrival link a branch that was cut off. */
  void prepareLink(Branch branch) {
    arriving = branch;
  }

  private static long inheritedEndOf(@Nullable Node[] targetTrail) {
    long inheritedEnd = Node.NEVER;
    for (int level = 0; level < targetTrail.length - 1; level++) {
      Node ancestor = targetTrail[level];
      inheritedEnd = ancestor == null ? inheritedEnd : Records.endBeneath(ancestor, inheritedEnd);
    }
    return inheritedEnd;
  }

  long takeNumber() {
    return nextNumber++;
  }

  /**
   * Goes down to the key and takes each node out of its parent's totals, carries the change out,
   * and on the way back counts each in again. The trail is used up, but after a put it holds the
   * new nodes. Returns the change with its outcome.
   */
  Change rewrite(@Nullable Node[] trail, Change change) {
    if (filedMillis.length < trail.length) {
      filedMillis = new long[2 * trail.length];
    }
    recorder.prepare(change);
    int last = trail.length - 1;
    Node old = trail[last];
    // A walk writes the open branches out, so it must not come between their descent and ascent.
    long dueMillis = old == null ? Node.NEVER : dueAfter(old, change);
    Branch parent = top;
    long inheritedEnd = Records.endOfSpace(Packed.isSystem(change.key()));
    for (int level = 0; level < last; level++) {
      Node seen = trail[level];
      filedMillis[level] = countOut(parent, seen);
      Branch branch = seen == null ? newParent(Tree.nameAt(change.key(), level)) : (Branch) seen;
      if (branch.type != Value.Type.OBJECT) {
        throw new IllegalStateException("a change leads through a list: " + change.key());
      }
      parent = editable(parent, branch, inheritedEnd);
      inheritedEnd = Records.endBeneath(parent, inheritedEnd);
      trail[level] = parent;
    }
    filedMillis[last] = countOut(parent, old);
    recorder.change(trail, change);
    if (change.kind().replaces()) {
      trail[last] = replace(trail, parent, change, inheritedEnd);
    } else if (change.kind() == Change.Kind.MOVE_OUT) {
      arriving = old;
      removals.moveOut(trail);
    } else if (change.kind().isRemoval()) {
      removals.remove(trail, last, change, commitMillis);
    } else {
      trail[last] = update(parent, requireNonNull(old), change, dueMillis, inheritedEnd);
    }
    int emptied = ascend(trail, change.kind().isRemoval() ? null : trail[last], change);
    if (change.kind().counts()) {
      revision = commitRevision;
    }
    records.trim();
    return change.withOutcome(emptied);
  }

  /** Returns when a node is filed after a change that leaves it in place, at the latest. */
  private long dueAfter(Node node, Change change) {
    if (change.kind() != Change.Kind.REFILE) {
      return node.dueMillis;
    } else if (node instanceof Branch object && object.expiringBeneath > 0) {
      DueIndex marks = new DueIndex(records.members(object, DueIndex.start(object)));
      return Math.min(node.deadlineMillis(), marks.advance());
    }
    return node.deadlineMillis();
  }

  /** Returns how many implicit ancestors were removed because they had lost their last member. */
  private int ascend(@Nullable Node[] trail, @Nullable Node changed, Change change) {
    int emptied = 0;
    Node member = changed;
    int height =
        change.kind() == Change.Kind.PUT ? Packed.depth(change.value()) : heightOf(changed, change);
    for (int level = trail.length - 1; level > 0; level--) {
      Branch parent = (Branch) requireNonNull(trail[level - 1]);
      long due = countIn(parent, member);
      if (due != filedMillis[level]) {
        refile(parent, Tree.nameAt(change.key(), level), filedMillis[level], due);
      }
      stamp(parent, change);
      parent.height = Math.max(parent.height, ++height);
      member = parent;
      if (parent.implicit && parent.size == 0 && !awaitsArrival(change, level - 1)) {
        recorder.emptied(trail, level - 1, change);
        removals.remove(trail, level - 1, change, commitMillis);
        member = null;
        emptied++;
      } else {
        settleDue(parent);
      }
    }
    return emptied;
  }

  private static int heightOf(@Nullable Node changed, Change change) {
    boolean mayHaveGrown = change.kind().isArrival() || change.kind().changesItems();
    return changed != null && mayHaveGrown ? Heights.of(changed) : 0;
  }

  private static boolean awaitsArrival(Change change, int level) {
    return change.kind() == Change.Kind.MOVE_OUT
        && requireNonNull(change.other()).startsWith(change.key().prefix(level));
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
    parent.size++;
    parent.weightBeneath += member.weight();
    parent.expiringBeneath += member.expiringCount();
    return member.dueMillis;
  }

  private static void settleDue(Node node) {
    node.dueMillis =
        node.expiringCount() == 0 ? Node.NEVER : Math.min(node.dueMillis, node.deadlineMillis());
  }

  private void refile(Branch parent, byte[] name, long fromMillis, long toMillis) {
    if (fromMillis != Node.NEVER) {
      removals.removeMark(parent, DueIndex.markName(fromMillis, name));
    }
    if (toMillis != Node.NEVER) {
      records.put(parent.number, new Member(DueIndex.markName(toMillis, name)), Node.NEVER);
      parent.dueMillis = Math.min(parent.dueMillis, toMillis);
    }
  }

  private Node replace(@Nullable Node[] trail, Branch parent, Change change, long inheritedEnd) {
    int level = trail.length - 1;
    Node seen = trail[level];
    if (seen != null) {
      removals.overwrite(trail, change, commitMillis);
    }
    byte[] name = Tree.nameAt(change.key(), level);
    Node node =
        change.kind() == Change.Kind.PUT
            ? build(parent, name, change.value(), change.deadline(), inheritedEnd)
            : arrive(trail, parent, name, change);
    node.changedAt(recorder.changeStep, false);
    if (!(node instanceof Branch branch && branch.implicit)) {
      node.pastEndMillis = 0;
    }
    if (seen != null) {
      recorder.replaced(node, seen);
      node.version = seen.revision == commitRevision ? seen.version : seen.version + 1;
      node.bornRevision = Math.min(node.bornRevision, seen.bornRevision);
      node.dueMillis = Math.min(node.dueMillis, seen.dueMillis);
    }
    settleDue(node);
    records.put(parent.number, node, inheritedEnd);
    return node;
  }

  private Node arrive(@Nullable Node[] trail, Branch parent, byte[] name, Change change) {
    Node node = requireNonNull(arriving).copyAs(name);
    arriving = null;
    node.version = 0;
    node.revision = commitRevision;
    node.modifiedMillis = commitMillis;
    node.deadline = change.deadline();
    if (node instanceof Branch branch) {
      branch.arrivedRevision = change.kind() == Change.Kind.COPY ? 0 : commitRevision;
      if (!branch.isPacked()) {
        records.link(parent, branch);
      }
    }
    // Older layers may hold its members, and so now something of each of its new ancestors.
    for (int level = 0; level < trail.length - 1; level++) {
      Node ancestor = requireNonNull(trail[level]);
      ancestor.bornRevision = Math.min(ancestor.bornRevision, node.bornRevision);
    }
    return node;
  }

  /** Changes a node's deadline, its filing or its items, and returns what it then is. */
  private Node update(Branch parent, Node old, Change change, long dueMillis, long inheritedEnd) {
    Change.Kind kind = change.kind();

    boolean isOpened =
        old instanceof Branch branch
            && (kind.changesItems() || kind == Change.Kind.INDEX || !branch.isPacked());
    Node node = isOpened ? editable(parent, (Branch) old, inheritedEnd) : old.copy();
    node.dueMillis = dueMillis;
    switch (kind) {
      case APPEND, PREPEND ->
          items.push((Branch) node, change, Records.endBeneath(node, inheritedEnd));
      case SHIFT, POP, REMOVE, DELETE_ITEM -> items.take((Branch) node, change.index());
      case SET_ITEM ->
          items.replace(
              (Branch) node,
              change.index(),
              change.value(),
              Records.endBeneath(node, inheritedEnd));
      case LIFETIME, SET_DEADLINE -> node.deadline = change.deadline();
      case INDEX -> {
        if (nextIndexes != null) {
          ((Branch) node).setIndexes(nextIndexes);
          nextIndexes = null;
        }
      }
      default -> {}
    }
    stamp(node, change);
    if (kind.counts()) {
      node.changedAt(recorder.changeStep, recorder.isRecording());
    }
    settleDue(node);
    if (!isOpened) {
      records.put(parent.number, node, inheritedEnd);
    }
    return node;
  }

  private void add(Branch parent, Member member, long inheritedEnd) {
    records.put(parent.number, member, inheritedEnd);
    parent.size++;
    parent.weightBeneath += member.weight();
  }

  private void stamp(Node node, Change change) {
    if (!change.kind().counts()) {
      return;
    }
    if (node.revision != commitRevision) {
      node.ownRevision = node.ownRevision();
      node.version = node.revision == 0 ? 0 : node.version + 1;
      node.revision = commitRevision;
      node.modifiedMillis = commitMillis;
    }
    if (node.deadline != null && !change.kind().isEnding()) {
      node.deadline = visit(node.deadline, commitMillis);
    }
  }

  /** Returns a value as a new node, after storing all that lies beneath it. */
  private Node build(
      Branch parent, byte[] name, Value value, @Nullable Deadline deadline, long inheritedEnd) {
    if (value.type().isScalar()) {
      Node scalar = born(new Node(name, value.type()));
      scalar.holding(Packed.bytes(value), 0, Packed.bytes(value).length);
      scalar.deadline = deadline;
      return scalar;
    }
    Branch branch = born(new Branch(name, value.type()));
    branch.deadline = deadline;
    if (PackedMembers.pack(branch, value)) {
      return branch;
    }
    Value[] children = Packed.children(value);
    records.number(parent, branch, nextNumber++);
    branch.height = Packed.depth(value);
    long end = Records.endBeneath(branch, inheritedEnd);
    for (int i = 0; i < children.length; i++) {
      Member member =
          value.type() == Value.Type.LIST
              ? Items.member(Items.FIRST_INDEX + i, children[i])
              : build(branch, Packed.name(value, i), children[i], null, end);
      add(branch, member, end);
    }
    if (value.type() == Value.Type.LIST) {
      branch.head = Items.FIRST_INDEX;
      branch.tail = Items.FIRST_INDEX + children.length;
    }
    return branch;
  }

  private Branch newParent(byte[] name) {
    Branch parent = born(new Branch(name, Value.Type.OBJECT));
    parent.implicit = true;
    parent.ownStep = recorder.changeStep;
    return parent;
  }

  <T extends Node> T born(T node) {
    node.revision = commitRevision;
    node.bornRevision = commitRevision;
    node.changedAt(0, false);
    node.pastEndMillis = 0;
    node.modifiedMillis = commitMillis;
    return node;
  }

  /** Returns a branch that may be changed in place, with each member in a record of its own. */
  private Branch editable(Branch parent, Branch seen, long inheritedEnd) {
    Branch own = records.edit(parent.number, seen, inheritedEnd);
    if (own.isPacked()) {
      unpack(parent, own, seen, Records.endBeneath(own, inheritedEnd));
    }
    return own;
  }

  private void unpack(Branch parent, Branch own, Branch packed, long inheritedEnd) {
    own.height = Heights.of(packed);
    records.number(parent, own, nextNumber++);
    own.holding(Member.NO_BYTES, 0, 0);
    if (own.size == 0) {
      own.packedRevision = 0;
      return;
    }
    Member.Cursor members = new PackedMembers(packed, Member.NO_BYTES);
    for (Member member = members.next(); member != null; member = members.next()) {
      records.put(own.number, member, inheritedEnd);
    }
  }
}
