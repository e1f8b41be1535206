package dev.loam.cli;

import static java.util.Objects.requireNonNull;

import dev.loam.Durations;
import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.backend.Backend;
import dev.loam.internal.commands.query.Arguments;
import dev.loam.internal.commands.query.QueryLine;
import dev.loam.internal.steps.KeyWait;
import dev.loam.internal.value.Limits;
import dev.loam.internal.value.Packed;
import dev.loam.internal.value.codec.Utf8;
import java.time.Duration;
import java.util.Arrays;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Waits until a key exists, or prints as a word. */
final class KeyAwait implements Predicate<Value> {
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
    if (new KeyWait(backend, key, word == null ? null : this).await(timeout).isEmpty()) {
      throw timedOut();
    }
  }

  /** A list prints one item a line, so only a list of one can print as a word. */
  @Override
  public boolean test(Value value) {
    boolean isLoneItem = value.type() == Value.Type.LIST && value.asList().size() == 1;
    Value printed = isLoneItem ? value.asList().get(0) : value;
    return printed.type().isScalar()
        && Arrays.equals(Packed.content(printed), Utf8.encode(requireNonNull(word)));
  }

  private LoamException timedOut() {
    String state = word == null ? " is still missing" : " is still not " + Value.of(word);
    return new LoamException(
        LoamException.Kind.TIMED_OUT,
        key + state + " after " + Durations.format(timeout) + "; see --timeout");
  }
}
