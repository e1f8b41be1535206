package dev.loam.internal.steps;

import static java.util.Objects.requireNonNull;

import dev.loam.LoamException;
import dev.loam.Run;
import dev.loam.StepOptions;
import dev.loam.Value;
import dev.loam.internal.backend.CommandExecutor;
import dev.loam.internal.commands.steps.Decision;
import dev.loam.internal.commands.steps.LeaseCommands;
import dev.loam.internal.commands.steps.RunEnding;
import dev.loam.internal.commands.steps.StepRequest;
import dev.loam.internal.commands.steps.Verb;
import dev.loam.internal.value.Marks;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Runs a step whose work is Java code, on the caller's thread. */
public final class InProcessRun implements Run {
  private final HeldLease heldLease;

  private InProcessRun(HeldLease heldLease) {
    this.heldLease = heldLease;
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
      CommandExecutor backend, StepRequest request, StepOptions options, Work<E> work) throws E {
    LeaseAcquirer acquirer = acquirer(backend, request, options);
    Decision decision = acquirer.decide(waitMillis(request, options)).orRefuse(request.key());
    return decision.outcome() == Decision.Outcome.RUN
        ? new InProcessRun(acquirer.keep(decision)).carryOut(work, decision.value())
        : decision.value();
  }

  /** Runs the work if the step is due and nobody else holds it, and returns whether it did. */
  public static <E extends Exception> boolean runUnlessBusy(
      CommandExecutor backend, StepRequest request, StepOptions options, Work<E> work) throws E {
    LeaseAcquirer acquirer = acquirer(backend, request, options);
    Decision decision = acquirer.decide(waitMillis(request, options));
    if (decision.outcome() != Decision.Outcome.RUN) {
      return false;
    }
    new InProcessRun(acquirer.keep(decision)).carryOut(work, decision.value());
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

    boolean wasCutShort =
        Thread.currentThread().isInterrupted()
            || failure instanceof InterruptedException
            || failure instanceof Error;
    try {
      heldLease.finish(
          heldLease.ending(wasCutShort ? RunEnding.INTERRUPTED : RunEnding.FAILED, null, null));
    } catch (RuntimeException alsoFailed) {
      failure.addSuppressed(alsoFailed);
    }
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
