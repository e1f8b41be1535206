package dev.loam.cli.verbs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.loam.Key;
import dev.loam.Value;
import dev.loam.internal.backend.Backend;
import dev.loam.internal.backend.Feed;
import dev.loam.internal.backend.Interest;
import dev.loam.internal.commands.query.ExitStatus;
import dev.loam.internal.commands.steps.Decision;
import dev.loam.internal.commands.steps.FinishResult;
import dev.loam.internal.commands.steps.LeaseCommands;
import dev.loam.internal.commands.steps.Retry;
import dev.loam.internal.commands.steps.RunEnding;
import dev.loam.internal.commands.steps.StepRequest;
import dev.loam.internal.steps.HeldLease;
import dev.loam.internal.steps.ItemWait;
import dev.loam.internal.steps.LeaseAcquirer;
import dev.loam.internal.value.Packed;
import dev.loam.internal.value.codec.Utf8;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Carries out a claim: one item or all of them, with one worker or several. */
final class Claims {
  /** How often a busy worker stops to look for the items of holders that have died. */
  private static final long LOOK_AROUND_NANOS = 1_000_000_000;

  /** Linux refuses a longer argument. */
  private static final int MAX_ITEM_BYTES = (128 << 10) - 1;

  private final Backend backend;
  private final VerbCall call;
  private final Key key;
  private final OutputStream out;
  private final Signals signals = Signals.takeOver();
  private final AtomicInteger failedStatus = new AtomicInteger();
  private final AtomicReference<@Nullable RuntimeException> failure = new AtomicReference<>();
  private final List<ItemWait> waits = new CopyOnWriteArrayList<>();
  private volatile boolean hasClaimed;
  private volatile boolean isCommandBroken;

  Claims(Backend backend, VerbCall call, OutputStream out) {
    this.out = out;
    this.backend = backend;
    this.call = call;
    this.key = call.request().key();
  }

  int run() {
    List<CompletableFuture<?>> others = new ArrayList<>();
    for (int job = 1; job < call.jobs(); job++) {
      others.add(CompletableFuture.runAsync(this::work, task -> new Thread(task).start()));
    }
    work();
    for (CompletableFuture<?> other : others) {
      other.join();
    }
    if (!hasClaimed && call.isVerbose() && failure.get() == null) {
      Verbs.complain(key, "is skipped, because no item is ready");
    }
    RuntimeException failed = failure.get();
    if (failed != null) {
      throw failed;
    } else if (!call.drains()) {
      return hasClaimed ? signals.conclude(failedStatus.get()) : ExitStatus.NOTHING_TO_CLAIM;
    }
    return signals.conclude(signals.stopStatus() != 0 ? signals.stopStatus() : failedStatus.get());
  }

  /** One worker's failure lets the others finish the items that they have. */
  private void work() {
    Supervisor supervisor = new Supervisor(call, new CommandInput(), signals);
    LeaseAcquirer acquirer = LeaseAcquirer.ofCommand(backend, call.request(), call.leaseMillis());
    ItemWait wait =
        new ItemWait(backend, key, () -> backend.follow(Interest.subtree(key), Feed.NOW));
    waits.add(wait);
    try {
      if (isStopping()) {
        return;
      }
      Decision decision = wait.claim(acquirer, call.patience());
      while (decision.outcome() == Decision.Outcome.RUN) {
        hasClaimed = true;
        workOnItems(supervisor, acquirer, decision);
        if (!call.drains() || isStopping()) {
          break;
        }
        decision = wait.claim(acquirer, call.patience());
      }
      if (call.drains() && acquirer.buried() > 0) {
        failedStatus.compareAndSet(0, 1);
      }
    } catch (RuntimeException e) {
      failure.compareAndSet(null, e);
    } finally {
      if (isStopping()) {
        waits.forEach(ItemWait::close);
      }
    }
  }

  /** Works on an item and, in a drain, on those that follow at the price of one commit each. */
  private void workOnItems(Supervisor supervisor, LeaseAcquirer acquirer, Decision first) {
    long startNanos = System.nanoTime();
    signals.hold();
    try {
      for (Decision decision = first; decision.outcome() == Decision.Outcome.RUN; ) {
        HeldLease held = acquirer.keep(decision);
        Capture capture = Capture.of(call, out, new CommandInput());
        Supervisor.Exit exit = runOn(supervisor, held, requireNonNull(decision.value()), capture);
        LeaseCommands.Finish finish =
            ending(held, exit).withOutput(capture == null ? null : capture.tail());
        if (!call.drains() || isStopping() || System.nanoTime() - startNanos > LOOK_AROUND_NANOS) {
          noteEnd(exit, held.finish(finish));
          return;
        }
        LeaseAcquirer.Handover handover = acquirer.finishAndBegin(held, finish);
        noteEnd(exit, handover.finished());
        decision = handover.next();
      }
    } finally {
      signals.release();
    }
  }

  /** An item whose command was stopped by a signal to this process has had no fair attempt. */
  private LeaseCommands.Finish ending(HeldLease held, Supervisor.Exit exit) {
    if (exit.ending() == RunEnding.INTERRUPTED && signals.stopStatus() != 0) {
      return held.ending(RunEnding.RELEASED, null, null);
    }
    Retries retries = call.retries();
    return exit.of(held, null)
        .withRetry(new Retry(retries.backoff(), retries.givesUpOn(exit.status())));
  }

  private Supervisor.Exit runOn(
      Supervisor supervisor, HeldLease held, Value item, @Nullable Capture capture) {
    byte[] bytes = item.type().isScalar() ? Packed.content(item) : Utf8.encode(item.toJson());
    String word = new String(bytes, UTF_8);
    if (bytes.length > MAX_ITEM_BYTES || word.indexOf('\0') >= 0 || !Utf8.isValid(bytes)) {
      Verbs.complain(
          key, "an item cannot be an argument: that must be UTF-8 under 128 KiB, without NUL");
      return new Supervisor.Exit(Executables.NOT_EXECUTABLE, RunEnding.FAILED, false);
    }
    List<String> commandLine = new ArrayList<>(call.command());
    commandLine.add(word);
    if (call.isVerbose()) {
      Verbs.complain(
          key, "runs, because it has claimed an item for attempt " + held.lease().attempt());
    }
    Supervisor.Exit exit = supervisor.run(held, commandLine, capture);
    if (!exit.wasStarted()) {
      // Going on would use up the attempts of every item in the list.
      isCommandBroken = true;
      failedStatus.set(exit.status());
    }
    return exit;
  }

  private void noteEnd(Supervisor.Exit exit, FinishResult finished) {
    StepRequest request = call.request();
    if (finished.isBurial()) {
      Key list = finished == FinishResult.BURIED ? request.failures() : request.expiringFailures();
      Verbs.complain(
          key, "an item has failed its last attempt, and moves to " + list + "; see --failures");
    } else if (finished == FinishResult.ENDED) {
      Verbs.complain(key, "an item has failed, and is not tried again because its list has ended");
    }
    if (exit.status() != 0 && (finished != FinishResult.RECORDED || !call.drains())) {
      failedStatus.set(exit.status());
    }
  }

  private boolean isStopping() {
    return signals.stopStatus() != 0 || isCommandBroken || failure.get() != null;
  }
}
