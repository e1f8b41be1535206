package dev.loam.internal.steps;

import dev.loam.Event;
import dev.loam.Key;
import dev.loam.Value;
import dev.loam.internal.backend.Backend;
import dev.loam.internal.backend.Feed;
import dev.loam.internal.backend.Interest;
import dev.loam.internal.commands.tree.Reads;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Waits until a key exists, or has a value that is wanted. The commit that brings that about wakes
 * it.
 *
 * @param until null if any value will do, which is then not read
 */
public record KeyWait(Backend backend, Key key, @Nullable Predicate<Value> until) {
  /**
   * Returns the value that was accepted, or nothing once the time has run out. Without a condition,
   * the value is a null.
   */
  public Optional<Value> await(Duration timeout) throws InterruptedException {
    long startNanos = System.nanoTime();
    long timeoutNanos = Math.max(0, TimeUnit.NANOSECONDS.convert(timeout));
    Optional<Value> found = look();
    if (found.isPresent()) {
      return found;
    }
    try (Feed changes = backend.follow(Interest.subtree(key), Feed.NOW)) {
      for (found = look(); found.isEmpty(); found = look()) {
        long leftNanos = timeoutNanos - (System.nanoTime() - startNanos);
        Event event = leftNanos < 0 ? null : changes.poll(Duration.ofNanos(leftNanos)).orElse(null);
        if (event == null) {
          return look();
        }
        // The events count too, since the key may have changed again before it can be read.
        for (; event != null; event = changes.pollNow()) {
          for (Event.Change change : event.changes()) {
            found = acceptedIn(change);
            if (found.isPresent()) {
              return found;
            }
          }
        }
      }
      return found;
    }
  }

  private Optional<Value> look() {
    if (until == null) {
      return backend.execute(new Reads.Exists(key)) ? Optional.of(Value.NULL) : Optional.empty();
    }
    return backend.execute(new Reads.Get(key)).filter(until);
  }

  /** A large move or copy is a put without a value, which the next look finds. */
  private Optional<Value> acceptedIn(Event.Change change) {
    if (change.op() != Event.Op.PUT) {
      return Optional.empty();
    } else if (until == null) {
      return Optional.of(Value.NULL);
    }
    return change.key().equals(key) ? change.value().filter(until) : Optional.empty();
  }
}
