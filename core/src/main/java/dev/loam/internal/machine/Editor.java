package dev.loam.internal.machine;

import static java.util.Objects.requireNonNull;

import dev.loam.Key;
import dev.loam.Lifetime;
import dev.loam.LoamException;
import dev.loam.Policy;
import dev.loam.Value;
import dev.loam.internal.storage.tree.Branch;
import dev.loam.internal.storage.tree.Change;
import dev.loam.internal.storage.tree.Deadline;
import dev.loam.internal.storage.tree.Draft;
import dev.loam.internal.storage.tree.Holes;
import dev.loam.internal.storage.tree.Items;
import dev.loam.internal.storage.tree.Node;
import dev.loam.internal.value.Limits;
import dev.loam.internal.value.Packed;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Turns a command's edits into {@link Change}s, by the rules of the model. Each method refuses
 * before it changes anything. A lifetime of null means that none was given.
 */
public final class Editor {
  /** An end of a list. */
  public enum End {
    FRONT,
    BACK
  }

  private static final int NARROW_MEMBERS = 64;
  private static final int MOST_EXPIRED_SINGLY = 1024;
  private static final String BENEATH_REMEDY = "delete it first, or use another key";

  /** All changes of a commit go into one frame of the log, each with its whole key. */
  private static final long MAX_LOGGED_BYTES = 160 << 20;

  private final Context context;
  final List<Change> changes = new ArrayList<>(2);
  long writtenBytes;
  long loggedBytes;

  /**
   * A savepoint before the first edit that makes several changes, as under a policy, and so may be
   * refused half-way.
   */
  Draft.@Nullable Savepoint beforeLongEdit;

  /** Null until the commit depends on some key's revision. */
  @Nullable KeptDeadlines keptDeadlines;

  /** What the writer to an index may see. {@link Uniqueness} runs after its access has ended. */
  @Nullable Key narrowestScope;

  Editor(Context context) {
    this.context = context;
  }

  void dependOn(Key key) {
    keptDeadlines = keptDeadlines == null ? new KeptDeadlines() : keptDeadlines;
    keptDeadlines.add(key);
  }

  /**
   * Replaces a value, and sets its lifetime anew: as given, else by its parent's policy, else see
   * {@link Context#dependOn}.
   */
  public void put(Key key, Value value, @Nullable Lifetime lifetime) {
    if (write(key, value, lifetime) && context.observer != null) {
      context.observer.replaced(key);
    }
  }

  /** Returns false if the key passes through a list, so that it has no node of its own. */
  private boolean write(Key key, Value value, @Nullable Lifetime lifetime) {
    return write(key, value, lifetime, null);
  }

  /** A deadline that is given takes the place of any that the lifetime or a policy would give. */
  boolean write(Key key, Value value, @Nullable Lifetime lifetime, @Nullable Deadline given) {
    ItemEditor items = itemEditor(key);
    if (items != null) {
      items.put(key, value, lifetime);
      return false;
    }
    admit(key, value);
    if (key.isRoot()
        && (value.type() != Value.Type.OBJECT || (lifetime != null && lifetime.millis() > 0))) {
      throw new LoamException(
          LoamException.Kind.WRONG_TYPE, "the root is always a sticky object; give a key");
    }
    @Nullable Policy[] policies = Policies.onTheWayTo(context, key);
    LiveNode old = oldWithDeadlinesToKeep(key);
    if ((policies != null || old != null) && beforeLongEdit == null) {
      beforeLongEdit = context.draft.savepoint();
    }
    if (policies != null) {
      PolicyEnforcer.holdDeadlinesInside(context, key, value);
    }
    int firstNewLevel = preparePath(key);
    Policy ofParent = policies == null || key.isRoot() ? null : policies[key.size() - 1];
    Deadline deadline = given != null ? given : Policies.deadline(context, key, lifetime, ofParent);
    KeptNotes notes = notesToKeep(key);
    if (old == null) {
      emit(new Change(Change.Kind.PUT, key, value, 0, deadline));
    } else {
      List<Change> deadlinesInside = new ArrayList<>();
      KeptDeadlines.collectInside(key, old, value, deadlinesInside);
      boolean isGiven = deadline != null || lifetime != null;
      emit(
          new Change(Change.Kind.PUT, key, value, 0, isGiven ? deadline : visited(old.deadline())),
          deadlinesInside);
      for (Change change : deadlinesInside) {
        emit(change);
      }
    }
    if (notes != null) {
      notes.restore();
    }
    if (policies != null) {
      PolicyEnforcer.afterPut(context, key, value, firstNewLevel, policies);
    }
    return true;
  }

  /** A write that has read what it replaces keeps its items' delays, as it keeps deadlines. */
  private @Nullable KeptNotes notesToKeep(Key key) {
    return keptDeadlines != null
            && Dependents.existAtOrBeneath(context, key)
            && keptDeadlines.cover(key)
        ? new KeptNotes(context, key)
        : null;
  }

  /** Returns the editor for a key that passes through a list, and null for any other. */
  @Nullable ItemEditor itemEditor(Key key) {
    Key list = context.enteredList(key);
    return list == null ? null : new ItemEditor(context, list);
  }

  private @Nullable LiveNode oldWithDeadlinesToKeep(Key key) {
    LiveNode old = keptDeadlines == null || Packed.isSystem(key) ? null : context.find(key);
    boolean hasDeadlines = old != null && (old.deadline() != null || old.hasDeadlinesBeneath());
    return hasDeadlines && requireNonNull(keptDeadlines).cover(key) ? old : null;
  }

  @Nullable Deadline visited(@Nullable Deadline deadline) {
    return deadline == null ? null : context.draft.visit(deadline, context.nowMillis());
  }

  /**
   * Ends an edit in place of an object's members. If the object was an implicit parent and has gone
   * with its last member, this puts it back with the deadline that it had.
   *
   * @param before the object as it was found ahead of the edit
   */
  public void keepObject(Key key, Value value, LiveNode before) {
    if (!context.exists(key)) {
      put(key, value, before.lifetime());
      if (before.deadline() != null
          && context.rules != RulesVersion.V1
          && context.find(key) != null) {
        emit(Change.ofDeadline(Change.Kind.SET_DEADLINE, key, visited(before.deadline())));
      }
    }
  }

  /** Replaces a value as an edit in place, which keeps the lifetime of a node that exists. */
  public void update(Key key, Value value, @Nullable Lifetime lifetimeIfNew) {
    LiveNode node = context.find(key);
    if (node == null || context.enteredList(key) != null) {
      write(key, value, node == null ? lifetimeIfNew : null);
      return;
    }
    admit(key, value);
    KeptNotes notes = notesToKeep(key);
    emit(new Change(Change.Kind.PUT, key, value, 0, visited(node.deadline())));
    if (notes != null) {
      notes.restore();
    }
  }

  /** Deletes a node with all beneath it, and returns whether there was one. */
  public boolean delete(Key key) {
    context.access().checkWrite(key);
    ItemEditor items = itemEditor(key);
    if (!context.exists(key)) {
      return false;
    } else if (items != null) {
      items.delete(key);
      return true;
    }
    emit(
        key.isRoot()
            ? Change.of(Change.Kind.PUT, key, Value.object(Map.of()))
            : Change.of(Change.Kind.DELETE, key));
    if (context.observer != null) {
      context.observer.replaced(key);
    }
    return true;
  }

  /**
   * Adds a list's items at one end. A missing key becomes a list, and a scalar one of its items.
   */
  public void push(Key key, End end, Value items, @Nullable Lifetime lifetimeIfNew) {
    LiveNode node = context.find(key);
    if (node != null && node.type() == Value.Type.OBJECT) {
      throw refuse("append to", key, node.type(), "name one of its members, or delete it first");
    } else if (node != null && node.type() == Value.Type.LIST && context.enteredList(key) == null) {
      admit(key, items);
      Change push =
          Change.of(end == End.BACK ? Change.Kind.APPEND : Change.Kind.PREPEND, key, items);
      emit(Packed.isSystem(key) ? push : push.at(end == End.BACK ? node.size() : 0, node.size()));
      return;
    }
    List<Value> all = new ArrayList<>(items.asList());
    if (node != null) {
      Value old = node.value();
      all.addAll(
          end == End.BACK ? 0 : all.size(),
          old.type() == Value.Type.LIST ? old.asList() : List.of(old));
    }
    update(key, Value.list(all), lifetimeIfNew);
  }

  /** Takes the item at one end of a list; null if the list is empty or missing. */
  public @Nullable Value take(Key key, End end) {
    Branch list = list(key);
    if (list == null || list.size == 0) {
      return null;
    }
    return end == End.FRONT
        ? take(Change.Kind.SHIFT, key, list, list.head)
        : take(Change.Kind.POP, key, list, list.tail - 1);
  }

  /**
   * Takes the item at an index that a walk over the list gave. Other indexes stay valid, but in a
   * list inside an item only the lower ones.
   */
  public Value removeItem(Key key, long index) {
    return take(Change.Kind.REMOVE, key, requireNonNull(list(key)), index);
  }

  private Value take(Change.Kind kind, Key key, Branch list, long index) {
    long position = Packed.isSystem(key) ? 0 : Holes.positionOf(context.draft, list, index);
    ItemEditor items = itemEditor(key);
    if (items != null) {
      return items.take(key, position);
    }
    Value item = context.load(requireNonNull(context.draft.find(list, Items.name(index))));
    Change change = new Change(kind, key, item, index, null);
    emit(Packed.isSystem(key) ? change : change.at(position, list.size));
    return item;
  }

  private @Nullable Branch list(Key key) {
    context.access().checkWrite(key);
    LiveNode node = context.inspect(key);
    if (node != null && node.type() != Value.Type.LIST) {
      throw wrongType("take an item from", key, node.type(), "only a list has items");
    }
    return node == null ? null : (Branch) node.node();
  }

  /** Stores the command's own reads, which also renew idle ancestors above what it may read. */
  void storeRenewals() {
    List<Renewal> renewals = context.takeRenewals();
    for (int i = 0; i < renewals.size(); i++) {
      LifetimeEdits.visit(context, renewals.get(i).key(), context.nowMillis());
    }
  }

  /** Shows a message to those who listen to a topic, if the commit goes through. */
  public void announce(Key topic, Value message) {
    admit(topic, message);
    emit(Change.of(Change.Kind.PUBLISH, topic, message));
  }

  /** Returns the refusal of an action, such as "append to", on a key that holds another type. */
  public static LoamException wrongType(String action, Key key, Value.Type held, String remedy) {
    return new LoamException(
        LoamException.Kind.WRONG_TYPE,
        "cannot " + action + " " + key + ": it holds " + held.phrase() + "; " + remedy);
  }

  static LoamException notAnObject(Key key, Value.Type held) {
    return wrongType("write beneath", key, held, BENEATH_REMEDY);
  }

  /** A transaction's body may catch the refusal, and then has read the key. */
  private LoamException refuse(String action, Key key, Value.Type held, String remedy) {
    if (context.observer != null && key.startsWith(context.access().scope())) {
      context.inspect(key);
    }
    return wrongType(action, key, held, remedy);
  }

  /** Lets an edit that has changed nothing yet be refused half-way, if it takes too much heap. */
  void mayBeLong() {
    if (requireNonNull(context.writeMemory).isLimited()) {
      makeUndoable();
    }
  }

  /** An edit that meets an index needs this, since only its end shows if the index can take it. */
  private void makeUndoable() {
    WriteMemory memory = requireNonNull(context.writeMemory);
    if (memory.mayRefuse && !memory.hasSavepoint && beforeLongEdit == null) {
      beforeLongEdit = context.draft.savepoint();
    }
  }

  void emit(Change change) {
    emit(change, List.of());
  }

  /** Counts bytes that the commit's frame will take, and refuses if that has no room for them. */
  void countLogged(long bytes) {
    loggedBytes += bytes;
    if (loggedBytes > MAX_LOGGED_BYTES) {
      throw Limits.exceeded(
          "the work", "160 MiB of changes in one commit, evictions and deletions included");
    }
  }

  /** Makes a change. For a put, the list holds the deadlines that its members are given next. */
  private void emit(Change change, List<Change> deadlinesInside) {
    if (!Packed.isSystem(change.key())) {
      countLogged(Packed.nameBytes(change.key()) + 2L * Packed.size(change.value()) + 32);
    }
    int firstNewLevel = Policies.levelToIndexFrom(context, change);
    boolean meetsIndex = firstNewLevel >= 0 || passesIndex(change);
    if (meetsIndex) {
      makeUndoable();
      Key scope = context.access().scope();
      narrowestScope =
          narrowestScope == null || scope.startsWith(narrowestScope) ? scope : narrowestScope;
    }
    Dependents.prepareFor(context, change, deadlinesInside);
    StepNotes.prepareFor(context, change);
    WriteMemory memory = requireNonNull(context.writeMemory);
    memory.take(change, beforeLongEdit != null);
    changes.add(meetsIndex ? memory.applyCountingEntries(change) : context.draft.apply(change));
    if (firstNewLevel >= 0) {
      IndexPolicies.afterReplacing(context, change, firstNewLevel);
    }
  }

  private boolean passesIndex(Change change) {
    return !Packed.isSystem(change.key())
        && change.kind() != Change.Kind.PUBLISH
        && (change.kind() == Change.Kind.INDEX || context.draft.passesIndex(change.key()));
  }

  /** Refuses a write that the caller may not make, or that is past a limit. */
  void admit(Key key, Value value) {
    context.access().checkWrite(key);
    if (!Packed.isSystem(key)) {
      Limits.checkDepth(key.size() + Packed.depth(value));
      writtenBytes += Packed.nameBytes(key) + Packed.size(value);
      Limits.checkCommit(writtenBytes);
      Limits.checkParts(value);
    }
  }

  /**
   * Refuses a key beneath a scalar or a list, and removes what has expired on the way to it.
   * Returns the first level of the key at which there is then no node.
   */
  int preparePath(Key key) {
    @Nullable Node[] trail = context.draft.trail(key);
    for (int level = 1; level <= key.size(); level++) {
      Node node = trail[level];
      if (node == null) {
        return level;
      }
      boolean isLast = level == key.size();
      if (node.dueMillis <= context.nowMillis() && hasEnded(node, isLast)) {
        if (Policies.indexArea(context.draft) != null) {
          makeUndoable();
        }
        expire(key.prefix(level), node);
        return preparePath(key);
      } else if (!isLast && node.type != Value.Type.OBJECT) {
        if (level < context.access().scope().size() && !Packed.isSystem(key)) {
          throw new LoamException(
              LoamException.Kind.DENIED,
              "cannot change "
                  + key
                  + ": the token's subtree cannot be created; ask whoever gave you the token");
        }
        throw refuse("write beneath", key.prefix(level), node.type, BENEATH_REMEDY);
      }
    }
    return key.size() + 1;
  }

  /**
   * An implicit parent's members go one by one, so that the history leads to what they once held.
   */
  private void expire(Key key, Node node) {
    if (node.deadlineMillis() > context.nowMillis()
        && node.expiringCount() <= MOST_EXPIRED_SINGLY
        && context.author != null
        && !Packed.isSystem(key)) {
      Sweep.expired(context, key, Long.MAX_VALUE);
    } else {
      emit(Change.of(Change.Kind.EXPIRE, key));
    }
  }

  /**
   * Returns whether a node has expired, or is an implicit parent whose members all have. Finding
   * the latter takes a walk over the expired members, so it is skipped for a write beneath a wide,
   * sticky parent. At worst that parent's version goes on counting instead of starting again at 0.
   */
  private boolean hasEnded(Node node, boolean isTarget) {
    boolean isSpared =
        !isTarget
            && node.deadline == null
            && node instanceof Branch branch
            && Math.max(branch.size, branch.expiringBeneath) > NARROW_MEMBERS;
    return !isSpared && LiveNode.ifVisible(context, node, node.deadlineMillis(), 0, null) == null;
  }
}
