package dev.loam;

import dev.loam.internal.value.Limits;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/**
 * How a {@linkplain Steps step} is run. Start from {@link #DEFAULTS}.
 *
 * @param patience how long to wait for another holder, or for an item. If empty, {@code every} does
 *     not wait, {@code claim} waits only for items that pause after a failure, and the others wait
 *     for as long as it takes.
 * @param lease how long others wait for a holder that has fallen silent
 * @param atMostOnce whether {@code once} refuses to repeat a run that was interrupted
 * @param attempts how often {@code claim} tries an item, and {@code once} with a backoff its work
 * @param lifetime that of the step's record, counted from the end of each run
 * @param backoff the pause after a failure. If empty, an item pauses for {@link Backoff#DEFAULT},
 *     and {@code once} makes a single attempt.
 * @param giveUpOn the exceptions after which there is no further attempt
 * @param slots how many callers may hold a {@code lock} at once
 * @param isForced whether the work runs although it would be skipped
 */
public record StepOptions(
    Optional<Duration> patience,
    Duration lease,
    boolean atMostOnce,
    int attempts,
    Optional<Lifetime> lifetime,
    Optional<Backoff> backoff,
    List<Class<? extends Exception>> giveUpOn,
    int slots,
    boolean isForced) {
  /** A lease of 15 seconds, three attempts for an item, and interrupted runs repeated. */
  public static final StepOptions DEFAULTS =
      new StepOptions(Optional.empty(), Duration.ofSeconds(15), false, 3, Optional.empty());

  /** Refuses a lease shorter than 100 ms. */
  public StepOptions {
    Limits.checkLease(TimeUnit.MILLISECONDS.convert(lease));
    giveUpOn = List.copyOf(giveUpOn);
  }

  /** Makes options with the default backoff, and no exception to give up on. */
  public StepOptions(
      Optional<Duration> patience,
      Duration lease,
      boolean atMostOnce,
      int attempts,
      Optional<Lifetime> lifetime) {
    this(patience, lease, atMostOnce, attempts, lifetime, Optional.empty(), List.of(), 1, false);
  }

  /** Returns these options with a limit on waiting. Zero does not wait at all. */
  public StepOptions withWait(Duration duration) {
    return new StepOptions(
        Optional.of(duration),
        lease,
        atMostOnce,
        attempts,
        lifetime,
        backoff,
        giveUpOn,
        slots,
        isForced);
  }

  /** Returns these options with another length of lease. */
  public StepOptions withLease(Duration duration) {
    return new StepOptions(
        patience, duration, atMostOnce, attempts, lifetime, backoff, giveUpOn, slots, isForced);
  }

  /** Returns these options for a {@code once} that is never repeated after an interruption. */
  public StepOptions withAtMostOnce() {
    return new StepOptions(
        patience, lease, true, attempts, lifetime, backoff, giveUpOn, slots, isForced);
  }

  /** Returns these options with another number of attempts for a claimed item. */
  public StepOptions withAttempts(int count) {
    return new StepOptions(
        patience, lease, atMostOnce, count, lifetime, backoff, giveUpOn, slots, isForced);
  }

  /**
   * Returns these options with another pause after a failure, after which {@code once} too tries
   * again.
   */
  public StepOptions withBackoff(Backoff pauses) {
    return new StepOptions(
        patience,
        lease,
        atMostOnce,
        attempts,
        lifetime,
        Optional.of(pauses),
        giveUpOn,
        slots,
        isForced);
  }

  /**
   * Returns these options with one more type of exception after which there is no further attempt.
   */
  public StepOptions withGiveUpOn(Class<? extends Exception> type) {
    List<Class<? extends Exception>> types = new ArrayList<>(giveUpOn);
    types.add(type);
    return new StepOptions(
        patience, lease, atMostOnce, attempts, lifetime, backoff, types, slots, isForced);
  }

  /**
   * Returns these options for a lock that so many may hold at once. Where callers disagree, the
   * fewest slots that any holder has given count.
   */
  public StepOptions withSlots(int count) {
    return new StepOptions(
        patience, lease, atMostOnce, attempts, lifetime, backoff, giveUpOn, count, isForced);
  }

  /** Returns these options for work that runs although it would be skipped, but in its turn. */
  public StepOptions withForce() {
    return new StepOptions(
        patience, lease, atMostOnce, attempts, lifetime, backoff, giveUpOn, slots, true);
  }

  /** Returns these options with a lifetime after which the step is forgotten. */
  public StepOptions withLifetime(Lifetime ofRecord) {
    return new StepOptions(
        patience,
        lease,
        atMostOnce,
        attempts,
        Optional.of(ofRecord),
        backoff,
        giveUpOn,
        slots,
        isForced);
  }
}
