package dev.loam.internal.storage.tree;

import static java.util.Objects.requireNonNull;

import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.storage.history.EntryHead;
import dev.loam.internal.storage.history.EntryStream;
import dev.loam.internal.storage.history.Floor;
import dev.loam.internal.storage.history.HistoryEntry;
import dev.loam.internal.storage.history.HistoryLedger;
import dev.loam.internal.storage.history.HistoryRecords;
import dev.loam.internal.storage.history.HistoryTombstone;
import dev.loam.internal.storage.history.Moment;
import dev.loam.internal.storage.layer.LayerRecord;
import dev.loam.internal.storage.layer.Layers;
import dev.loam.internal.storage.layer.MergeCursor;
import dev.loam.internal.storage.layer.RecordCursor;
import dev.loam.internal.value.Timestamps;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The history that one snapshot of a tree holds. It finds what a name held at a moment by following
 * that name's own chain of entries, so changes to other keys cost it nothing. It gives the same
 * answers whether or not merges have dropped what is no longer kept. One thread uses it at a time.
 */
public final class Past {
  private static final int MOST_SHORTCUTS = 100_000;

  public final Tree tree;
  public final Floor floors;
  public final EntryStream entries;
  private final Layers layers;
  private final Orphans orphans;
  private long nowMillis;

  /** For each long chain that has been walked, by its start, every so many of its links. */
  private final Map<Moment, List<Link>> shortcuts = new HashMap<>();

  private int shortcutCount;
  private int shortcutStride = 8;

  /**
   * One link of a chain: of a node's versions, or of a name's removals.
   *
   * @param since the entry that made this version, or the removal before the one in hand
   * @param source the entry that holds this version, or the removal in hand; null at the start
   * @param endMillis when the version expires
   */
  record Link(@Nullable Node node, Moment since, @Nullable Moment source, long endMillis) {
    private static final Moment START = new Moment(0, 0);
    static final Link NOTHING = new Link(null, START, null, 0);

    static Link of(Node node, @Nullable Moment source, long endMillis) {
      long end = Math.min(endMillis, node.deadlineMillis());
      return new Link(node, new Moment(node.ownRevision(), node.ownStep), source, end);
    }
  }

  public Past(Tree tree, long nowMillis) {
    this.tree = tree;
    this.layers = tree.layers();
    this.floors = Floor.load(layers, tree.revision(), tree.modifiedMillis());
    this.entries = new EntryStream(layers);
    this.orphans = new Orphans(layers);
    this.nowMillis = Math.max(nowMillis, HistoryLedger.of(layers).horizonMillis);
  }

  /** Returns the newest revision. */
  public long revision() {
    return tree.revision();
  }

  /** Hides what has expired by a later time too. */
  public void advanceTo(long timeMillis) {
    nowMillis = Math.max(nowMillis, timeMillis);
  }

  long nowMillis() {
    return nowMillis;
  }

  /** Returns the users' tree as it was after a commit, less what has expired or was forgotten. */
  public PastTree at(long revision) {
    return new PastTree(this, Moment.after(revision));
  }

  /** Refuses a revision at which a key, with all beneath it, can no longer be read. */
  public void requireKept(Key key, long revision) {
    if (revision < floors.at(key).oldestReadable()) {
      throw notKept(key, "revision " + revision);
    }
  }

  /** Returns the refusal of a revision or a time that is too old. */
  public LoamException notKept(Key key, String what) {
    Floor floor = floors.at(key);
    String name = key.isRoot() ? "the whole tree" : key.toString();
    if (floor.oldestReadable() == Floor.ALWAYS) {
      return LoamException.invalid(
          name + " has no history: a policy says {\"history\": false} there or above it");
    }
    String time = Timestamps.format(floor.oldestReadableMillis());
    return LoamException.invalid(
        ("the history of " + name + " does not reach back to " + what)
            + ("; the oldest that is kept is revision " + floor.oldestReadable() + ", of " + time));
  }

  public boolean keeps(HistoryEntry entry) {
    return floors.at(entry).keeps(entry.revision);
  }

  /** Returns the entry at a moment, if it is kept. */
  public @Nullable HistoryEntry entry(Moment moment) {
    HistoryEntry entry = entries.find(moment);
    return entry != null && keeps(entry) ? entry : null;
  }

  /**
   * Returns how many of an entry's names lead to something that has not expired, just before its
   * change or just after. With fewer than all, no reader comes to what the entry holds.
   */
  public int visibleDepth(HistoryEntry entry) {
    if (entry.kind == Change.Kind.PUBLISH.code()) {
      return entry.depth;
    }
    byte[][] names = entry.readableNames();
    if (entry.kind == Change.Kind.EXPIRE.code() && entry.has(EntryHead.SILENT)) {
      return visibleDepthInTrash(entry, names);
    }
    try {
      int before = new PastTree(this, new Moment(entry.revision, entry.step - 1)).depthOf(names);
      return before == names.length
          ? before
          : Math.max(before, new PastTree(this, entry.moment()).depthOf(names));
    } catch (LoamException refusal) {
      requireOnlyTooOld(refusal);
      return entry.depth;
    }
  }

  /** What has expired in the trash has the parents that it had when it was removed. */
  private int visibleDepthInTrash(HistoryEntry entry, byte[][] names) {
    if (!floors.at(entry).keeps(entry.position)) {
      return 0;
    }
    try {
      return Math.min(entry.depth - 1, at(entry.position - 1).depthOf(names));
    } catch (LoamException refusal) {
      requireOnlyTooOld(refusal);
      return 0;
    }
  }

  /** Returns whether erasure has ever been let into the history. */
  boolean hasErased() {
    return HistoryLedger.of(layers).horizonMillis > 0;
  }

  /**
   * Returns whether any reader can still come to the subtree that a removal has put in the trash.
   */
  public boolean needsTrash(Moment removal) {
    HistoryEntry entry = entry(removal);
    if (entry == null) {
      return false;
    }
    // If the subtree itself has a deadline, the sweep removes it.
    return entry.key() != null && visibleDepth(entry) >= entry.depth - 1;
  }

  /**
   * Returns whether a numbered branch is in the tree or the trash, and so still has its members.
   */
  boolean isAttached(Branch branch) {
    return !orphans.isGone(branch.number);
  }

  /** Starts a walk over the tombstones of a numbered branch's members. */
  MergeCursor tombstones(Branch parent, byte[] from) {
    List<RecordCursor> cursors = new ArrayList<>();
    layers.addCursors(HistoryRecords.TOMBSTONES + parent.number, from, cursors);
    return new MergeCursor(cursors);
  }

  /**
   * Returns what an object's name held at a moment, expired or not. If it held nothing, the link
   * tells since when.
   *
   * @param present what the name holds in the snapshot
   */
  Link member(Branch parent, byte[] name, @Nullable Member present, Moment moment) {
    Link link = present instanceof Node node ? version(node, moment) : Link.NOTHING;
    if (link.node != null || parent.isPacked()) {
      return link;
    }
    Link removal = removalAfter(parent, name, moment);
    HistoryEntry entry = removal.source == null ? null : entry(removal.source);
    link = entry == null ? Link.NOTHING : follow(replacedBy(entry, name), moment);
    return link.node == null ? new Link(null, removal.since, null, 0) : link;
  }

  /** Returns the version that a present node had at a moment, if it existed. */
  Link version(Node present, Moment moment) {
    return follow(Link.of(present, null, Node.NEVER), moment);
  }

  /** Returns what an index of a list held at a moment, given that it lay between the ends then. */
  @Nullable Member item(Branch list, byte[] name, @Nullable Member present, Moment moment) {
    Moment removal = removalAfter(list, name, moment).source;
    HistoryEntry entry = removal == null ? null : entry(removal);
    return entry == null ? present : entry.hasEnded(nowMillis) ? null : replaced(entry, name);
  }

  /** Returns what an entry has replaced, with its content unless that has expired. */
  @Nullable Member replaced(HistoryEntry entry, byte[] name) {
    Member old = ReplacedMember.read(entry, name);
    if (old != null && entry.has(EntryHead.CONTENT_APART) && !entry.hasEnded(nowMillis)) {
      LayerRecord content = layers.find(HistoryRecords.CONTENTS, entry.moment().name());
      old.holding(requireNonNull(requireNonNull(content).large));
    }
    return old;
  }

  /** Returns a link whose source is the first removal of a name after a moment, if there is one. */
  private Link removalAfter(Branch parent, byte[] name, Moment moment) {
    LayerRecord record = layers.find(HistoryRecords.TOMBSTONES + parent.number, name);
    return record == null
        ? Link.NOTHING
        : follow(new Link(null, HistoryTombstone.of(record).removal(), null, 0), moment);
  }

  /** Goes back along a chain to the first link that is not later than a moment. */
  private Link follow(Link start, Moment moment) {
    if (!moment.precedes(start.since)) {
      return start;
    }
    // A removal and the version that it holds start different chains, at different moments.
    boolean hasChain = start.node == null || start.node.hasEarlier;
    List<Link> known = hasChain ? shortcuts.get(start.since) : null;
    int place = known == null ? -1 : lastAfter(known, moment);
    boolean extendsKnown = known == null || place == known.size() - 1;
    Link link = place < 0 ? start : requireNonNull(known).get(place);
    for (int hops = 1; moment.precedes(link.since); hops++) {
      link = link.node == null ? earlierRemoval(link) : earlierVersion(link, link.node);
      if (extendsKnown && hops % shortcutStride == 0 && moment.precedes(link.since)) {
        known = known == null ? new ArrayList<>() : known;
        known.add(link);
        shortcuts.put(start.since, known);
        thinShortcutsIfMany();
      }
    }
    return link;
  }

  private static int lastAfter(List<Link> newestFirst, Moment moment) {
    int low = -1;
    for (int high = newestFirst.size() - 1; low < high; ) {
      int middle = (low + high + 1) >>> 1;
      if (moment.precedes(newestFirst.get(middle).since)) {
        low = middle;
      } else {
        high = middle - 1;
      }
    }
    return low;
  }

  /** Keeps every second shortcut, and drops the chains that have only one. */
  private void thinShortcutsIfMany() {
    if (++shortcutCount <= MOST_SHORTCUTS) {
      return;
    }
    shortcutCount = 0;
    shortcutStride *= 2;
    for (Iterator<List<Link>> chains = shortcuts.values().iterator(); chains.hasNext(); ) {
      List<Link> links = chains.next();
      int kept = links.size() / 2;
      for (int i = 0; i < kept; i++) {
        links.set(i, links.get(2 * i + 1));
      }
      links.subList(kept, links.size()).clear();
      shortcutCount += kept;
      if (kept == 0) {
        chains.remove();
      }
    }
  }

  private Link earlierRemoval(Link link) {
    HistoryEntry entry = entry(link.since);
    if (entry == null) {
      return new Link(null, Link.START, link.source, 0);
    }
    return new Link(
        null, entry.earlierRemoval == null ? Link.START : entry.earlierRemoval, link.since, 0);
  }

  private Link earlierVersion(Link link, Node node) {
    if (!node.hasEarlier) {
      return Link.NOTHING;
    }
    HistoryEntry entry = entry(link.since);
    if (entry == null) {
      throw movedBeyondHistory();
    } else if (!entry.has(EntryHead.SAME_CONTENT)) {
      return replacedBy(entry, node.name);
    }
    Node old = (Node) requireNonNull(ReplacedMember.read(entry, node.name));
    Node same = node.copy();
    same.takeStampsOf(old);
    if (same instanceof Branch list && list.type == Value.Type.LIST) {
      list.size = ((Branch) old).size;
      list.head = ((Branch) old).head;
      list.tail = ((Branch) old).tail;
    }
    // A value lives by the last deadline that it was given, whichever it had before.
    same.deadline = old.deadlineMillis() > nowMillis ? old.deadline : node.deadline;
    return new Link(same, new Moment(old.ownRevision(), old.ownStep), link.since, link.endMillis);
  }

  private Link replacedBy(HistoryEntry entry, byte[] name) {
    if (entry.destination != null
        && floors.at(entry.destination).incompleteThrough() >= entry.revision) {
      throw movedBeyondHistory();
    }
    return replaced(entry, name) instanceof Node old
        ? Link.of(old, entry.moment(), entry.has(EntryHead.ENDED) ? 0 : entry.endMillis)
        : Link.NOTHING;
  }

  /** Throws a failure again, unless it only says that the history does not reach far enough. */
  public static void requireOnlyTooOld(LoamException failure) {
    if (failure.kind() != LoamException.Kind.INVALID) {
      throw failure;
    }
  }

  private static LoamException movedBeyondHistory() {
    return LoamException.invalid(
        "the history does not reach back that far: something has since been moved to a key whose"
            + " history is no longer kept; give a later revision or time");
  }
}
