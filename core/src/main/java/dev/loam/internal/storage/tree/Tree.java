package dev.loam.internal.storage.tree;

import dev.loam.Key;
import dev.loam.Value;
import dev.loam.internal.storage.layer.Layer;
import dev.loam.internal.storage.layer.LayerRecord;
import dev.loam.internal.storage.layer.Layers;
import dev.loam.internal.storage.layer.Lookups;
import dev.loam.internal.storage.layer.Memtable;
import dev.loam.internal.storage.layer.Names;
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

  /** So many levels of a trail remember a branch, since near the root most keys have the same. */
  static final int SHARED_LEVELS = 4;

  private static final Layers NO_LAYERS = new Layers(0, List.of());

  final TopLayer top;

  /** Where the memtable ended at this instant. */
  final int end;

  final Layers lower;
  final CommitStats stats;
  private final long memtableBytes;

  /** The first branch that was found at each level. Threads race on them freely. */
  private final @Nullable Found[] firstFound = new Found[SHARED_LEVELS];

  /** The final fields publish the branch safely to threads that read it without a lock. */
  private record Found(long parent, Branch branch) {}

  Tree(TopLayer top, int end, Layers lower, CommitStats stats, long memtableBytes) {
    this.top = top;
    this.end = end;
    this.lower = lower;
    this.stats = stats;
    this.memtableBytes = memtableBytes;
  }

  /**
   * Returns the tree that these layers hold, with nothing on top.
   *
   * @param nextNumber is higher than the number of any branch that they have ever held
   */
  public static Tree of(Layers stored, long revision, long nextNumber) {
    return of(stored, new CommitStats(revision, revision, nextNumber, 0, Node.NEVER, Node.NEVER));
  }

  private static Tree of(Layers stored, CommitStats stats) {
    TopLayer top = new TopLayer(new Memtable(stored.seed), stats.revision());
    return new Tree(top, Memtable.START, stored, stats, 0);
  }

  public static Tree empty() {
    return of(NO_LAYERS, 0, 1);
  }

  /** Returns the same tree on other layers, which must hold just what the present ones do. */
  public Tree on(Layers sameContent) {
    return new Tree(top, end, sameContent, stats, memtableBytes);
  }

  Tree with(CommitStats newer) {
    return new Tree(top, end, lower, newer, memtableBytes);
  }

  /** Returns the same tree with its memtable pushed down and an empty one in its place. */
  public Tree frozen() {
    return of(
        layers(),
        new CommitStats(
            revision(), lastMessageRevision(), nextNumber(), 0, Node.NEVER, Node.NEVER));
  }

  /** Returns all layers, the memtable included. */
  public Layers layers() {
    return hasFreshRecords() ? lower.beneath(new Memtable.Snapshot(top.memtable, end)) : lower;
  }

  public boolean hasFreshRecords() {
    return end != Memtable.START;
  }

  /** Returns the name at a level of a key's trail: its space's at 0, and then its own. */
  static byte[] nameAt(Key key, int level) {
    return level > 0 ? Packed.name(key, level - 1) : spaceOf(key);
  }

  private static byte[] spaceOf(Key key) {
    return Packed.isSystem(key) ? SYSTEM_SPACE : USER_SPACE;
  }

  public long revision() {
    return stats.revision();
  }

  /** Returns a revision after which no commit has published a message. */
  public long lastMessageRevision() {
    return stats.lastMessageRevision();
  }

  /** Returns the number that the next branch will get. */
  public long nextNumber() {
    return stats.nextNumber();
  }

  /** Returns roughly the memory that the memtable's commits take, here or in a replay. */
  public long freshBytes() {
    return memtableBytes + stats.unstoredBytes();
  }

  /** Returns the layers that this tree keeps in the heap: the top one, and any not yet flushed. */
  public List<Memtable> memtables() {
    List<Memtable> found = new ArrayList<>(2);
    found.add(top.memtable);
    for (Layer layer : lower.list()) {
      if (layer instanceof Memtable.Snapshot snapshot) {
        found.add(snapshot.memtable());
      }
    }
    return found;
  }

  /**
   * Returns when the oldest data ended that the memtable's commits have removed and that must be
   * erased, or {@link Node#NEVER}.
   */
  public long erasureSinceMillis() {
    return stats.erasureSinceMillis();
  }

  /**
   * Returns when something that the memtable's commits have put in the history expires, if ever.
   */
  public long historyDueMillis() {
    return stats.historyDueMillis();
  }

  /** Returns a time before which nothing expires. */
  public long dueMillis() {
    return Math.min(space(false).dueMillis, space(true).dueMillis);
  }

  /** Returns the time of the last commit that changed a node. */
  public long modifiedMillis() {
    return Math.max(space(false).modifiedMillis, space(true).modifiedMillis);
  }

  /** Returns the {@linkplain Member#weight weight} of everything. */
  public long weight() {
    return space(false).weight() + space(true).weight();
  }

  /** Returns the root of one of the two spaces. */
  public Branch space(boolean isSystem) {
    byte[] name = isSystem ? SYSTEM_SPACE : USER_SPACE;
    return orEmptySpace(find(isSystem ? SHARED_LEVELS : 0, Records.ROOT, name), name);
  }

  static Branch orEmptySpace(@Nullable Member stored, byte[] name) {
    return stored instanceof Branch root ? root : new Branch(name, Value.Type.OBJECT);
  }

  public @Nullable Member find(Branch parent, byte[] name) {
    return parent.isPacked() ? PackedMembers.find(parent, name) : find(parent.number, name);
  }

  /** Looks a key up, given its level in a trail, or {@link #SHARED_LEVELS} if it has none. */
  @Nullable Member find(int level, long parent, byte[] name) {
    Found first = level < SHARED_LEVELS ? firstFound[level] : null;
    if (first != null && first.parent == parent && Names.equal(first.branch.name, name)) {
      return first.branch;
    }
    Member member = find(parent, name);
    // Only once, so that threads which read different keys do not fight over this memory.
    if (first == null && level < SHARED_LEVELS && member instanceof Branch branch) {
      firstFound[level] = new Found(parent, branch);
    }
    return member;
  }

  private @Nullable Member find(long parent, byte[] name) {
    long hash = Names.hash(lower.seed, parent, name);
    int address = locate(hash, parent, name);
    Branch known = top.branchCache.find(hash, address, parent, name);
    if (known != null) {
      return known;
    }
    Member member =
        Records.read(address == 0 ? lower.find(0, hash, parent, name) : recordAt(address), name);
    if (member instanceof Branch branch && !branch.isPacked()) {
      top.branchCache.add(hash, address, parent, branch);
    }
    return member;
  }

  /** Returns the address of a key's entry in the memtable, or 0. */
  int locate(long hash, long parent, byte[] name) {
    return hasFreshRecords() ? top.memtable.locate(end, hash, parent, name) : 0;
  }

  LayerRecord recordAt(int address) {
    return top.memtable.read(address, new LayerRecord());
  }

  /** Fetches from memory what some look-ups will need, in every layer. */
  void prefetch(Lookups lookups) {
    if (top.memtable.end() != Memtable.START) {
      top.memtable.prefetch(lookups);
    }
    lower.prefetch(lookups);
  }

  /** Starts a walk over a branch's members and due marks, from a name on. */
  public Member.Cursor members(Branch parent, byte[] from) {
    return members(end, parent, from);
  }

  Member.Cursor members(int snapshot, Branch parent, byte[] from) {
    return parent.isPacked()
        ? new PackedMembers(parent, from)
        : new MemberWalk(this, snapshot, parent.number, from);
  }
}
