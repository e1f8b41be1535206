package dev.loam.internal.steps;

import dev.loam.Backoff;
import dev.loam.LoamException;
import dev.loam.Schedule;
import dev.loam.internal.backend.CommandExecutor;
import dev.loam.internal.commands.steps.Decision;
import dev.loam.internal.commands.steps.Lease;
import dev.loam.internal.commands.steps.StepRequest;
import dev.loam.internal.commands.steps.Timetable;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The waiting in a loop of {@code every} or {@code schedule}: until the step is due and is ours.
 */
public final class Recurrence {
  /** A sleep does not count a suspension of the machine, or notice that the step was reset. */
  private static final long LONGEST_SLEEP_MILLIS = 60_000;

  private final CommandExecutor backend;
  private final @Nullable Schedule schedule;
  private final Backoff backoff;
  private final Function<StepRequest, LeaseAcquirer> acquirers;
  private final Consumer<LoamException> outages;
  private StepRequest request;
  private boolean hasReachedStore;

  /**
   * Makes the waiting of one loop.
   *
   * @param request only its first run can be forced
   * @param outages is told when the store stops answering, which the loop outlasts
   */
  public Recurrence(
      CommandExecutor backend,
      StepRequest request,
      @Nullable Schedule schedule,
      Backoff backoff,
      Function<StepRequest, LeaseAcquirer> acquirers,
      Consumer<LoamException> outages) {
    this.backend = backend;
    this.request = request;
    this.schedule = schedule;
    this.backoff = backoff;
    this.acquirers = acquirers;
    this.outages = outages;
  }

  /** Returns whether a failure may be over by the next try. */
  public static boolean mayPass(LoamException failure) {
    return switch (failure.kind()) {
      case UNAVAILABLE, OUTCOME_UNKNOWN, LOCK_LOST -> true;
      default -> false;
    };
  }

  /** Waits until this caller is to run the step, and tells of each time that it is not due. */
  public HeldLease awaitTurn(Runnable skipped) throws InterruptedException {
    boolean isFirstSkip = true;
    for (long failures = 0; ; ) {
      try {
        if (schedule != null) {
          request = request.with(request.terms().withTimetable(Timetables.now(backend, schedule)));
        }
        LeaseAcquirer acquirer = acquirers.apply(request);
        Decision decision = acquirer.decide(LONGEST_SLEEP_MILLIS);
        hasReachedStore = true;
        failures = 0;
        if (decision.outcome() == Decision.Outcome.RUN) {
          request = request.with(request.terms().withForce(false));
          return acquirer.keep(decision);
        } else if (decision.outcome() == Decision.Outcome.SKIP) {
          if (isFirstSkip) {
            skipped.run();
            isFirstSkip = false;
          }
          Thread.sleep(sleepMillis(decision));
        }
      } catch (LoamException failure) {
        if (Thread.interrupted()) {
          throw new InterruptedException("the loop of " + request.key() + " was interrupted");
        } else if (!hasReachedStore || !mayPass(failure)) {
          throw failure;
        } else if (++failures == 1) {
          outages.accept(failure);
        }
        Thread.sleep(
            Backoff.DEFAULT.pauseMillis(failures, ThreadLocalRandom.current().nextDouble()));
      }
    }
  }

  /** The last sleep may be longer, so that it does not end where an interval's slack has begun. */
  static long sleepMillis(Decision notDue) {
    long millis = Math.max(1, notDue.dueInMillis());
    return millis > 2 * LONGEST_SLEEP_MILLIS + 1_000 ? LONGEST_SLEEP_MILLIS : millis;
  }

  /** Returns how long the loop pauses after a run has failed. The store counts the attempts. */
  public long pauseMillis(Lease failed) {
    return backoff.pauseMillis(failed.attempt(), ThreadLocalRandom.current().nextDouble());
  }

  /** Returns how long it is from a run that is not to be tried again until the next one. */
  public long untilNextMillis(Lease givenUp, long tookMillis) {
    Timetable times = givenUp.request().terms().timetable();
    long started = givenUp.startedMillis();
    return Math.max(
        0,
        (times == null ? request.periodMillis() : times.firstAfter(started) - started)
            - tookMillis);
  }
}
