package dev.loam.internal.embedded;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.loam.Event;
import dev.loam.Key;
import dev.loam.Value;
import dev.loam.internal.backend.Feed;
import dev.loam.internal.backend.Interest;
import dev.loam.internal.commands.tree.Reads;
import dev.loam.internal.engine.LocalBackend;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A subtree as a user would mirror it: from watch events alone, and read afresh after a gap. */
final class WatchedCopy {
  final Key key;
  private LocalBackend backend;
  private Feed feed;

  /** Null while the key is missing. */
  private Value value;

  int appliedCount;
  int gapCount;

  /** Starts the copy of an empty store. */
  WatchedCopy(Key key) {
    this.key = key;
    this.value = key.isRoot() ? Value.object(Map.of()) : null;
  }

  /** Goes on from where the copy stands, through another process or on a restored store. */
  void resume(LocalBackend from) {
    backend = from;
    feed = from.feed(Interest.subtree(key), feed == null ? 0 : feed.position());
  }

  Value value() {
    return value;
  }

  /** Returns a subtree, or null if it is missing, and renews nothing. */
  static Value export(LocalBackend backend, Key key) {
    byte[] json = backend.execute(new Reads.Export(key, 0)).asBytes();
    return json.length == 0 ? null : Value.parse(new String(json, UTF_8));
  }

  /** Applies the events so far. It runs {@code sweep} before it reads the subtree afresh. */
  void catchUp(Runnable sweep) {
    for (Event event = feed.pollNow(); event != null; event = feed.pollNow()) {
      if (event.isGap() || event.changes().stream().anyMatch(WatchedCopy::lacksValue)) {
        gapCount++;
        sweep.run();
        feed.close();
        feed = backend.feed(Interest.subtree(key), Feed.NOW);
        value = export(backend, key);
        continue;
      }
      for (Event.Change change : event.changes()) {
        List<String> names = change.key().names().subList(key.size(), change.key().size());
        value = ModelItems.edit(value, names, old -> apply(change, old));
        appliedCount++;
      }
    }
  }

  private static boolean lacksValue(Event.Change change) {
    return change.op() == Event.Op.PUT && change.value().isEmpty();
  }

  private static Value apply(Event.Change change, Value old) {
    Value given = change.value().orElse(null);
    return switch (change.op()) {
      case PUT, SNAPSHOT -> given;
      case DELETE, EXPIRE, EVICT -> null;
      case LIFETIME, PUBLISH -> old;
      case APPEND, PREPEND, SHIFT, POP, REMOVE -> editList(change.op(), old, given);
    };
  }

  private static Value editList(Event.Op op, Value list, Value given) {
    List<Value> items = new ArrayList<>(list.asList());
    switch (op) {
      case APPEND -> items.addAll(given.asList());
      case PREPEND -> items.addAll(0, given.asList());
      case SHIFT -> assertThat(items.remove(0)).isEqualTo(given);
      case POP -> assertThat(items.remove(items.size() - 1)).isEqualTo(given);
      default -> assertThat(items.remove(given)).isTrue();
    }
    return Value.list(items);
  }
}
