package dev.loam.internal.steps;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.loam.Backoff;
import dev.loam.LoamException;
import dev.loam.Run;
import dev.loam.Schedule;
import dev.loam.StepOptions;
import dev.loam.Value;
import dev.loam.internal.backend.Backend;
import dev.loam.internal.backend.CommandExecutor;
import dev.loam.internal.backend.Feed;
import dev.loam.internal.commands.steps.Decision;
import dev.loam.internal.commands.steps.LeaseCommands;
import dev.loam.internal.commands.steps.Retry;
import dev.loam.internal.commands.steps.RunEnding;
import dev.loam.internal.commands.steps.StepRequest;
import dev.loam.internal.commands.steps.Verb;
import dev.loam.internal.value.Marks;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Runs a step whose work is Java code, on the caller's thread. */
public final class InProcessRun implements Run {
  private static final int MAX_REASON_CHARS = 1_000;

  private final HeldLease heldLease;
  private final StepOptions options;

  /** Whether the work has failed in a way that another attempt may mend, and that is recorded. */
  private boolean mayBeRepeated;

  private InProcessRun(HeldLease heldLease, StepOptions options) {
    this.heldLease = heldLease;
    this.options = options;
  }

  /**
   * The work of any verb.
   *
   * @param <E> what it may throw
   */
  public interface Work<E extends Exception> {
    /** Returns the result to keep, if any. */
    @Nullable Value apply(Run run, @Nullable Value item) throws E;
  }

  /** Runs the work if the step is due, and returns the new or the stored result. */
  public static <E extends Exception> @Nullable Value run(
      CommandExecutor backend,
      Backend feeds,
      StepRequest request,
      StepOptions options,
      Work<E> work)
      throws E {
    LeaseAcquirer acquirer = acquirer(backend, request, options).wokenBy(feeds);
    boolean repeats = request.verb() == Verb.ONCE && options.backoff().isPresent();
    for (int attempt = 1; ; attempt++) {
      Decision decision = acquirer.decide(waitMillis(request, options)).orRefuse(request.key());
      if (decision.outcome() != Decision.Outcome.RUN) {
        return decision.value();
      }
      InProcessRun run = new InProcessRun(acquirer.keep(decision), options);
      try {
        return run.carryOut(work, decision.value());
      } catch (Exception failure) {
        if (!repeats
            || !run.mayBeRepeated
            || attempt >= request.attempts()
            || !run.pauseAfter(attempt)) {
          throw failure;
        }
      }
    }
  }

  /** Sleeps until the next attempt, and returns false if the thread is interrupted meanwhile. */
  private boolean pauseAfter(int attempt) {
    try {
      Thread.sleep(backoff().pauseMillis(attempt, ThreadLocalRandom.current().nextDouble()));
      return true;
    } catch (InterruptedException interrupt) {
      Thread.currentThread().interrupt();
      return false;
    }
  }

  private Backoff backoff() {
    return options.backoff().orElse(Backoff.DEFAULT);
  }

  /** Runs the work on an item, and returns false if none has come within the options' patience. */
  public static <E extends Exception> boolean claim(
      CommandExecutor backend,
      Supplier<Feed> follow,
      StepRequest request,
      StepOptions options,
      Work<E> work)
      throws E {
    LeaseAcquirer acquirer = acquirer(backend, request, options);
    ClaimPatience patience =
        options.patience().isEmpty()
            ? ClaimPatience.DEFAULT
            : ClaimPatience.upTo(waitMillis(request, options));
    Decision decision = new ItemWait(backend, request.key(), follow).claim(acquirer, patience);
    return runIfGranted(acquirer, decision, options, work);
  }

  /** Runs the work if the step is due and nobody else holds it, and returns whether it did. */
  public static <E extends Exception> boolean runUnlessBusy(
      CommandExecutor backend,
      Backend feeds,
      StepRequest request,
      StepOptions options,
      Work<E> work)
      throws E {
    LeaseAcquirer acquirer = acquirer(backend, request, options).wokenBy(feeds);
    return runIfGranted(acquirer, acquirer.decide(waitMillis(request, options)), options, work);
  }

  /** Runs the work whenever the step is due, until the thread is interrupted. */
  public static void loop(
      CommandExecutor backend,
      Backend feeds,
      StepRequest request,
      @Nullable Schedule schedule,
      StepOptions options,
      Work<Exception> work)
      throws InterruptedException {
    Recurrence turns =
        new Recurrence(
            backend,
            request,
            schedule,
            options.backoff().orElse(Backoff.DEFAULT),
            asked -> acquirer(backend, asked, options).wokenBy(feeds),
            outage -> warn(request, outage));
    while (!Thread.interrupted()) {
      HeldLease held = turns.awaitTurn(() -> {});
      long startNanos = System.nanoTime();
      try {
        new InProcessRun(held, options).carryOut(work, null);
      } catch (InterruptedException interrupt) {
        throw interrupt;
      } catch (Exception failure) {
        warn(request, failure);
        Thread.sleep(
            givesUpOn(failure, options)
                ? turns.untilNextMillis(held.lease(), (System.nanoTime() - startNanos) / 1_000_000)
                : turns.pauseMillis(held.lease()));
      }
    }
    throw new InterruptedException("the loop of " + request.key() + " was interrupted");
  }

  private static void warn(StepRequest request, Exception failure) {
    String message = "the step " + request.key() + " has failed, and its loop goes on";
    System.getLogger("dev.loam").log(System.Logger.Level.WARNING, message, failure);
  }

  private static boolean givesUpOn(Throwable failure, StepOptions options) {
    return options.giveUpOn().stream().anyMatch(type -> type.isInstance(failure));
  }

  private static <E extends Exception> boolean runIfGranted(
      LeaseAcquirer acquirer, Decision decision, StepOptions options, Work<E> work) throws E {
    if (decision.outcome() != Decision.Outcome.RUN) {
      return false;
    }
    new InProcessRun(acquirer.keep(decision), options).carryOut(work, decision.value());
    return true;
  }

  private static LeaseAcquirer acquirer(
      CommandExecutor backend, StepRequest request, StepOptions options) {
    return LeaseAcquirer.inProcess(backend, request, options.lease().toMillis());
  }

  private static long waitMillis(StepRequest request, StepOptions options) {
    return options
        .patience()
        .map(patience -> Math.max(0, TimeUnit.MILLISECONDS.convert(patience)))
        .orElse(request.verb().defaultWaitMillis());
  }

  private <E extends Exception> @Nullable Value carryOut(Work<E> work, @Nullable Value item)
      throws E {
    heldLease.startForThread();
    List<String> held = LeaseAcquirer.heldByThisThread();
    held.add(heldLease.lease().holder().id());
    Value result;
    try {
      result = work.apply(this, item);
    } catch (Exception | Error failure) {
      recordFailure(failure);
      throw failure;
    } finally {
      held.remove(held.size() - 1);
    }
    detach();
    recordSuccess(result == null ? null : Marks.plain(result));
    return result;
  }

  private void recordSuccess(@Nullable Value result) {
    try {
      heldLease.finish(heldLease.ending(RunEnding.DONE, null, result));
    } catch (LoamException refusal) {
      if (refusal.kind() == LoamException.Kind.LIMIT) {
        // The work is done and must not be repeated, though its result is too large to keep.
        heldLease.finish(heldLease.ending(RunEnding.DONE, null, null));
        if (heldLease.lease().request().verb() == Verb.CACHE) {
          return;
        }
      }
      throw refusal;
    }
  }

  private void recordFailure(Throwable failure) {
    if (detach()) {
      heldLease.abandon();
      LoamException lost = LeaseCommands.lost(heldLease.lease().key());
      throw new LoamException(lost.kind(), requireNonNull(lost.getMessage()), failure);
    }

    boolean givesUp = givesUpOn(failure, options);
    RunEnding ending = endingOf(failure);
    LeaseCommands.Finish finish = heldLease.ending(ending, null, null).withOutput(reason(failure));
    if (isClaim()) {
      finish = finish.withRetry(new Retry(backoff(), givesUp));
    }
    try {
      heldLease.finish(finish);
      mayBeRepeated = ending == RunEnding.FAILED && !givesUp;
    } catch (RuntimeException alsoFailed) {
      failure.addSuppressed(alsoFailed);
    }
  }

  /** An item whose worker is told to stop has had no fair attempt. */
  private RunEnding endingOf(Throwable failure) {
    if (Thread.currentThread().isInterrupted() || failure instanceof InterruptedException) {
      return isClaim() ? RunEnding.RELEASED : RunEnding.INTERRUPTED;
    }
    return failure instanceof Error ? RunEnding.INTERRUPTED : RunEnding.FAILED;
  }

  /** An exception starts with what matters, and its message may be any text of any length. */
  private static Value reason(Throwable failure) {
    String text = failure.toString();
    byte[] start = text.substring(0, Math.min(text.length(), MAX_REASON_CHARS)).getBytes(UTF_8);
    return Value.of(new String(start, UTF_8));
  }

  private boolean isClaim() {
    return heldLease.lease().request().verb() == Verb.CLAIM;
  }

  /** Returns whether the lease was given up, and clears the interrupt that signalled it. */
  private boolean detach() {
    boolean isLost = heldLease.detach();
    if (isLost) {
      Thread.interrupted();
    }
    return isLost;
  }

  @Override
  public String id() {
    return heldLease.lease().runId();
  }

  @Override
  public long fence() {
    return heldLease.lease().fence();
  }

  @Override
  public long attempt() {
    return heldLease.lease().attempt();
  }

  @Override
  public boolean isHeld() {
    return !heldLease.isLost();
  }
}
