package dev.loam.internal.storage.tree;

import dev.loam.internal.storage.layer.LayerRecord;
import dev.loam.internal.storage.layer.Layers;
import dev.loam.internal.storage.layer.Lookups;
import dev.loam.internal.storage.layer.Memtable;
import dev.loam.internal.storage.layer.Names;
import dev.loam.internal.storage.layer.RecordBuilder;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A draft's access to the memtable that it has claimed. Leaves go there at once. Numbered branches
 * stay among the {@link OpenBranches}, and go there when somebody needs a whole snapshot.
 */
final class RecordWriter {
  private final Tree base;
  private final Memtable memtable;
  private final OpenBranches open;
  private final RecordBuilder record = new RecordBuilder();
  private final List<Branch> dirty = new ArrayList<>();

  private @Nullable EntryQueue entries;

  /** The keys that were last prefetched from the layers beneath the memtable. */
  @Nullable Lookups prefetched;

  /** The tree that the draft started from, and the last snapshot that holds no more than that. */
  private final Tree original;

  private int unchangedEnd;
  private final long claimedBytes;

  RecordWriter(Tree tree) {
    TopLayer top = tree.top.claim(tree.end);
    base = new Tree(top, top.memtable.end(), tree.lower, tree.stats, 0);
    memtable = top.memtable;
    open = top.openBranches();
    original = tree;
    unchangedEnd = memtable.end();
    claimedBytes = memtable.memoryBytes();
  }

  /** Returns whether the layers beneath the memtable may hold some version of a node. */
  boolean mayBeStored(Node node) {
    return node.bornRevision <= base.top.baseRevision;
  }

  private long hash(long parent, byte[] name) {
    return Names.hash(memtable.seed, parent, name);
  }

  /** Looks a key up, given its level in a trail, or {@link Tree#SHARED_LEVELS} if it has none. */
  @Nullable Member find(int level, long parent, byte[] name) {
    Branch known = open.findAgain(level, parent, name);
    if (known != null) {
      return known;
    }
    Lookups lookups = prefetched;
    int index = lookups == null ? -1 : lookups.indexOf(parent, name);
    long hash = hash(parent, name);
    known = open.find(hash, parent, name);
    if (known != null) {
      open.noteFound(level, known);
      return known;
    }
    int address = memtable.locate(memtable.end(), hash, parent, name);
    LayerRecord found;
    if (address != 0) {
      found = base.recordAt(address);
    } else if (lookups != null && index >= 0) {
      found = base.lower.find(lookups, index, new LayerRecord());
    } else {
      found = base.lower.find(0, hash, parent, name);
    }
    Member member = Records.read(found, name);
    if (member instanceof Branch branch && !branch.isPacked() && !open.isFull()) {
      open.put(hash, parent, branch);
    }
    return member;
  }

  int touchBranch(long hash) {
    return open.touch(hash);
  }

  Member.Cursor members(Branch parent, byte[] from) {
    return base.members(parent.isPacked() ? memtable.end() : writeBranches(), parent, from);
  }

  /** Returns a snapshot of all changes so far. Walks over it survive the later ones. */
  int snapshot() {
    return writeBranches();
  }

  Member.Cursor members(int snapshot, Branch parent, byte[] from) {
    return base.members(snapshot, parent, from);
  }

  RangeWalk range(Branch parent, byte[] from, byte[] to, boolean isBackward) {
    int snapshot = parent.isPacked() ? memtable.end() : writeBranches();
    return new RangeWalk(base, snapshot, parent, from, to, isBackward);
  }

  /** Stores a member as it is. If it replaces a numbered branch, that has been removed. */
  void put(long parent, Member member, long inheritedEndMillis) {
    memtable.put(
        hash(parent, member.name), Records.build(record, parent, member, inheritedEndMillis));
  }

  /** Stores an index's entry, by the time of the next snapshot. */
  void putEntry(long index, Member entry, long likelyEndMillis) {
    if (entries == null) {
      entries = new EntryQueue(memtable, record);
    }
    entries.add(index, entry, likelyEndMillis);
  }

  /** Removes an index's entry, which may still be waiting to be stored. */
  void removeEntry(long index, byte[] name, boolean isToBeErased) {
    writeEntries();
    putTombstone(index, name, isToBeErased);
  }

  private void writeEntries() {
    if (entries != null) {
      entries.write();
    }
  }

  void putTombstone(long parent, byte[] name, boolean isToBeErased) {
    memtable.put(hash(parent, name), Records.tombstone(record, parent, name, isToBeErased));
  }

  void put(RecordBuilder built) {
    memtable.put(built);
  }

  /** Looks up a record that is no member. */
  @Nullable LayerRecord findRecord(long parent, byte[] name) {
    long hash = hash(parent, name);
    int address = memtable.locate(memtable.end(), hash, parent, name);
    return address == 0
        ? base.lower.find(0, hash, parent, name)
        : memtable.read(address, new LayerRecord());
  }

  TopLayer top() {
    return base.top;
  }

  /** Returns a tree of all changes so far. It is for reading, while nothing of it is undone. */
  Tree snapshot(CommitStats stats) {
    return new Tree(base.top, writeBranches(), base.lower, stats, 0);
  }

  Layers layers() {
    return snapshot(base.stats).layers();
  }

  void put(ErasureOrder order) {
    memtable.put(order.build(record));
  }

  /** Gives a new branch its number. */
  void number(Branch parent, Branch branch, long number) {
    branch.number = number;
    link(parent, branch);
  }

  /** Makes a parent the one with which a numbered branch is kept or dropped. */
  void link(Branch parent, Branch branch) {
    parent.hasNumberedMembers = true;
    memtable.put(Orphans.backLink(record, branch.number, parent.number));
  }

  /** Cuts a numbered branch off. The caller then stores something else under its name. */
  void remove(long parent, Branch branch) {
    close(parent, branch);
    unlink(branch);
  }

  /** Lets merges drop all that lies beneath a number. */
  void unlink(Branch branch) {
    putTombstone(Orphans.BACK_LINKS, Names.ofNumber(branch.number), false);
  }

  /** Keeps a numbered branch from being found or written under its present key. */
  void close(long parent, Branch branch) {
    Branch known = open.find(hash(parent, branch.name), parent, branch.name);
    if (known != null) {
      known.isStale = true;
    }
  }

  /**
   * Returns a numbered branch that the caller may change in place. It is a copy if a savepoint has
   * been made since, so a command never sees a change in a node that it found before its first
   * edit.
   */
  Branch edit(long parent, Branch seen, long inheritedEndMillis) {
    Branch own = seen;
    if (seen.savepoint != open.savepoint) {
      own = seen.copy();
      own.savepoint = open.savepoint;
      open.put(hash(parent, own.name), parent, own);
    }
    own.inheritedEndMillis = inheritedEndMillis;
    if (!own.isDirty) {
      own.isDirty = true;
      dirty.add(own);
    }
    return own;
  }

  /** Between two changes, forgets the open branches if there are too many. */
  void trim() {
    if (open.isFull()) {
      writeBranches();
      open.clear();
    }
  }

  /** Writes the branches that have changed, and returns the snapshot that holds everything. */
  private int writeBranches() {
    writeEntries();
    for (int i = 0; i < dirty.size(); i++) {
      if (i % Prefetch.KEYS == 0 && dirty.size() - i >= Prefetch.FEWEST_KEYS) {
        prefetchVersions(dirty.subList(i, Math.min(dirty.size(), i + Prefetch.KEYS)));
      }
      Branch branch = dirty.get(i);
      branch.isDirty = false;
      if (!branch.isStale) {
        memtable.put(
            branch.hash, Records.build(record, branch.parent, branch, branch.inheritedEndMillis));
      }
    }
    dirty.clear();
    return memtable.end();
  }

  private void prefetchVersions(List<Branch> branches) {
    Lookups lookups = new Lookups(branches.size());
    for (int i = 0; i < branches.size(); i++) {
      lookups.add(branches.get(i).hash, branches.get(i).parent, branches.get(i).name);
    }
    memtable.prefetch(lookups);
  }

  int savepoint() {
    open.savepoint++;
    return writeBranches();
  }

  void restore(int savepoint) {
    if (entries != null) {
      entries.clear();
    }
    if (savepoint != memtable.end() || !dirty.isEmpty()) {
      memtable.undoSince(savepoint);
      unchangedEnd = savepoint == unchangedEnd ? memtable.end() : unchangedEnd;
      dirty.clear();
      open.clear();
      base.top.forgetDeletedRanges();
    }
  }

  /** Gives up the claim, and returns the tree with all that was written. */
  Tree finish(CommitStats stats) {
    if (writeBranches() == unchangedEnd) {
      base.top.releaseUnchanged(addedBytes());
      return original.with(stats);
    }
    long bytes = memtable.memoryBytes();
    return new Tree(base.top, base.top.release(), base.lower, stats, bytes);
  }

  /** Returns the memory that the draft has taken, also for changes that it has undone. */
  long addedBytes() {
    return memtable.memoryBytes() - claimedBytes;
  }
}
