package dev.loam.internal.storage.tree;

import static java.util.Objects.requireNonNull;

import dev.loam.Key;
import dev.loam.Value;
import dev.loam.internal.storage.layer.Lookups;
import dev.loam.internal.value.Packed;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A tree that is being changed, by one thread. No snapshot shows its changes until it {@linkplain
 * #finish finishes}. A draft that is never finished makes the next one on the same memtable copy
 * it, so a draft that is only a trial is built on a {@linkplain Tree#frozen frozen} tree.
 */
public final class Draft {
  private Tree base;

  /** Null until a commit begins, since most drafts only serve a read. */
  private @Nullable Rewriter rewriter;

  /** The last look-up. A command looks at a key and then changes it, and this saves the second. */
  private @Nullable Key trailKey;

  private @Nullable Node @Nullable [] trail;

  /** Every write looks in the system space for policies, and few change anything there. */
  private @Nullable Branch systemSpace;

  private @Nullable Area knownAreas;

  /** The memory that further index entries may take, as every replica estimates it. */
  public long entryRoomBytes = Long.MAX_VALUE;

  private @Nullable List<UniqueClaim> uniqueClaims;
  private boolean visitsMayShorten;

  /** The tree that it reads in place of the users' space, if it reads the past. */
  private @Nullable PastTree past;

  /** What {@link #systemArea} has found in the present {@link #systemSpace}. */
  private record Area(byte[] name, @Nullable Branch branch, @Nullable Area next) {}

  /** A draft's changes up to some moment. */
  public static final class Savepoint {
    private final int address;
    private final CommitStats stats;
    private final Recorder.Mark history;

    private Savepoint(int address, CommitStats stats, Recorder.Mark history) {
      this.history = history;
      this.address = address;
      this.stats = stats;
    }
  }

  public Draft(Tree base) {
    this.base = base;
  }

  Draft(Tree base, PastTree past) {
    this.base = base;
    this.past = past;
  }

  /** Returns a draft in which a visit can bring a deadline nearer, as it could in Loam 0.1.0. */
  public static Draft withShorteningVisits(Tree base) {
    Draft draft = new Draft(base);
    draft.visitsMayShorten = true;
    return draft;
  }

  /** Returns a node's deadline after a read or a write at the given time. */
  public Deadline visit(Deadline deadline, long timeMillis) {
    return rewriter().visit(deadline, timeMillis);
  }

  /** Makes look-ups go through the writer's own branches, before the first commit begins. */
  public void open() {
    rewriter();
  }

  private Rewriter rewriter() {
    if (rewriter == null) {
      rewriter = new Rewriter(base, visitsMayShorten);
      forgetLookUps();
    }
    return rewriter;
  }

  public Savepoint savepoint() {
    Rewriter writer = rewriter();
    return new Savepoint(writer.records.savepoint(), writer.stats(), writer.recorder.mark());
  }

  /** Forgets the changes since a savepoint, which must be later than the last {@link #finish}. */
  public void restore(Savepoint savepoint) {
    rewriter().records.restore(savepoint.address);
    rewriter().restore(savepoint.stats);
    rewriter().recorder.restore(savepoint.history);
    forgetLookUps();
  }

  /** Between two commits: returns the tree with all changes so far, and goes on from there. */
  public Tree finish() {
    if (rewriter != null) {
      rewriter.recorder.writer.finish();
      base = rewriter.records.finish(rewriter.stats());
      rewriter = null;
      forgetLookUps();
    }
    return base;
  }

  /** Returns a tree with all changes so far, and their history, for use until any is undone. */
  public Tree snapshot() {
    if (rewriter == null) {
      return base;
    }
    rewriter.recorder.writer.seal();
    return rewriter.records.snapshot(rewriter.stats());
  }

  private void forgetLookUps() {
    systemSpace = null;
    trailKey = null;
  }

  /** Returns the memory that the draft has taken, also for changes that it has undone. */
  public long addedBytes() {
    return rewriter == null ? 0 : rewriter.records.addedBytes();
  }

  /** Returns the tree without this draft's changes. */
  public Tree base() {
    return base;
  }

  public long revision() {
    if (rewriter != null) {
      return rewriter.revision();
    }
    return past == null ? base.revision() : past.revision();
  }

  /** Starts the next commit, and returns the revision that it will take if it counts. */
  public long begin(long timeMillis) {
    uniqueClaims = null;
    return rewriter().begin(timeMillis);
  }

  /**
   * Names the author of the current commit, ahead of its changes. Without one it has no history.
   */
  public void setAuthor(byte @Nullable [] author) {
    rewriter().recorder.author = author;
  }

  /** Applies a commit again, from a log. */
  public void replay(Commit commit) {
    begin(commit.timeMillis());
    setAuthor(commit.author());
    for (Change change : commit.changes()) {
      apply(change);
    }
    if (revision() != commit.revision()) {
      throw new IllegalStateException(
          "revision " + commit.revision() + " replays as " + revision());
    }
  }

  /** Returns a branch at the top of the system space. It remembers names that are constants. */
  @SuppressWarnings("ReferenceEquality")
  public @Nullable Branch systemArea(byte[] name) {
    if (systemSpace == null) {
      systemSpace = space(true);
      knownAreas = null;
    }
    if (systemSpace.size == 0) {
      return null;
    }
    for (Area area = knownAreas; area != null; area = area.next) {
      if (area.name == name) {
        return area.branch;
      }
    }
    Branch branch = find(systemSpace, name) instanceof Branch found ? found : null;
    knownAreas = new Area(name, branch, knownAreas);
    return branch;
  }

  Branch space(boolean isSystem) {
    if (rewriter == null) {
      return past == null || isSystem ? base.space(isSystem) : past.root();
    }
    byte[] name = isSystem ? Tree.SYSTEM_SPACE : Tree.USER_SPACE;
    int level = isSystem ? Tree.SHARED_LEVELS : 0;
    return Tree.orEmptySpace(rewriter.records.find(level, Records.ROOT, name), name);
  }

  /** Returns a branch's member, which is good until the next change. */
  public @Nullable Member find(Branch parent, byte[] name) {
    return find(Tree.SHARED_LEVELS, parent, name);
  }

  @Nullable Member find(int level, Branch parent, byte[] name) {
    if (parent.past != null) {
      return parent.past.findCounted(name);
    } else if (parent.isPacked()) {
      return parent.size == 0 ? null : PackedMembers.find(parent, name);
    }
    return rewriter == null
        ? base.find(level, parent.number, name)
        : rewriter.records.find(level, parent.number, name);
  }

  /** Prefetches records, and lets the writer's look-ups of them pass over layers that lack them. */
  void prefetch(Lookups lookups) {
    base.prefetch(lookups);
    if (rewriter != null) {
      rewriter.records.prefetched = lookups;
    }
  }

  /** The same for keys that no run holds. */
  void prefetchFromMemory(Lookups lookups) {
    base.top.memtable.prefetch(lookups);
    base.lower.prefetchFromMemory(lookups);
    if (rewriter != null) {
      rewriter.records.prefetched = lookups;
    }
  }

  /** See {@link BranchCache#touch}. */
  int touchBranch(long hash) {
    return rewriter == null ? base.top.branchCache.touch(hash) : rewriter.records.touchBranch(hash);
  }

  /** Starts a walk over a branch's members and due marks, from a name on. */
  public Member.Cursor members(Branch parent, byte[] from) {
    if (parent.past != null) {
      return parent.past.countedMembers(from);
    }
    return rewriter == null ? base.members(parent, from) : rewriter.records.members(parent, from);
  }

  /** Starts a walk over a branch's members from one name up to another. */
  public RangeWalk range(Branch parent, byte[] from, byte[] to, boolean isBackward) {
    return rewriter == null
        ? new RangeWalk(base, base.end, parent, from, to, isBackward)
        : rewriter.records.range(parent, from, to, isBackward);
  }

  /** Returns false for the past and for a store of format 1, which can only be read forwards. */
  public boolean canWalkBackward() {
    return past == null && base.lower.canWalkBackward();
  }

  /** Starts a walk over an object's due marks, earliest first. */
  public DueIndex dueIndex(Branch object) {
    return new DueIndex(members(object, DueIndex.start(object)));
  }

  /** Returns the node at a key, expired or not. It is good until the next change. */
  public @Nullable Node node(Key key) {
    return trail(key)[key.size()];
  }

  /**
   * Returns the nodes on the way to a key: the root of its space, then one for each name, and null
   * from where the way ends. They are good until the next change.
   */
  @SuppressWarnings("ReferenceEquality") // Comparing the names would cost as much as it saves.
  public @Nullable Node[] trail(Key key) {
    if (key == trailKey && trail != null) {
      return trail;
    }
    if (past != null && !Packed.isSystem(key)) {
      past.past.requireKept(key, past.revision());
    }
    @Nullable Node[] nodes = new Node[key.size() + 1];
    nodes[0] = space(Packed.isSystem(key));
    for (int i = 0;
        i < key.size() && nodes[i] instanceof Branch parent && parent.type == Value.Type.OBJECT;
        i++) {
      int level = Packed.isSystem(key) ? Tree.SHARED_LEVELS : i + 1;
      nodes[i + 1] = find(level, parent, Packed.name(key, i)) instanceof Node node ? node : null;
    }
    trailKey = key;
    trail = nodes;
    return nodes;
  }

  /**
   * Applies a change of the current commit, and returns it as the log is to hold it. The caller has
   * made sure that it fits the tree.
   */
  public Change apply(Change change) {
    Rewriter writer = rewriter();
    if (change.kind() == Change.Kind.PUBLISH) {
      writer.publish(change);
      return change;
    } else if (change.kind() == Change.Kind.JUMP) {
      writer.jump(change.index());
      return change;
    } else if (change.kind() == Change.Kind.EDIT_HISTORY) {
      writer.recorder.apply(change.historyEdit(), revision());
      return change;
    } else if (change.kind() == Change.Kind.COPY) {
      prepareCopy(writer, change);
    } else if (change.kind() == Change.Kind.RESTORE) {
      prepareRestoration(writer, change);
    }
    Change applied = rewrite(writer, change);
    Recorder.Cutting cutting = writer.recorder.takeCutting();
    if (cutting != null) {
      putInTrash(writer, change.key(), cutting);
    }
    return applied;
  }

  private Change rewrite(Rewriter writer, Change change) {
    if (change.kind() == Change.Kind.INDEX) {
      return new IndexWriter(this, writer, change).define();
    }
    return passesIndex(change.key())
        ? new IndexWriter(this, writer, change).apply()
        : rewrite(change);
  }

  /** Applies a change to the nodes, and leaves any indexes as they are. */
  Change rewrite(Change change) {
    return rewrite(trail(change.key()), change);
  }

  /** The same, given the key's trail. After a put that holds the new nodes. */
  Change rewrite(@Nullable Node[] nodes, Change change) {
    trailKey = null;
    if (Packed.isSystem(change.key())) {
      systemSpace = null;
    }
    return rewriter().rewrite(nodes, change);
  }

  /** Returns whether the node at a key, or any above it, has an index. */
  public boolean passesIndex(Key key) {
    for (Node step : trail(key)) {
      if (step instanceof Branch branch && branch.isIndexed()) {
        return true;
      }
    }
    return false;
  }

  /**
   * Returns the present commit's claims, from which its command takes those that it has checked.
   */
  public List<UniqueClaim> uniqueClaims() {
    if (uniqueClaims == null) {
      uniqueClaims = new ArrayList<>();
    }
    return uniqueClaims;
  }

  public int uniqueClaimCount() {
    return uniqueClaims == null ? 0 : uniqueClaims.size();
  }

  private void putInTrash(Rewriter writer, Key key, Recorder.Cutting cutting) {
    long end = cutting.endMillis();
    Deadline deadline = end == Node.NEVER ? null : new Deadline(Deadline.Kind.TTL, 1, end);
    writer.prepareLink(cutting.branch());
    Key place = Trash.keyOf(cutting.removal(), key);
    rewrite(writer, Change.ofArrival(Change.Kind.MOVE_IN, place, key, null, deadline));
    for (Key exempt : writer.recorder.exemptKeys(key)) {
      Key inside = Trash.keyOf(cutting.removal(), exempt);
      if (trail(inside)[inside.size()] != null) {
        rewrite(writer, Change.of(Change.Kind.DISCARD, inside));
      }
    }
  }

  private void prepareRestoration(Rewriter writer, Change restore) {
    Key key = restore.key();
    PastTree then = new Past(snapshot(), writer.commitMillis()).at(restore.index() - 1);
    Key place = Restoration.placeInTrash(then, key);
    if (place == null) {
      writer.prepareCopy(then, key, trail(key));
    } else {
      rewrite(writer, Change.ofDeparture(place, key));
    }
  }

  private void prepareCopy(Rewriter writer, Change copy) {
    Key from = requireNonNull(copy.other());
    Node source = requireNonNull(trail(from)[from.size()]);
    Change.Place place = copy.place();
    byte[] first =
        place == null
            ? Member.NO_BYTES
            : Items.name(Holes.indexAt(this, (Branch) source, place.position()));
    writer.prepareCopy(source, first, trail(copy.key()));
  }
}
