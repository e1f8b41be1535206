package dev.loam.internal.engine;

import static java.util.Objects.requireNonNull;

import dev.loam.Event;
import dev.loam.Key;
import dev.loam.Value;
import dev.loam.internal.backend.Interest;
import dev.loam.internal.machine.Context;
import dev.loam.internal.machine.ItemPath;
import dev.loam.internal.machine.LiveNode;
import dev.loam.internal.machine.SystemKeys;
import dev.loam.internal.storage.tree.Change;
import dev.loam.internal.storage.tree.Commit;
import dev.loam.internal.storage.tree.Tree;
import dev.loam.internal.value.Packed;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Turns a commit into an event that holds only the changes that one feed may see. */
final class Events {
  /** A value that the log does not hold is looked up, if it weighs no more than this. */
  private static final long MOST_LOOKED_UP_WEIGHT = 8 << 20;

  private final Commit commit;
  private final Interest interest;
  private final Key watched;
  private final Tree newest;
  private final List<Event.Change> shown = new ArrayList<>(0);

  /** The keys that were shown as the commit left them, which covers its later changes there. */
  private final List<Key> lookedUp = new ArrayList<>(0);

  private Events(Commit commit, Interest interest, Tree newest) {
    this.commit = commit;
    this.interest = interest;
    this.watched = interest.key();
    this.newest = newest;
  }

  /**
   * Returns the event, or null if the commit does not touch the interest.
   *
   * @param newest a tree at the commit or after it
   */
  static @Nullable Event of(Commit commit, Interest interest, Tree newest) {
    Events events = new Events(commit, interest, newest);
    for (Change change : commit.changes()) {
      events.add(change);
    }
    return events.shown.isEmpty()
        ? null
        : new Event(commit.revision(), Instant.ofEpochMilli(commit.timeMillis()), events.shown);
  }

  private void add(Change change) {
    boolean isMessage = change.kind() == Change.Kind.PUBLISH;
    if (interest.kind() == Interest.Kind.RELEASES) {
      if (shown.isEmpty() && isRelease(change)) {
        shown.add(new Event.Change(Event.Op.DELETE, watched, Optional.empty()));
      }
    } else if (isMessage || interest.kind() == Interest.Kind.TOPIC) {
      if (isMessage && interest.kind() == Interest.Kind.TOPIC && change.key().equals(watched)) {
        show(Event.Op.PUBLISH, watched, change.value());
      }
    } else if (change.key().startsWith(watched)) {
      addWhole(change, change.key());
      addEmptiedAncestor(change);
    } else if (watched.startsWith(change.key())) {
      addOfAncestor(change);
    }
  }

  /** Returns whether a change ends a lease or a waiter's place, or resets the step. */
  private boolean isRelease(Change change) {
    Key key = change.key();
    return change.kind().isRemoval()
        && (Packed.isSystem(key)
            ? key.startsWith(SystemKeys.mirror(SystemKeys.LEASES, watched))
                || key.startsWith(SystemKeys.mirror(SystemKeys.WAITING, watched))
            : watched.startsWith(key));
  }

  /**
   * A parent that was created implicitly is removed with its last member. The watcher gets a delete
   * for it, so that a copy built from events matches the tree.
   */
  private void addEmptiedAncestor(Change change) {
    Key removed = change.key();
    if (change.kind().isRemoval() && change.index() > 0 && removed.size() > watched.size()) {
      Key highest = removed.prefix(Math.max(watched.size(), removed.size() - (int) change.index()));
      show(Event.Op.DELETE, highest, null);
    }
  }

  /** Adds a change as watchers see it, and nothing for the kinds that are only bookkeeping. */
  private void addWhole(Change change, Key key) {
    switch (change.kind()) {
      case PUT, MOVE_IN, COPY -> {
        if (change.omitsValue()) {
          lookUp(key, key.size());
        } else {
          show(Event.Op.PUT, key, change.value());
        }
      }
      case APPEND -> show(Event.Op.APPEND, key, change.value());
      case PREPEND -> show(Event.Op.PREPEND, key, change.value());
      case SHIFT -> show(Event.Op.SHIFT, key, change.value());
      case POP -> show(Event.Op.POP, key, change.value());
      case REMOVE -> show(Event.Op.REMOVE, key, change.value());
      case SET_ITEM -> show(Event.Op.PUT, itemKey(change), change.value());
      case DELETE_ITEM -> show(Event.Op.DELETE, itemKey(change), null);
      case DELETE, MOVE_OUT -> show(Event.Op.DELETE, key, null);
      case EXPIRE -> show(Event.Op.EXPIRE, key, null);
      case EVICT -> show(Event.Op.EVICT, key, null);
      case LIFETIME -> show(Event.Op.LIFETIME, key, null);
      case PUBLISH, SET_DEADLINE, REFILE, INDEX, JUMP, REDACTED -> {}
    }
  }

  private static Key itemKey(Change change) {
    return change.key().child(Long.toString(requireNonNull(change.place()).position()));
  }

  /** An ancestor was changed, and the watcher is shown only what that means for its own key. */
  private void addOfAncestor(Change change) {
    int level = change.key().size();
    if (change.kind().isRemoval()) {
      addWhole(change, watched);
    } else if (change.omitsValue()) {
      lookUp(watched, level);
    } else if (change.kind().replaces()) {
      showPart(change.value(), level);
    } else if (change.kind().changesItems() && level >= interest.scope().size()) {
      long index = ItemPath.index(Packed.name(watched, level));
      if (index != ItemPath.NO_INDEX) {
        addOfList(change, index);
      }
    }
  }

  /** The watched key names an item by its position, so it changes when another item gets there. */
  private void addOfList(Change change, long index) {
    int level = change.key().size();
    Change.Place place = change.place();
    if (place == null) {
      lookUp(watched, level);
      return;
    }
    Change.Kind kind = change.kind();
    Value[] added =
        switch (kind) {
          case APPEND, PREPEND -> Packed.children(change.value());
          case SET_ITEM -> new Value[] {change.value()};
          default -> new Value[0];
        };
    int growth = added.length - (kind == Change.Kind.APPEND || kind == Change.Kind.PREPEND ? 0 : 1);
    long before = ItemPath.position(index, place.listSize());
    long after = ItemPath.position(index, place.listSize() + growth);
    long offset = after - place.position();
    if (after < 0) {
      if (before >= 0) {
        show(Event.Op.DELETE, watched, null);
      }
    } else if (offset >= 0 && offset < added.length) {
      showPart(added[(int) offset], level + 1);
    } else if (before != (offset < 0 ? after : after - growth)) {
      lookUp(watched, level);
    }
  }

  /** Shows what the value of an ancestor, which has so many names, holds at the watched key. */
  private void showPart(Value value, int level) {
    Value part = value;
    for (int i = level; i < watched.size() && part != null; i++) {
      boolean isBarred = part.type() == Value.Type.LIST && i < interest.scope().size();
      part = isBarred ? null : ItemPath.child(part, watched, i);
    }
    show(part == null ? Event.Op.DELETE : Event.Op.PUT, watched, part);
  }

  /**
   * Shows a key's value from the newest tree, if that still is what the commit left. Otherwise, or
   * if it is too large, the put has no value and the watcher must read it.
   *
   * @param changedLevel the number of names in the key that the commit has changed
   */
  private void lookUp(Key key, int changedLevel) {
    if (lookedUp.contains(key)) {
      return;
    }
    Context context = Context.reading(newest, commit.timeMillis());
    int level = key.size();
    LiveNode node = context.inspect(key);
    while (node == null && level > changedLevel) {
      node = context.inspect(key.prefix(--level));
    }
    Key list = context.enteredList(key);
    if (node == null || node.revision() != commit.revision()) {
      show(Event.Op.PUT, key, null);
    } else if (level < key.size() || (list != null && list.size() < interest.scope().size())) {
      show(Event.Op.DELETE, key, null);
    } else {
      show(Event.Op.PUT, key, node.weight() > MOST_LOOKED_UP_WEIGHT ? null : node.value());
    }
    lookedUp.add(key);
  }

  private void show(Event.Op op, Key key, @Nullable Value value) {
    boolean replaces =
        switch (op) {
          case PUT, DELETE, EXPIRE, EVICT -> true;
          default -> false;
        };
    for (int i = lookedUp.size() - 1; i >= 0 && op != Event.Op.LIFETIME; i--) {
      if (replaces && lookedUp.get(i).startsWith(key)) {
        lookedUp.remove(i);
      } else if (key.startsWith(lookedUp.get(i))) {
        return;
      }
    }
    shown.add(new Event.Change(op, key, Optional.ofNullable(value)));
  }
}
