package dev.loam.cli;

import dev.loam.Durations;
import dev.loam.Event;
import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.backend.Backend;
import dev.loam.internal.backend.Feed;
import dev.loam.internal.backend.Interest;
import dev.loam.internal.commands.query.Arguments;
import dev.loam.internal.commands.query.QueryLine;
import dev.loam.internal.commands.tree.Reads;
import dev.loam.internal.value.Limits;
import dev.loam.internal.value.Packed;
import dev.loam.internal.value.codec.Utf8;
import java.time.Duration;
import java.util.Arrays;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Waits until a key exists, or prints as a word. The commit that brings that about wakes it. */
final class KeyAwait {
  private final Key key;
  private final @Nullable String word;
  private final Duration timeout;

  KeyAwait(QueryLine line) {
    Arguments words = line.arguments();
    String limit = words.value("--timeout", "a duration, such as 30s");
    key = line.key();
    word = words.operands().isEmpty() ? null : words.operands().get(0);
    timeout = limit == null ? Duration.ofMillis(Limits.DURATION_MILLIS) : Durations.parse(limit);
  }

  void await(Backend backend) throws InterruptedException {
    long startNanos = System.nanoTime();
    if (isSo(backend)) {
      return;
    }
    try (Feed changes = backend.follow(Interest.subtree(key), Feed.NOW)) {
      while (!isSo(backend)) {
        Duration left = timeout.minusNanos(System.nanoTime() - startNanos);
        Event event = left.isNegative() ? null : changes.poll(left).orElse(null);
        if (event == null) {
          throw timedOut();
        }
        // The events count too, since the key may have changed again before it can be read.
        for (; event != null; event = changes.pollNow()) {
          if (event.changes().stream().anyMatch(this::makesItSo)) {
            return;
          }
        }
      }
    }
  }

  private boolean isSo(Backend backend) {
    if (word == null) {
      return backend.execute(new Reads.Exists(key));
    }
    Optional<Value> value = backend.execute(new Reads.Get(key));
    return value.isPresent() && printsAs(value.get(), word);
  }

  private boolean makesItSo(Event.Change change) {
    return change.op() == Event.Op.PUT
        && (word == null
            || (change.key().equals(key) && printsAs(change.value().orElseThrow(), word)));
  }

  /** A list prints one item a line, so only a list of one can print as a word. */
  private static boolean printsAs(Value value, String word) {
    boolean isLoneItem = value.type() == Value.Type.LIST && value.asList().size() == 1;
    Value printed = isLoneItem ? value.asList().get(0) : value;
    return printed.type().isScalar() && Arrays.equals(Packed.content(printed), Utf8.encode(word));
  }

  private LoamException timedOut() {
    String state = word == null ? " is still missing" : " is still not " + Value.of(word);
    return new LoamException(
        LoamException.Kind.TIMED_OUT,
        key + state + " after " + Durations.format(timeout) + "; see --timeout");
  }
}
