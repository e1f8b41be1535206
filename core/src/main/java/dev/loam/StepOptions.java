package dev.loam;

import dev.loam.internal.value.Limits;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/**
 * How a {@linkplain Steps step} is run. Start from {@link #DEFAULTS}.
 *
 * @param patience how long to wait for another holder, or for an item. If empty, {@code every} and
 *     {@code claim} do not wait, and the others wait for as long as it takes.
 * @param lease how long others wait for a holder that has fallen silent
 * @param atMostOnce whether {@code once} refuses to repeat a run that was interrupted
 * @param attempts how often {@code claim} tries an item
 * @param lifetime that of the step's record, counted from the end of each run
 */
public record StepOptions(
    Optional<Duration> patience,
    Duration lease,
    boolean atMostOnce,
    int attempts,
    Optional<Lifetime> lifetime) {
  /** A lease of 15 seconds, three attempts for an item, and interrupted runs repeated. */
  public static final StepOptions DEFAULTS =
      new StepOptions(Optional.empty(), Duration.ofSeconds(15), false, 3, Optional.empty());

  /** Refuses a lease shorter than 100 ms. */
  public StepOptions {
    Limits.checkLease(TimeUnit.MILLISECONDS.convert(lease));
  }

  /** Returns these options with a limit on waiting. Zero does not wait at all. */
  public StepOptions withWait(Duration duration) {
    return new StepOptions(Optional.of(duration), lease, atMostOnce, attempts, lifetime);
  }

  /** Returns these options with another length of lease. */
  public StepOptions withLease(Duration duration) {
    return new StepOptions(patience, duration, atMostOnce, attempts, lifetime);
  }

  /** Returns these options for a {@code once} that is never repeated after an interruption. */
  public StepOptions withAtMostOnce() {
    return new StepOptions(patience, lease, true, attempts, lifetime);
  }

  /** Returns these options with another number of attempts for a claimed item. */
  public StepOptions withAttempts(int count) {
    return new StepOptions(patience, lease, atMostOnce, count, lifetime);
  }

  /** Returns these options with a lifetime after which the step is forgotten. */
  public StepOptions withLifetime(Lifetime ofRecord) {
    return new StepOptions(patience, lease, atMostOnce, attempts, Optional.of(ofRecord));
  }
}
