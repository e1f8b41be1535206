package dev.loam;

import dev.loam.internal.value.Timestamps;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;

/**
 * One run of a {@linkplain Steps step}, as {@link Steps#runs} lists it.
 *
 * @param state {@code done}, {@code failed}, {@code interrupted}, {@code timed-out} or {@code
 *     running}
 * @param took how long it ran, so far; for a run whose holder died, until its last sign of life
 * @param exit the exit status, if the work was a command that ended
 * @param id see {@link Run#id}
 * @param holder who ran it
 * @param output the end of what a command printed, if it ran with {@code --keep-output}
 */
public record PastRun(
    String state,
    Instant started,
    Duration took,
    OptionalInt exit,
    String id,
    long attempt,
    String holder,
    Optional<String> output) {

  /** Returns the run as the shell and HTTP show it. */
  public Value toValue() {
    Map<String, Value> members = new HashMap<>();
    members.put("state", Value.of(state));
    members.put("started", Value.of(Timestamps.formatFixed(started.toEpochMilli())));
    members.put("took", Value.of(Durations.format(took)));
    members.put("run", Value.of(id));
    members.put("attempt", Value.of(attempt));
    members.put("holder", Value.of(holder));
    if (exit.isPresent()) {
      members.put("exit", Value.of(exit.getAsInt()));
    }
    if (output.isPresent()) {
      members.put("output", Value.of(output.get()));
    }
    return Value.object(members);
  }
}
