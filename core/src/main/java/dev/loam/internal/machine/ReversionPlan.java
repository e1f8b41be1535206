package dev.loam.internal.machine;

import static java.util.Objects.requireNonNull;

import dev.loam.Key;
import dev.loam.Value;
import dev.loam.internal.storage.history.Floor;
import dev.loam.internal.storage.history.HistoryEdit;
import dev.loam.internal.storage.tree.Change;
import dev.loam.internal.storage.tree.Deadline;
import dev.loam.internal.storage.tree.Items;
import dev.loam.internal.storage.tree.Node;
import dev.loam.internal.storage.tree.Restoration;
import dev.loam.internal.value.Packed;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The changes that make a key what it was at a revision. It compares the two trees, and changes
 * only what differs. Where that is too much for one commit to list, it restores the whole key in
 * one change. A large object that was changed before its removal comes out of the trash, and is
 * then compared again.
 */
final class ReversionPlan {
  private static final long MOST_PLANNED_WEIGHT = 4 << 20;
  private static final int CHANGE_WEIGHT = 200;

  /** Up to this weight the changes are listed all the same, if a copy would take much more. */
  private static final long MOST_WEIGHT_BEFORE_A_COPY = 32 << 20;

  /** How many times as much heap a listed change takes as a copy of the same weight. */
  private static final int LISTING_COST = 4;

  private final Context context;
  private final HistoryView historyView;
  private final Reversion.Guard guard;
  private final Key key;
  private final long revision;

  private final List<Change> planned = new ArrayList<>();
  private final Map<Key, ListDifference> plannedLists = new LinkedHashMap<>();

  /** The keys that have come out of the trash as they were later than the revision. */
  private final Set<Key> relinked = new HashSet<>();

  private long plannedWeight;
  boolean removesMembers;

  /** Whether something beneath the key must stay as it is, so that it cannot be replaced whole. */
  private boolean sparesSomething;

  private boolean listsAll;

  /** Whether a value that was written again is put back although it is equal. */
  private final boolean isUndo;

  ReversionPlan(
      HistoryView historyView, Reversion.Guard guard, Key key, long revision, boolean isUndo) {
    this.context = historyView.context;
    this.historyView = historyView;
    this.guard = guard;
    this.key = key;
    this.revision = revision;
    this.isUndo = isUndo;
    plan();
  }

  boolean isEmpty() {
    return planned.isEmpty() && plannedLists.isEmpty();
  }

  private void plan() {
    listsAll = false;
    Context then = historyView.at(revision);
    LiveNode old = then.find(key);
    Deadline deadline = old == null ? null : deadlineOf(then, old);
    compareAll(old, deadline);
    if (plannedWeight <= MOST_PLANNED_WEIGHT) {
      return;
    } else if (sparesSomething || (old != null && isListedMoreCheaply(old))) {
      listsAll = true;
      compareAll(old, deadline);
    } else {
      clearPlan();
      planned.add(old == null ? Change.of(Change.Kind.DELETE, key) : restoration(key, deadline));
    }
  }

  private boolean isListedMoreCheaply(LiveNode old) {
    return plannedWeight <= MOST_WEIGHT_BEFORE_A_COPY
        && revisionInTrash(key) < 0
        && plannedWeight * LISTING_COST <= old.weight();
  }

  private void clearPlan() {
    planned.clear();
    plannedLists.clear();
    plannedWeight = 0;
  }

  private void compareAll(@Nullable LiveNode old, @Nullable Deadline deadline) {
    clearPlan();
    removesMembers = false;
    sparesSomething = false;
    boolean isSameLine = true;
    @Nullable Node[] trail = context.draft.trail(key);
    for (int level = 0; level < key.size(); level++) {
      Node ancestor = trail[level];
      isSameLine &= ancestor != null && ancestor.ownRevision() <= revision;
    }
    compare(key, context.find(key), old, deadline, isSameLine, historyView.past.floors.at(key));
  }

  /** Returns the key's old deadline, or an ancestor's if that would no longer end it in time. */
  private @Nullable Deadline deadlineOf(Context then, LiveNode old) {
    long inherited = Node.NEVER;
    @Nullable Node[] trail = context.draft.trail(key);
    for (int level = 1; level < key.size(); level++) {
      Node ancestor = trail[level];
      if (ancestor != null && ancestor.deadlineMillis() > context.nowMillis()) {
        inherited = Math.min(inherited, ancestor.deadlineMillis());
      }
    }
    long end = old.expiresMillis();
    Deadline own = old.deadline();
    boolean keepsItsEnd =
        end == (own == null ? Node.NEVER : own.deadlineMillis()) || inherited <= end;
    for (int level = 1; level < key.size() && !keepsItsEnd; level++) {
      // An idle ancestor that still lives has only been renewed since.
      Node was = requireNonNull(then.draft.trail(key)[level]);
      Node is = trail[level];
      keepsItsEnd = was.deadlineMillis() == end && is != null && isSame(was.deadline, is.deadline);
    }
    return keepsItsEnd ? own : new Deadline(Deadline.Kind.TTL, end - context.nowMillis(), end);
  }

  /**
   * Plans the changes at and beneath one key.
   *
   * @param isSameLine whether no ancestor has been replaced since, so that a node which is no newer
   *     than the revision is the very one of that time
   */
  private void compare(
      Key at,
      @Nullable LiveNode now,
      @Nullable LiveNode old,
      @Nullable Deadline deadline,
      boolean isSameLine,
      Floor floor) {
    if (floor.isWhollyHidden(revision) || (now != null && guard.isManaged(now))) {
      sparesSomething |= now != null;
      return;
    } else if (now == null) {
      if (old != null && !guard.isManaged(old)) {
        bringBack(at, old, deadline);
      }
      return;
    } else if (isSameLine && now.node().revision <= revision && old != null) {
      return;
    }
    boolean isObject = now.type() == Value.Type.OBJECT;
    boolean staysObject = isObject && old != null && old.type() == Value.Type.OBJECT;
    boolean isOwnLine = isSameLine && now.node().ownRevision() <= revision;
    if (staysObject && !guard.isManaged(requireNonNull(old))) {
      compareMembers(at, now, old, isOwnLine, floor);
      compareDeadlines(at, now, deadline);
    } else if (isObject && holdsSpared(now, floor)) {
      compareMembers(at, now, null, false, floor);
    } else if (old == null || guard.isManaged(old)) {
      removesMembers |= at.size() > key.size() || (isObject && !now.isEmpty());
      add(Change.of(Change.Kind.DELETE, at), 0);
    } else if (!isEqual(now, old, deadline) || (isUndo && at.size() == key.size() && !isOwnLine)) {
      removesMembers |= isObject && !now.isEmpty();
      if (!editsEnds(at, now, old, deadline)) {
        replace(at, old, deadline);
      }
    }
  }

  private void compareDeadlines(Key at, LiveNode now, @Nullable Deadline deadline) {
    if (!isSame(now.deadline(), deadline)) {
      add(Change.ofDeadline(Change.Kind.LIFETIME, at, deadline), 0);
    }
  }

  /** Plans edits at the ends of a long list, and returns false if it is better replaced. */
  private boolean editsEnds(Key at, LiveNode now, LiveNode old, @Nullable Deadline deadline) {
    if (now.type() != Value.Type.LIST
        || old.type() != Value.Type.LIST
        || old.weight() <= Change.QUOTED_WEIGHT
        || revisionInTrash(at) == revision) {
      return false;
    }
    long most = Math.min(MOST_PLANNED_WEIGHT, old.weight() / LISTING_COST);
    ListDifference edits = ListDifference.between(now, old, most);
    if (edits == null) {
      return false;
    }
    if (edits.weight() > 0 && admits(edits.weight())) {
      plannedLists.put(at, edits);
    }
    compareDeadlines(at, now, deadline);
    return true;
  }

  /**
   * What comes back is planned before what goes, so that no implicit parent vanishes in between.
   */
  private void compareMembers(
      Key at, LiveNode now, @Nullable LiveNode old, boolean isSameLine, Floor floor) {
    LiveNode.Walk olds = old == null ? null : old.children();
    while (olds != null && olds.next()) {
      LiveNode was = olds.member();
      byte[] name = olds.name();
      compare(
          Packed.child(at, name),
          now.member(name),
          was,
          was.deadline(),
          isSameLine,
          floor.member(name));
    }
    for (LiveNode.Walk walk = now.children(); walk.next(); ) {
      byte[] name = walk.name();
      boolean wasThere =
          old != null
              && ((isSameLine
                      && walk.member().node().revision <= revision
                      && !floor.hidesSomething(revision))
                  || old.member(name) != null);
      if (!wasThere) {
        compare(Packed.child(at, name), walk.member(), null, null, false, floor.member(name));
      }
    }
    if (old != null && old.isEmpty() && now.isImplicit() && !holdsSpared(now, floor)) {
      add(Change.of(Change.Kind.PUT, at, Value.object(Map.of())), 0);
    }
  }

  private boolean holdsSpared(LiveNode object, Floor floor) {
    for (LiveNode.Walk walk = object.children(); walk.next(); ) {
      LiveNode member = walk.member();
      Floor own = floor.member(walk.name());
      if (own.isWhollyHidden(revision)
          || guard.isManaged(member)
          || (member.type() == Value.Type.OBJECT && holdsSpared(member, own))) {
        return true;
      }
    }
    return false;
  }

  private static boolean isEqual(LiveNode now, LiveNode old, @Nullable Deadline deadline) {
    if (now.type() != old.type() || now.size() != old.size() || !isSame(now.deadline(), deadline)) {
      return false;
    } else if (now.type().isScalar()) {
      return Arrays.equals(now.node().bytes(), old.node().bytes());
    }
    LiveNode.Walk items = now.children();
    for (LiveNode.Walk olds = old.children(); olds.next() && items.next(); ) {
      if (!items.isItem(Items.encode(olds.data().value()))) {
        return false;
      }
    }
    return true;
  }

  /** Renewals move an idle deadline, which is the same one nevertheless. */
  private static boolean isSame(@Nullable Deadline one, @Nullable Deadline other) {
    if (one == null || other == null) {
      return one == null && other == null;
    }
    return one.kind() == other.kind()
        && (one.isIdle()
            ? one.spanMillis() == other.spanMillis()
            : one.deadlineMillis() == other.deadlineMillis());
  }

  /** Plans the return of a node to a key that is free. */
  private void bringBack(Key at, LiveNode old, @Nullable Deadline deadline) {
    if (!old.isImplicit() || old.weighsMoreThan(Change.QUOTED_WEIGHT)) {
      replace(at, old, deadline);
      return;
    }
    for (LiveNode.Walk walk = old.children(); walk.next(); ) {
      if (!walk.member().isHousekeeping()) {
        bringBack(Packed.child(at, walk.name()), walk.member(), walk.member().deadline());
      }
    }
    if (deadline != null) {
      add(Change.ofDeadline(Change.Kind.SET_DEADLINE, at, deadline), 0);
    }
  }

  private void replace(Key at, LiveNode old, @Nullable Deadline deadline) {
    if (!old.weighsMoreThan(Change.QUOTED_WEIGHT) && isPlainInside(old)) {
      boolean isListed = listsAll || plannedWeight <= MOST_PLANNED_WEIGHT;
      Value value = isListed ? old.value() : Value.NULL;
      add(new Change(Change.Kind.PUT, at, value, 0, deadline), old.weight());
    } else {
      add(restoration(at, deadline), 0);
    }
  }

  /** Returns whether a put of the node's value would give its members all that they had. */
  private static boolean isPlainInside(LiveNode node) {
    if (node.type() == Value.Type.OBJECT) {
      for (LiveNode.Walk walk = node.children(); walk.next(); ) {
        LiveNode member = walk.member();
        if (member.deadline() != null || !isPlainInside(member)) {
          return false;
        }
      }
    }
    return !node.isImplicit();
  }

  private Change restoration(Key at, @Nullable Deadline deadline) {
    return Change.ofRestoration(at, Math.max(revision, revisionInTrash(at)), deadline);
  }

  /** Returns a revision as of which a key's old subtree can be taken from the trash, or -1. */
  private long revisionInTrash(Key at) {
    return relinked.contains(at)
        ? -1
        : Restoration.revisionInTrash(historyView.past.at(revision), at);
  }

  private void add(Change change, long weight) {
    if (admits(weight)) {
      planned.add(change);
    }
  }

  /** Counts a change of some weight, and returns whether the plan still lists its changes. */
  private boolean admits(long weight) {
    plannedWeight += CHANGE_WEIGHT + weight;
    boolean isListed = listsAll || plannedWeight <= MOST_PLANNED_WEIGHT;
    if (isListed) {
      context.collect((CHANGE_WEIGHT + weight) / WriteMemory.COPIES);
    }
    return isListed;
  }

  /** Makes the planned changes. */
  void apply() {
    Editor editor = context.edit();
    if (isUndo) {
      editor.emit(Change.of(new HistoryEdit.MarkUndo(revision, key.size())));
    }
    List<Key> changed = new ArrayList<>();
    for (boolean isDone = false; !isDone; ) {
      int relinkedBefore = relinked.size();
      for (Map.Entry<Key, ListDifference> list : plannedLists.entrySet()) {
        list.getValue().apply(editor, list.getKey());
      }
      for (Change change : planned) {
        make(change);
        changed.add(change.key());
      }
      isDone = relinked.size() == relinkedBefore;
      if (!isDone) {
        plan();
      }
    }
    for (Key each : changed) {
      PolicyEnforcer.keepWithinCapacity(context, each);
    }
  }

  private void make(Change change) {
    Key at = change.key();
    if (change.kind().replaces()) {
      context.edit().preparePath(at);
    } else if (context.draft.node(at) == null) {
      // It was an implicit parent, and has gone with its last member.
      return;
    }
    boolean isRestoration = change.kind() == Change.Kind.RESTORE;
    if (isRestoration && revisionInTrash(at) > revision) {
      relinked.add(at);
    } else if (isRestoration && revisionInTrash(at) < 0) {
      context.countCopy(requireNonNull(historyView.at(revision).find(at)).weight());
    }
    // Undoing an append must not make the items that were delayed before it due.
    KeptNotes notes = change.kind().replaces() ? new KeptNotes(context, at) : null;
    context.edit().emit(change);
    if (notes != null) {
      notes.restore();
    }
    if (isRestoration) {
      RestoredSubtree.tidy(context, at);
    }
  }
}
