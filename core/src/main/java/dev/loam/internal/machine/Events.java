package dev.loam.internal.machine;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.loam.Event;
import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.storage.tree.Change;
import dev.loam.internal.storage.tree.Commit;
import dev.loam.internal.storage.tree.Past;
import dev.loam.internal.storage.tree.Tree;
import dev.loam.internal.value.Packed;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Turns a commit into an event that holds only the changes that one feed may see. */
public final class Events {
  /** A value that the log does not hold is looked up, if it weighs no more than this. */
  private static final long MOST_LOOKED_UP_WEIGHT = 8 << 20;

  private final Commit commit;
  private final Key scope;
  private final Key watched;
  private final Tree newest;
  private @Nullable Past past;
  private final List<Event.Change> shown = new ArrayList<>(0);

  /** The keys that were shown as the commit left them, which covers its later changes there. */
  private final List<Key> lookedUp = new ArrayList<>(0);

  private Events(Commit commit, Key watched, Key scope, Tree newest, @Nullable Past past) {
    this.commit = commit;
    this.watched = watched;
    this.scope = scope;
    this.newest = newest;
    this.past = past;
  }

  /**
   * Returns the event, or null if the commit has changed nothing at or beneath the key.
   *
   * @param scope the subtree of the watcher's token, which never passes through a list
   * @param newest a tree at the commit or after it
   */
  public static @Nullable Event of(Commit commit, Key watched, Key scope, Tree newest) {
    return new Events(commit, watched, scope, newest, null).narrow();
  }

  /** The same for a commit that comes from the history. */
  public static @Nullable Event of(Commit commit, Key watched, Key scope, Past past) {
    return new Events(commit, watched, scope, past.tree, past).narrow();
  }

  /** Returns the event with a commit's messages on a topic, or null if it has none. */
  public static @Nullable Event ofTopic(Commit commit, Key topic) {
    List<Event.Change> shown = new ArrayList<>(0);
    for (Change change : commit.changes()) {
      if (change.kind() == Change.Kind.PUBLISH && change.key().equals(topic)) {
        shown.add(new Event.Change(Event.Op.PUBLISH, topic, Optional.of(change.value())));
      }
    }
    return event(commit, shown);
  }

  /** Returns an event that tells nothing more, if the commit may free a key for a waiter. */
  public static @Nullable Event ofReleases(Commit commit, Key watched) {
    for (Change change : commit.changes()) {
      if (isRelease(change, watched)) {
        List<Event.Change> shown =
            List.of(new Event.Change(Event.Op.DELETE, watched, Optional.empty()));
        return new Event(commit.revision(), Instant.ofEpochMilli(commit.timeMillis()), shown);
      }
    }
    return null;
  }

  private static @Nullable Event event(Commit commit, List<Event.Change> shown) {
    if (shown.isEmpty()) {
      return null;
    }
    String by = commit.author() == null ? "" : new String(commit.author(), UTF_8);
    return new Event(commit.revision(), Instant.ofEpochMilli(commit.timeMillis()), shown, by);
  }

  private @Nullable Event narrow() {
    for (Change change : commit.changes()) {
      if (change.key().startsWith(watched)) {
        addWhole(change, change.key());
        addEmptiedAncestor(change);
      } else if (watched.startsWith(change.key())) {
        addOfAncestor(change);
      }
    }
    return event(commit, shown);
  }

  /** Returns whether a change ends a lease or a waiter's place, or resets the step. */
  private static boolean isRelease(Change change, Key watched) {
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
      case PUT, MOVE_IN, COPY, RESTORE -> {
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
      case PUBLISH, SET_DEADLINE, REFILE, INDEX, JUMP, REDACTED, DISCARD, EDIT_HISTORY -> {}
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
    } else if (change.kind().changesItems() && level >= scope.size()) {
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
      boolean isBarred = part.type() == Value.Type.LIST && i < scope.size();
      part = isBarred ? null : ItemPath.child(part, watched, i);
    }
    show(part == null ? Event.Op.DELETE : Event.Op.PUT, watched, part);
  }

  /**
   * Shows a key's value as the commit left it. If that is too large, or the history no longer has
   * it, the put has no value and the watcher must read it.
   *
   * @param changedLevel the number of names in the key that the commit has changed
   */
  private void lookUp(Key key, int changedLevel) {
    if (lookedUp.contains(key)) {
      return;
    }
    Context context = Context.reading(newest, commit.timeMillis());
    try {
      if (past != null || !isAsCommitted(context, key, changedLevel)) {
        past = past == null ? new Past(newest, commit.timeMillis()) : past;
        context = context.reading(past.at(commit.revision()).draft());
      }
      LiveNode node = context.inspect(key);
      Key list = context.enteredList(key);
      if (node == null || (list != null && list.size() < scope.size())) {
        show(Event.Op.DELETE, key, null);
      } else {
        boolean isTooLarge =
            node.isKnownToExceed(MOST_LOOKED_UP_WEIGHT)
                || node.weighsMoreThan(MOST_LOOKED_UP_WEIGHT);
        show(Event.Op.PUT, key, isTooLarge ? null : node.value());
      }
    } catch (LoamException refusal) {
      Past.requireOnlyTooOld(refusal);
      show(Event.Op.PUT, key, null);
    }
    lookedUp.add(key);
  }

  private boolean isAsCommitted(Context newestContext, Key key, int changedLevel) {
    LiveNode node = null;
    for (int level = key.size(); node == null && level >= changedLevel; level--) {
      node = newestContext.inspect(key.prefix(level));
    }
    return node != null && node.revision() == commit.revision();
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
