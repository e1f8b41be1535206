package dev.loam;

import dev.loam.internal.value.Timestamps;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;

/**
 * How a {@linkplain Steps step}, a lock or a queue fares, as {@link Steps#status} lists it.
 *
 * @param verb such as {@code every}; {@code claim} for a queue
 * @param state {@code running}; else how the last run ended: {@code done}, {@code failed}, {@code
 *     interrupted} or {@code timed-out}; else {@code idle}
 * @param started when the last run started
 * @param took how long that ran, if it has ended
 * @param exit its exit status, if it was a command
 * @param next when it is due, which may be in the past
 * @param holders who runs it now
 * @param backlog a queue's unclaimed items, or the callers that wait for any other step
 * @param delayed those of a queue's unclaimed items that wait for their time, or pause after a
 *     failure
 * @param failed the items that a queue has given up on
 */
public record StepStatus(
    Key key,
    String verb,
    String state,
    Optional<Instant> started,
    Optional<Duration> took,
    OptionalInt exit,
    Optional<Instant> next,
    List<String> holders,
    long backlog,
    long delayed,
    long failed) {

  /** Returns whether the last run has ended without success, or a queue has failed items. */
  public boolean hasFailed() {
    return failed > 0 || !(state.equals("done") || state.equals("running") || state.equals("idle"));
  }

  /** Returns the status as the shell and HTTP show it. */
  public Value toValue() {
    Map<String, Value> members = new HashMap<>();
    members.put("key", key.toValue());
    members.put("verb", Value.of(verb));
    members.put("state", Value.of(state));
    members.put("backlog", Value.of(backlog));
    if (started.isPresent()) {
      members.put("started", Value.of(Timestamps.formatFixed(started.get().toEpochMilli())));
    }
    if (took.isPresent()) {
      members.put("took", Value.of(Durations.format(took.get())));
    }
    if (exit.isPresent()) {
      members.put("exit", Value.of(exit.getAsInt()));
    }
    if (next.isPresent()) {
      members.put("next", Value.of(Timestamps.formatFixed(next.get().toEpochMilli())));
    }
    if (!holders.isEmpty()) {
      members.put("holder", Value.of(holders.get(0)));
      members.put("holders", Value.of(holders.size()));
    }
    if (verb.equals("claim")) {
      members.put("delayed", Value.of(delayed));
      members.put("failed", Value.of(failed));
    }
    return Value.object(members);
  }
}
