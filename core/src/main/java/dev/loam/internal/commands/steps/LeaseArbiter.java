package dev.loam.internal.commands.steps;

import dev.loam.internal.commands.steps.Decision.Outcome;
import dev.loam.internal.machine.Context;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Decides about a request, from its verb's {@link VerbRules}, the key's leases and those who wait.
 */
final class LeaseArbiter {
  private final Context context;
  private final StepRequest request;
  private final VerbRules rules;

  LeaseArbiter(Context context, StepRequest request) {
    this.context = context;
    this.request = request;
    this.rules = VerbRules.of(context, request);
  }

  /** Returns the decision if coming to it changes nothing, and else {@link Outcome#OPEN}. */
  Decision peek(String machine, String waiterId) {
    boolean waits = !waiterId.isEmpty();
    Decision skip = rules.skip();
    if (skip != null) {
      return waits && line().has(waiterId) ? Decision.of(Outcome.OPEN, List.of()) : skip;
    }
    List<Lease> leases = new LeaseTable(context, request.key()).leases();
    long now = context.nowMillis();
    for (Lease lease : leases) {
      if (lease.hasLapsed(now, machine) || lease.isFromTheFuture(now)) {
        return Decision.of(Outcome.OPEN, leases);
      }
    }
    WaitQueue line = line();
    Decision refusal = refusal(leases, line, waiterId);
    if (refusal == null) {
      return Decision.of(Outcome.OPEN, leases);
    }
    return waits && mustChangePlace(refusal, line, waiterId)
        ? Decision.of(Outcome.OPEN, refusal.leases())
        : refusal.behind(line.countAhead(waiterId));
  }

  /** Returns whether a waiter that is refused must join the line, renew its place, or leave. */
  private static boolean mustChangePlace(Decision refusal, WaitQueue line, String waiterId) {
    if (refusal.outcome() != Outcome.BUSY) {
      return line.has(waiterId);
    }
    boolean isFree = refusal.lease().fence() == Lease.NO_FENCE;
    return !line.has(waiterId) || (isFree && line.isRenewalDue(waiterId));
  }

  /** Like {@link #begin}, and gives the caller a place in line if the key is busy. */
  Decision beginOrJoin(Holder holder, List<String> dead) {
    Decision decision = begin(holder, dead);
    if (decision.outcome() != Outcome.BUSY) {
      return decision;
    }
    WaitQueue line = line();
    line.join(request, holder);
    return decision.behind(line.countAhead(holder.id()));
  }

  /** Clears away the dead, and gives the caller the lease if it can have it. */
  Decision begin(Holder holder, List<String> dead) {
    context.access().checkWrite(request.key());
    LeaseTable ledger = new LeaseTable(context, request.key());
    Lease own = ledger.heldBy(holder.id());
    if (own != null) {
      ledger.renew(own, own.holder());
      Decision again = VerbRules.of(context, own.request()).repeat(own);
      if (again != null) {
        return again;
      }
      abandon(ledger, own);
    }
    WaitQueue line = line();
    long buried = settleOthers(ledger, line, holder.machine(), dead);
    Decision decision = rules.skip();
    if (decision == null) {
      decision = refusal(ledger.leases(), line, holder.id());
    }
    if (decision == null) {
      line.admit(holder.id());
      decision = rules.start(ledger, holder);
      ledger.add(decision.lease());
    } else if (decision.outcome() != Outcome.BUSY) {
      line.leave(holder.id());
    }
    return decision.afterBurying(buried);
  }

  /** Returns why a step that is due cannot start, or null if it can. */
  private @Nullable Decision refusal(List<Lease> leases, WaitQueue line, String callerId) {
    Outcome obstacle = rules.obstacle(leases);
    if (obstacle != null) {
      return Decision.of(obstacle, leases);
    }
    // Claims do not exclude each other, so they take no turns.
    Lease ahead = request.verb() == Verb.CLAIM ? null : line.firstAhead(callerId);
    return ahead == null ? null : Decision.of(Outcome.BUSY, List.of(ahead));
  }

  private long settleOthers(LeaseTable ledger, WaitQueue line, String machine, List<String> dead) {
    long now = context.nowMillis();
    long buried = 0;
    for (Lease lease : ledger.leases()) {
      boolean hasLapsed = lease.hasLapsed(now, machine);
      if (hasLapsed || dead.contains(lease.holder().id())) {
        buried += abandon(ledger, lease).isBurial() ? 1 : 0;
        line.noteFreed(hasLapsed ? lease.expiresMillis() : now);
      } else if (lease.isFromTheFuture(now)) {
        // Its holder may well be alive, and gets one more lease by the new clock to show it.
        ledger.renew(lease, lease.holder());
      }
    }
    for (String id : dead) {
      line.leave(id);
    }
    return buried;
  }

  private FinishResult abandon(LeaseTable ledger, Lease lease) {
    ledger.remove(lease);
    return VerbRules.of(context, lease.request()).abandon(lease);
  }

  private WaitQueue line() {
    return new WaitQueue(context, request.key());
  }
}
