package dev.loam.internal.storage.tree;

import static java.util.Objects.requireNonNull;

import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.storage.history.EntryHead;
import dev.loam.internal.storage.history.EntryStream;
import dev.loam.internal.storage.history.HistoryEntry;
import dev.loam.internal.storage.history.Moment;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The entries of one commit that concern one key. They hold what was replaced, so the changes are
 * made again from the tree as it was after each.
 */
public final class KeptCommit {
  /** A larger value is left out of its change, as that of a large move is. */
  private static final long MOST_WEIGHT = 8 << 20;

  /** The same for the value of an ancestor, of which only a part is wanted. */
  private static final long MOST_ANCESTOR_WEIGHT = 16 << 10;

  /** Stands for a change that cannot be shown, because what it wrote has expired. */
  private static final Change LOST = Change.of(Change.Kind.REDACTED, Key.root());

  public final long revision;
  public final long timeMillis;
  public final byte[] author;

  /** See {@link EntryHead#undoneTo}. */
  public final long undoneTo;

  public final int undoneDepth;

  private final Past past;
  private final List<HistoryEntry> entries = new ArrayList<>();
  private boolean changesOtherKeys;

  private KeptCommit(Past past, HistoryEntry first) {
    this.past = past;
    this.revision = first.revision;
    this.timeMillis = first.timeMillis;
    this.author = first.author;
    this.undoneTo = first.undoneTo;
    this.undoneDepth = first.undoneDepth;
  }

  /** Returns the commit with a revision, or null if nothing of it that is kept concerns the key. */
  static @Nullable KeptCommit read(Past past, long revision, Key key) {
    return new Reader(past, key, false, revision - 1).next(revision);
  }

  /** A walk forward through the commits that concern a key or, for messages, a topic. */
  public static final class Reader {
    private final Past past;
    private final Key key;
    private final boolean wantsMessages;
    private final EntryStream.Cursor cursor;
    private @Nullable HistoryEntry entry;

    public Reader(Past past, Key key, boolean wantsMessages, long afterRevision) {
      this.past = past;
      this.key = key;
      this.wantsMessages = wantsMessages;
      this.cursor = past.entries.from(new Moment(afterRevision + 1, 0));
      this.entry = cursor.next();
    }

    /** Returns the next commit up to a revision, or null if there is none. */
    public @Nullable KeptCommit next(long through) {
      KeptCommit commit = null;
      long otherRevision = 0;
      for (; entry != null && entry.revision <= through; entry = cursor.next()) {
        if (commit != null && entry.revision != commit.revision) {
          break;
        }
        boolean counts = isMessage(entry) == wantsMessages && past.keeps(entry);
        if (counts && entry.concerns(key)) {
          commit = commit == null ? new KeptCommit(past, entry) : commit;
          commit.entries.add(entry);
        } else if (counts && isUsers(entry)) {
          otherRevision = entry.revision;
        }
      }
      if (commit != null) {
        commit.changesOtherKeys = otherRevision == commit.revision;
      }
      return commit;
    }
  }

  private static Change.Kind kindOf(HistoryEntry entry) {
    return Change.Kind.withCode(entry.kind);
  }

  private static boolean isMessage(HistoryEntry entry) {
    return kindOf(entry) == Change.Kind.PUBLISH;
  }

  private static boolean isUsers(HistoryEntry entry) {
    return !entry.has(EntryHead.SILENT) && !kindOf(entry).isEnding();
  }

  /** Returns whether somebody has changed more with it than what lies at or beneath the key. */
  public boolean reachesBeyond(Key key) {
    for (HistoryEntry entry : entries) {
      // The shell deletes an object that a removal has emptied, which belongs to that removal.
      boolean isTidying =
          kindOf(entry) == Change.Kind.DELETE
              && ReplacedMember.read(entry, Member.NO_BYTES) instanceof Branch old
              && old.size == 0;
      if (entry.depth < key.size() && isUsers(entry) && !isTidying) {
        return true;
      }
    }
    return changesOtherKeys;
  }

  /** Returns whether it has stamped the key's node, by a change at or beneath it. */
  boolean changesBeneath(Key key) {
    for (HistoryEntry entry : entries) {
      if (entry.depth >= key.size() && !entry.has(EntryHead.SILENT)) {
        return true;
      }
    }
    return false;
  }

  /**
   * Returns the revision that the key's object had before this commit, or -1 if it does not tell.
   *
   * @param known the answer if the commit has left the object alone
   */
  long revisionBefore(Key key, long known) {
    for (HistoryEntry entry : entries) {
      if (entry.depth > key.size() && key.size() > 0 && !entry.has(EntryHead.SILENT)) {
        return entry.revisionBefore(key.size());
      } else if (!entry.has(EntryHead.SAME_CONTENT) || entry.depth == key.size()) {
        return -1;
      }
    }
    return known;
  }

  /**
   * Returns the commit for a watcher of the key. A change that has expired is marked as redacted.
   */
  public Commit forWatcher(Key key) {
    List<Change> changes = new ArrayList<>();
    for (int i = 0; i < entries.size(); i++) {
      if (!entries.get(i).has(EntryHead.SILENT)) {
        changes.add(change(i, key));
      }
    }
    return new Commit(revision, timeMillis, author, changes);
  }

  /**
   * Returns the commit as a key's history lists it: without what has expired, and without changes
   * above the key that have made no difference to it.
   */
  public Commit forListing(Key key) {
    List<Change> changes = new ArrayList<>();
    for (int i = 0; i < entries.size(); i++) {
      HistoryEntry entry = entries.get(i);
      boolean isExpired =
          kindOf(entry).isRemoval()
              && isUsers(entry)
              && (entry.hasEnded(past.nowMillis()) || past.visibleDepth(entry) < entry.depth);
      Change change = isUsers(entry) && !isExpired ? change(i, key) : LOST;
      if (change.kind() != Change.Kind.REDACTED
          && (entry.depth >= key.size() || wasThere(i, key))) {
        changes.add(change.withOutcome(0));
      }
    }
    return new Commit(revision, timeMillis, author, changes);
  }

  private boolean wasThere(int index, Key key) {
    HistoryEntry entry = entries.get(index);
    return !entry.has(EntryHead.SAME_CONTENT)
        && (find(treeAt(entry.step - 1), key) != null
            || find(treeAt(entries.get(lastOf(index)).step), key) != null);
  }

  private PastTree treeAt(int step) {
    return new PastTree(past, new Moment(revision, step));
  }

  /** Returns a key's node, or null if it had none or the history no longer tells. */
  private static @Nullable Node find(PastTree tree, Key key) {
    try {
      return tree.node(key);
    } catch (LoamException refusal) {
      Past.requireOnlyTooOld(refusal);
      return null;
    }
  }

  /** Returns the place of the last entry that belongs to a change. */
  private int lastOf(int index) {
    int last = index;
    while (last + 1 < entries.size() && continues(entries.get(last), entries.get(last + 1))) {
      last++;
    }
    return last;
  }

  private static boolean continues(HistoryEntry entry, HistoryEntry next) {
    return next.step == entry.step + 1 && next.has(EntryHead.SILENT) && !kindOf(next).isEnding();
  }

  private Change change(int index, Key wanted) {
    HistoryEntry entry = entries.get(index);
    Change.Kind kind = kindOf(entry);
    Key key = entry.key();
    int last = lastOf(index);
    if (key == null) {
      return LOST;
    } else if (kind == Change.Kind.PUBLISH) {
      return Change.of(
          kind, key, Items.value(requireNonNull(past.replaced(entry, Member.NO_BYTES))));
    } else if (kind.isRemoval()) {
      return Change.of(kind, key).withOutcome(last - index);
    }
    PastTree after = treeAt(entries.get(last).step);
    Node node = find(after, key);
    try {
      if (node == null) {
        return LOST;
      } else if (kind.changesItems()) {
        return ofItems(index, key, after, (Branch) node);
      } else if (kind == Change.Kind.LIFETIME) {
        return Change.of(kind, key);
      }
      long most = key.size() < wanted.size() ? MOST_ANCESTOR_WEIGHT : MOST_WEIGHT;
      Value value = after.value(node, node instanceof Branch ? most : Long.MAX_VALUE);
      return Change.ofArrival(Change.Kind.COPY, key, key, value, null);
    } catch (LoamException refusal) {
      Past.requireOnlyTooOld(refusal);
      return LOST;
    }
  }

  private Change ofItems(int index, Key key, PastTree after, Branch list) {
    HistoryEntry entry = entries.get(index);
    Change.Kind kind = kindOf(entry);
    Branch before = (Branch) requireNonNull(ReplacedMember.read(entry, Member.NO_BYTES));
    List<Value> items = new ArrayList<>();
    if (kind == Change.Kind.APPEND || kind == Change.Kind.PREPEND) {
      long first = kind == Change.Kind.APPEND ? before.tail : list.head;
      for (long i = first; i < first + list.size - before.size; i++) {
        if (!add(after.find(list, Items.name(i)), items)) {
          return LOST;
        }
      }
      return Change.of(kind, key, Value.list(items)).at(entry.position, before.size);
    }
    // The item's own entry follows, and its position is the item's index.
    HistoryEntry taken = entries.get(index + 1);
    Member item =
        kind == Change.Kind.SET_ITEM
            ? after.find(list, Items.name(taken.position))
            : taken.hasEnded(past.nowMillis()) ? null : past.replaced(taken, Member.NO_BYTES);
    return add(item, items)
        ? Change.of(kind, key, items.get(0)).at(entry.position, before.size)
        : LOST;
  }

  private static boolean add(@Nullable Member item, List<Value> items) {
    return item != null && items.add(Items.value(item));
  }
}
