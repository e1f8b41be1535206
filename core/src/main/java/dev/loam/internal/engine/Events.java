package dev.loam.internal.engine;

import dev.loam.Event;
import dev.loam.Key;
import dev.loam.Value;
import dev.loam.internal.backend.Interest;
import dev.loam.internal.storage.tree.Change;
import dev.loam.internal.storage.tree.Commit;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Turns a commit into an event that holds only the changes that one feed may see. */
final class Events {
  private Events() {}

  /** Returns the event, or null if the commit does not touch the interest. */
  static @Nullable Event of(Commit commit, Interest interest) {
    List<Event.Change> shown = new ArrayList<>(0);
    for (Change change : commit.changes()) {
      Event.Change narrowed = isShown(change) ? narrow(change, interest) : null;
      if (narrowed != null) {
        shown.add(narrowed);
        addEmptiedAncestor(change, interest.key(), shown);
      }
    }
    return shown.isEmpty()
        ? null
        : new Event(commit.revision(), Instant.ofEpochMilli(commit.timeMillis()), shown);
  }

  private static boolean isShown(Change change) {
    return change.kind().counts() && change.kind() != Change.Kind.JUMP;
  }

  /**
   * A parent that was created implicitly is removed with its last member. The watcher gets a delete
   * for it, so that a copy built from events matches the tree.
   */
  private static void addEmptiedAncestor(Change change, Key watched, List<Event.Change> shown) {
    Key removed = change.key();
    if (change.kind().isRemoval() && change.index() > 0 && removed.size() > watched.size()) {
      Key highest = removed.prefix(Math.max(watched.size(), removed.size() - (int) change.index()));
      shown.add(new Event.Change(Event.Op.DELETE, highest, Optional.empty()));
    }
  }

  private static Event.@Nullable Change narrow(Change change, Interest interest) {
    Key watched = interest.key();
    boolean isMessage = change.kind() == Change.Kind.PUBLISH;
    if (isMessage || interest.kind() == Interest.Kind.TOPIC) {
      boolean matches =
          isMessage && interest.kind() == Interest.Kind.TOPIC && change.key().equals(watched);
      return matches ? whole(change, watched) : null;
    } else if (change.key().startsWith(watched)) {
      return whole(change, change.key());
    } else if (!watched.startsWith(change.key())) {
      return null;
    }
    // An ancestor was changed, and the watcher is shown only what that means for its own key.
    return switch (change.kind()) {
      case PUT -> {
        Optional<Value> part = Optional.of(change.value());
        for (int i = change.key().size(); i < watched.size() && part.isPresent(); i++) {
          part = part.get().get(watched.name(i));
        }
        yield new Event.Change(part.isPresent() ? Event.Op.PUT : Event.Op.DELETE, watched, part);
      }
      case DELETE, EXPIRE, EVICT -> whole(change, watched);
      default -> null;
    };
  }

  private static Event.Change whole(Change change, Key key) {
    Event.Op op = Event.Op.valueOf(change.kind().name());
    boolean hasValue =
        op != Event.Op.DELETE && op != Event.Op.LIFETIME && !change.kind().isEnding();
    return new Event.Change(op, key, hasValue ? Optional.of(change.value()) : Optional.empty());
  }
}
