package dev.loam.internal.storage.tree;

import dev.loam.Key;
import dev.loam.Value;
import dev.loam.internal.value.Packed;
import org.jspecify.annotations.Nullable;

/**
 * A tree that is being changed, by one thread. Its changes are private objects, which can be undone
 * or dropped, until it {@linkplain #finish finishes}.
 */
public final class Draft {
  private Tree base;

  /** Null until a commit begins, since most drafts only serve a read. */
  private @Nullable Rewriter rewriter;

  /** The last look-up. A command looks at a key and then changes it, and this saves the second. */
  private @Nullable Key trailKey;

  private @Nullable Node @Nullable [] trail;

  /** Every write looks there for policies, and few change anything there. */
  private @Nullable Branch systemSpace;

  private boolean knowsSystemSpace;

  private boolean visitsMayShorten;

  /** A draft's changes up to some moment. */
  public static final class Savepoint {
    final Page spaces;
    final Tally tally;

    Savepoint(Page spaces, Tally tally) {
      this.spaces = spaces;
      this.tally = tally;
    }
  }

  public Draft(Tree base) {
    this.base = base;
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

  private Rewriter rewriter() {
    if (rewriter == null) {
      rewriter = new Rewriter(base, visitsMayShorten);
    }
    return rewriter;
  }

  public Savepoint savepoint() {
    return rewriter().savepoint();
  }

  /** Forgets the changes since a savepoint, which must be later than the last {@link #finish}. */
  public void restore(Savepoint savepoint) {
    rewriter().restore(savepoint);
    forgetLookUps();
  }

  /** Between two commits: returns the tree with all changes so far, and goes on from there. */
  public Tree finish() {
    base = base.plus(savepoint());
    rewriter = null;
    forgetLookUps();
    return base;
  }

  private void forgetLookUps() {
    knowsSystemSpace = false;
    trailKey = null;
  }

  private Members spaces() {
    return rewriter == null ? base.spaces() : rewriter.spaces();
  }

  /** Returns the tree without this draft's changes. */
  public Tree base() {
    return base;
  }

  public long revision() {
    return rewriter == null ? base.revision() : rewriter.revision();
  }

  /** Starts the next commit, and returns the revision that it will take if it counts. */
  public long begin(long timeMillis) {
    return rewriter().begin(timeMillis);
  }

  /** Applies a commit again, from a log. */
  public void replay(Commit commit) {
    begin(commit.timeMillis());
    for (Change change : commit.changes()) {
      apply(change);
    }
    if (revision() != commit.revision()) {
      throw new IllegalStateException(
          "revision " + commit.revision() + " replays as " + revision());
    }
  }

  /** Returns the root of the system space, or null if nothing was ever stored there. */
  public @Nullable Branch systemSpace() {
    if (!knowsSystemSpace) {
      systemSpace = (Branch) spaces().find(Tree.SYSTEM_SPACE);
      knowsSystemSpace = true;
    }
    return systemSpace;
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
    @Nullable Node[] nodes = new Node[key.size() + 1];
    byte[] space = Tree.spaceOf(key);
    Member member = spaces().find(space);
    nodes[0] = member instanceof Branch root ? root : Tree.emptySpace(space);
    for (int i = 0;
        i < key.size() && nodes[i] instanceof Branch parent && parent.type == Value.Type.OBJECT;
        i++) {
      nodes[i + 1] = parent.members.find(Packed.name(key, i)) instanceof Node node ? node : null;
    }
    trailKey = key;
    trail = nodes;
    return nodes;
  }

  /**
   * Applies a change of the current commit, and returns how many ancestors it emptied and so
   * removed. The caller has made sure that it fits the tree.
   */
  public int apply(Change change) {
    if (change.kind() == Change.Kind.PUBLISH) {
      rewriter().publish(change);
      return 0;
    } else if (change.kind() == Change.Kind.JUMP) {
      rewriter().jump(change.index());
      return 0;
    }
    @Nullable Node[] nodes = trail(change.key());
    trailKey = null;
    knowsSystemSpace &= !Packed.isSystem(change.key());
    return rewriter().rewrite(nodes, change);
  }
}
