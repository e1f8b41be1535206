package dev.loam.internal.steps;

import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.internal.backend.Backend;
import dev.loam.internal.backend.CommandExecutor;
import dev.loam.internal.backend.Feed;
import dev.loam.internal.backend.Interest;
import dev.loam.internal.commands.steps.Decision;
import dev.loam.internal.commands.steps.FinishResult;
import dev.loam.internal.commands.steps.Holder;
import dev.loam.internal.commands.steps.Lease;
import dev.loam.internal.commands.steps.LeaseCommands;
import dev.loam.internal.commands.steps.StepRequest;
import dev.loam.internal.commands.tree.Composites;
import dev.loam.internal.process.Daemons;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Acquires a step's lease for one caller: it queues behind other waiters, sleeps until its turn,
 * and takes over from holders whose processes have died.
 */
public final class LeaseAcquirer {

  /**
   * The ids of the leases that each thread holds. A thread that asked for one of their keys again
   * would deadlock.
   */
  private static final ThreadLocal<List<String>> HELD_BY_THREAD = new ThreadLocal<>();

  /** A command's turn needs two commits and a process. */
  private static final long COMMAND_TURN_MILLIS = 12;

  private final CommandExecutor backend;
  private final StepRequest request;
  private final Function<String, Holder> holders;
  private final long turnMillis;
  private long buried;
  private long sentNanos;
  private boolean isQueued;
  private @Nullable Supplier<Feed> releases;
  private @Nullable Runnable preparation;

  private LeaseAcquirer(
      CommandExecutor backend,
      StepRequest request,
      Function<String, Holder> holders,
      long turnMillis) {
    this.turnMillis = turnMillis;
    this.backend = backend;
    this.request = request;
    this.holders = holders;
  }

  /** Returns an acquirer for work that is Java code. */
  static LeaseAcquirer inProcess(CommandExecutor backend, StepRequest request, long leaseMillis) {
    return new LeaseAcquirer(
        backend, request, id -> ProcessLiveness.holderInProcess(id, leaseMillis), 0);
  }

  /** Returns an acquirer for work that is a child process. */
  public static LeaseAcquirer ofCommand(
      CommandExecutor backend, StepRequest request, long leaseMillis) {
    return new LeaseAcquirer(
        backend,
        request,
        id -> ProcessLiveness.holderOfCommand(id, leaseMillis),
        COMMAND_TURN_MILLIS);
  }

  /**
   * Returns the decision from one read. It does not check whether local holders are alive, and so
   * starts fast.
   */
  public static Decision peek(CommandExecutor backend, StepRequest request) {
    return backend.execute(new LeaseCommands.Peek(request, ""));
  }

  /** Lets a wait sleep until the key is released instead of polling, and returns this acquirer. */
  public LeaseAcquirer wokenBy(Backend feeds) {
    releases = () -> feeds.follow(Interest.releases(request.key()), Feed.NOW);
    return this;
  }

  /**
   * Has something done on another thread once the caller has to wait, and returns this acquirer.
   */
  public LeaseAcquirer preparing(Runnable work) {
    preparation = work;
    return this;
  }

  /** Returns the decision, after waiting up to {@code waitMillis} for a busy step. */
  public Decision decide(long waitMillis) {
    String id = newHolderId();
    try (ReleaseWait wait = new ReleaseWait(turnMillis, releases)) {
      return await(id, waitMillis, wait);
    } catch (InterruptedException interrupt) {
      Thread.currentThread().interrupt();
      throw new LoamException(
          LoamException.Kind.BUSY, "the wait for " + request.key() + " was interrupted", interrupt);
    } finally {
      if (isQueued) {
        leave(id);
      }
    }
  }

  private Decision await(String id, long waitMillis, ReleaseWait wait) throws InterruptedException {
    long startNanos = System.nanoTime();
    int wakesAtTheFront = 0;
    boolean expectsTurn = false;
    while (true) {
      Decision decision =
          tryOnce(id, waitMillis > 0, expectsTurn ? Decision.OPEN : peek(id, waitMillis > 0));
      isQueued = waitMillis > 0 && decision.outcome() == Decision.Outcome.BUSY;
      long waitedMillis = (System.nanoTime() - startNanos) / 1_000_000;
      if (!isQueued || waitedMillis >= waitMillis) {
        return decision;
      }
      if (preparation != null) {
        Daemons.start(preparation, "loam-preparing");
        preparation = null;
      }
      boolean isWoken = wait.sleep(decision, waitedMillis, waitMillis - waitedMillis);
      // The first in line saves itself a read, but only once, since each miss costs a commit.
      expectsTurn = isWoken && decision.ahead() == 0 && wakesAtTheFront++ == 0;
    }
  }

  private void leave(String id) {
    isQueued = false;

    try {
      backend.execute(new LeaseCommands.Leave(request.key(), id));
    } catch (LoamException unreachable) {
      // The caller is told why its wait has ended, and a place in the queue expires by itself when
      // nobody renews it.
    }
  }

  /** Returns how many items of dead holders this acquirer has moved to the list of failures. */
  public long buried() {
    return buried;
  }

  /** Starts to keep the lease that {@link #decide} has just given. */
  public HeldLease keep(Decision run) {
    return new HeldLease(backend, run.lease(), sentNanos);
  }

  /** What became of one claim, and the decision about the next. */
  public record Handover(FinishResult finished, Decision next) {}

  /**
   * Ends a claim and, in the same commit, asks for the next one. It waits for nobody, and looks for
   * no dead holders.
   */
  public Handover finishAndBegin(HeldLease ending, LeaseCommands.Finish finish) {
    LeaseCommands.Begin next =
        new LeaseCommands.Begin(request, holders.apply(newHolderId()), List.of());
    sentNanos = System.nanoTime();
    Composites.Batch both = Composites.Batch.of(finish, next);
    List<@Nullable Object> results;
    try {
      results = ending.close(both);
    } catch (LoamException failure) {
      ProcessLiveness.disown(next.holder());
      throw failure;
    }
    return new Handover(
        both.resultOf(finish, results).orRefuse(request.key()),
        counted(both.resultOf(next, results)));
  }

  private Decision peek(String id, boolean queues) {
    return backend.execute(
        new LeaseCommands.Peek(request, ProcessLiveness.machine(), queues ? id : ""));
  }

  /** Asks for the lease with a write, unless what a read has shown settles the matter. */
  private Decision tryOnce(String id, boolean queues, Decision first) {
    Decision seen = first;
    List<String> dead = deadAmong(seen.leases());
    while (seen.outcome() == Decision.Outcome.OPEN || !dead.isEmpty()) {
      LeaseCommands.Begin begin = new LeaseCommands.Begin(request, holders.apply(id), dead);
      sentNanos = System.nanoTime();
      try {
        seen = counted(backend.execute(queues ? new LeaseCommands.Join(begin) : begin));
      } catch (LoamException failure) {
        // The lease may have been granted, with only the answer lost.
        ProcessLiveness.disown(begin.holder());
        throw failure;
      }
      // Behind a dead holder there may be dead waiters.
      dead = seen.outcome() == Decision.Outcome.BUSY ? deadAmong(seen.leases()) : List.of();
    }
    return seen;
  }

  private List<String> deadAmong(List<Lease> leases) {
    List<String> dead = new ArrayList<>();
    for (Lease lease : leases) {
      if (isNestedIn(lease)) {
        throw nested(request.key(), LoamException.Kind.BUSY);
      } else if (ProcessLiveness.isDead(lease.holder())) {
        dead.add(lease.holder().id());
      }
    }
    return dead;
  }

  private Decision counted(Decision decision) {
    buried += decision.buried();
    return decision;
  }

  /** Returns the refusal of a step that was asked for inside a step on the same key. */
  public static LoamException nested(Key key, LoamException.Kind kind) {
    return new LoamException(
        kind,
        key + " is held by the step that this one runs inside, so it cannot wait; use another key");
  }

  private static boolean isNestedIn(Lease lease) {
    return heldByThisThread().contains(lease.holder().id())
        || ProcessLiveness.isInside(lease.holder());
  }

  public static List<String> heldByThisThread() {
    List<String> held = HELD_BY_THREAD.get();
    if (held == null) {
      held = new ArrayList<>();
      HELD_BY_THREAD.set(held);
    }
    return held;
  }

  /** Returns an id for one attempt at a lease. */
  public static String newHolderId() {
    return UUID.randomUUID().toString();
  }
}
