package dev.loam.internal.storage.tree;

import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.storage.history.EntryStream;
import dev.loam.internal.storage.history.Floor;
import dev.loam.internal.storage.history.HistoryEntry;
import dev.loam.internal.storage.history.Moment;
import dev.loam.internal.value.Packed;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * A walk back through the kept commits that have changed something at, beneath or above a key. A
 * node's revision leads to the last of them, and that commit's entry to the one before. Where such
 * a chain is broken, as it is at the root, the walk reads the whole stream instead.
 */
public final class KeyHistory {
  private static final long UNKNOWN = -1;
  private static final long FIRST_SPAN = 64;
  private static final long LONGEST_SPAN = 1 << 20;

  private final Past past;
  private final Key key;
  private final Floor floor;

  /** The newest revision that is yet to be looked at. */
  private long through;

  private long after;

  /** The revision that the key's object had before the last commit which changed a member. */
  private long hint = UNKNOWN;

  /** The revisions that a scan has found, and how far back it has come. */
  private final ArrayDeque<Long> scanned = new ArrayDeque<>();

  private long scannedFrom = Long.MAX_VALUE;
  private long span = FIRST_SPAN;

  /** Starts a walk from one revision back to just after another. */
  public KeyHistory(Past past, Key key, long through, long after) {
    this.past = past;
    this.key = key;
    this.floor = past.floors.at(key);
    this.through = through;
    back(after);
  }

  /** Lets the walk go on to just after an earlier revision, and returns it. */
  KeyHistory back(long revision) {
    after = Math.max(revision, floor.lowest());
    return this;
  }

  /** Returns the next older commit, or null if no more is kept. */
  public @Nullable KeptCommit previous() {
    while (through > after) {
      long revision = byChain();
      revision = revision == UNKNOWN ? byScan() : revision;
      if (revision <= after) {
        return null;
      }
      through = revision - 1;
      KeptCommit commit = KeptCommit.read(past, revision, key);
      if (commit != null) {
        hint = commit.revisionBefore(key, hint);
        return commit;
      }
    }
    return null;
  }

  /**
   * Returns false if no commit in the walk's range has anything to do with the key. It is quick.
   */
  public boolean mayHaveAny() {
    long revision = byChain();
    // Erasure leaves no chain under the name of what has expired.
    return revision == UNKNOWN
        || revision > after
        || (past.hasErased() && past.at(through).node(key) == null);
  }

  private long byChain() {
    try {
      return key.isRoot() || through < floor.through() ? UNKNOWN : lastChange();
    } catch (LoamException refusal) {
      Past.requireOnlyTooOld(refusal);
      return UNKNOWN;
    }
  }

  /** Returns the last revision that has replaced or removed an ancestor, or has changed the key. */
  private long lastChange() {
    Moment moment = Moment.after(through);
    Past.Link link = past.version(past.tree.space(false), moment);
    long last = link.since().revision();
    for (int level = 0; level < key.size(); level++) {
      if (!(link.node() instanceof Branch parent)
          || parent.type != Value.Type.OBJECT
          || link.endMillis() <= past.nowMillis()) {
        return last;
      }
      byte[] name = Packed.name(key, level);
      boolean hasMembers = parent.isPacked() || link.source() == null || past.isAttached(parent);
      link = past.member(parent, name, hasMembers ? past.tree.find(parent, name) : null, moment);
      last = Math.max(last, link.since().revision());
    }
    long own = link.node() == null ? 0 : link.node().revision;
    if (own <= through) {
      return Math.max(last, own);
    }
    return hint == UNKNOWN || hint > through ? UNKNOWN : Math.max(last, hint);
  }

  private long byScan() {
    while (!scanned.isEmpty() && scanned.getLast() > through) {
      scanned.removeLast();
    }
    scannedFrom = Math.min(scannedFrom, through + 1);
    while (scanned.isEmpty() && scannedFrom > after + 1) {
      long end = scannedFrom;
      scannedFrom = Math.max(after + 1, end - span);
      span = Math.min(LONGEST_SPAN, 4 * span);
      EntryStream.Cursor entries = past.entries.from(new Moment(scannedFrom, 0));
      for (HistoryEntry entry = entries.next();
          entry != null && entry.revision < end;
          entry = entries.next()) {
        boolean isNew = scanned.isEmpty() || scanned.getLast() != entry.revision;
        if (isNew && entry.concerns(key) && past.keeps(entry)) {
          scanned.addLast(entry.revision);
        }
      }
    }
    return scanned.isEmpty() ? 0 : scanned.getLast();
  }
}
