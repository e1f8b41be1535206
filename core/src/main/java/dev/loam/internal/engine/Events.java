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
      Event.Change narrowed = narrow(change, interest);
      if (narrowed != null) {
        shown.add(narrowed);
        addEmptiedAncestor(change, interest.key(), shown);
      }
    }
    return shown.isEmpty()
        ? null
        : new Event(commit.revision(), Instant.ofEpochMilli(commit.timeMillis()), shown);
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

  /** Returns a change as watchers see it, or null for the kinds that are only bookkeeping. */
  private static Event.@Nullable Change whole(Change change, Key key) {
    return switch (change.kind()) {
      case PUT -> new Event.Change(Event.Op.PUT, key, Optional.of(change.value()));
      case APPEND -> new Event.Change(Event.Op.APPEND, key, Optional.of(change.value()));
      case PREPEND -> new Event.Change(Event.Op.PREPEND, key, Optional.of(change.value()));
      case SHIFT -> new Event.Change(Event.Op.SHIFT, key, Optional.of(change.value()));
      case POP -> new Event.Change(Event.Op.POP, key, Optional.of(change.value()));
      case REMOVE -> new Event.Change(Event.Op.REMOVE, key, Optional.of(change.value()));
      case PUBLISH -> new Event.Change(Event.Op.PUBLISH, key, Optional.of(change.value()));
      case DELETE -> new Event.Change(Event.Op.DELETE, key, Optional.empty());
      case EXPIRE -> new Event.Change(Event.Op.EXPIRE, key, Optional.empty());
      case EVICT -> new Event.Change(Event.Op.EVICT, key, Optional.empty());
      case LIFETIME -> new Event.Change(Event.Op.LIFETIME, key, Optional.empty());
      case SET_DEADLINE, REFILE, JUMP, REDACTED -> null;
    };
  }
}
