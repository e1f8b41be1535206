package dev.loam.internal.storage.tree;

import dev.loam.Key;
import dev.loam.Value;
import dev.loam.internal.value.Packed;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The whole store at one instant. It is immutable. Its two top-level members are the users' space
 * and the system space.
 */
public final class Tree {
  static final byte[] USER_SPACE = {'u'};
  static final byte[] SYSTEM_SPACE = {'s'};

  /** The arena on the other layers, or null if nothing has changed since those. */
  private final @Nullable ArenaOverlay top;

  private final Members stored;
  final Tally tally;

  private Tree(@Nullable ArenaOverlay top, Members stored, Tally tally) {
    this.top = top;
    this.stored = stored;
    this.tally = tally;
  }

  /** Returns the tree that these layers hold, with nothing on top. */
  public static Tree of(Members stored, long revision) {
    return new Tree(null, stored, new Tally(revision, revision, 0, PendingErasure.NONE));
  }

  public static Tree empty() {
    return of(Page.EMPTY, 0);
  }

  /** Returns the same tree on other layers, which must hold just what the present ones do. */
  public Tree on(Members sameContent) {
    ArenaOverlay moved = top == null ? null : new ArenaOverlay(top.upper, sameContent);
    return new Tree(moved, sameContent, tally);
  }

  /** Returns the same tree with its top layer pushed down and an empty one in its place. */
  public Tree frozen() {
    return new Tree(
        null, spaces(), new Tally(revision(), lastMessageRevision(), 0, PendingErasure.NONE));
  }

  /** Returns the tree with a draft's changes taken into its top layer. */
  Tree plus(Draft.Savepoint changes) {
    if (changes.spaces == Page.EMPTY) {
      return new Tree(top, stored, changes.tally);
    }
    ArenaOverlay grown =
        top == null
            ? new ArenaOverlay(ArenaMembers.of(changes.spaces), stored)
            : top.plus(changes.spaces);
    // Each batch adds its ancestors again, which its changes do not count.
    return new Tree(grown, stored, changes.tally.takingAtLeast(grown.upper.arena().bytes()));
  }

  /** Returns the name at a level of a key's trail: its space's at 0, and then its own. */
  static byte[] nameAt(Key key, int level) {
    return level > 0 ? Packed.name(key, level - 1) : spaceOf(key);
  }

  /** Returns the name of the top-level member in which a key lies. */
  public static byte[] spaceOf(Key key) {
    return Packed.isSystem(key) ? SYSTEM_SPACE : USER_SPACE;
  }

  public long revision() {
    return tally.revision();
  }

  /** Returns a revision after which no commit has published a message. */
  public long lastMessageRevision() {
    return tally.lastMessageRevision();
  }

  /** Returns the top layer alone. */
  public Members fresh() {
    return top == null ? Page.EMPTY : top.upper;
  }

  /** Returns roughly the memory that the changes in the top layer have taken. */
  public long freshBytes() {
    return tally.freshBytes();
  }

  /** Returns the layers that this tree keeps in the heap: the top one, and any not yet flushed. */
  public List<Memtable> memtables() {
    List<Memtable> found = new ArrayList<>(2);
    for (Members layers = spaces(); layers instanceof ArenaOverlay each; layers = each.lower) {
      found.add(each.upper.arena());
    }
    return found;
  }

  /** Returns what has expired in the top layer. */
  public PendingErasure pendingErasure() {
    return tally.pendingErasure();
  }

  /** Returns all layers as one. */
  public Members spaces() {
    return top == null ? stored : top;
  }

  /** Returns a time before which nothing expires. */
  public long dueMillis() {
    return Math.min(space(USER_SPACE).dueMillis, space(SYSTEM_SPACE).dueMillis);
  }

  /** Returns roughly the bytes of one checkpoint of everything. */
  public long weight() {
    return space(USER_SPACE).weight() + space(SYSTEM_SPACE).weight();
  }

  private Branch space(byte[] name) {
    return spaces().find(name) instanceof Branch root ? root : emptySpace(name);
  }

  static Branch emptySpace(byte[] name) {
    return new Branch(name, Value.Type.OBJECT, Page.EMPTY);
  }
}
