package dev.loam.internal.commands.steps;

import dev.loam.internal.commands.steps.Decision.Outcome;
import dev.loam.internal.machine.Context;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether a caller gets a lease, from its verb's {@link VerbRules}, the key's leases and
 * its {@link WaitQueue}.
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

  /** Returns the decision if reaching it needs no write, and else {@link Outcome#OPEN}. */
  Decision peek(String machine, String waiterId) {
    boolean waits = !waiterId.isEmpty();
    Decision skip = rules.skip();
    if (skip != null) {
      return waits && queue().has(waiterId) ? Decision.of(Outcome.OPEN, List.of()) : skip;
    }
    LeaseTable table = new LeaseTable(context, request.key());
    List<Lease> leases = looksInTurns(table) ? table.inTurn() : table.leases();
    long now = context.nowMillis();
    for (Lease lease : leases) {
      if (lease.hasLapsed(now, machine) || lease.isFromTheFuture(now)) {
        return Decision.of(Outcome.OPEN, leases);
      }
    }
    WaitQueue queue = queue();
    Decision refusal = refusal(leases, queue, waiterId);
    if (refusal == null) {
      return Decision.of(Outcome.OPEN, leases);
    }
    return waits && mustChangePlace(refusal, queue, waiterId)
        ? Decision.of(Outcome.OPEN, refusal.leases())
        : refusal.behind(queue.countAhead(waiterId));
  }

  /**
   * Returns whether the caller looks for dead holders among only a few of the leases. A claim that
   * has an item to take does not depend on the others, and is to cost the same beside any number.
   */
  private boolean looksInTurns(LeaseTable table) {
    return request.verb() == Verb.CLAIM && table.isCrowded() && rules.obstacle(List.of()) == null;
  }

  /** Returns whether a waiter that is refused must join the queue, renew its place, or leave. */
  private static boolean mustChangePlace(Decision refusal, WaitQueue queue, String waiterId) {
    if (refusal.outcome() != Outcome.BUSY) {
      return queue.has(waiterId);
    }
    return !queue.has(waiterId) || (refusal.isKeptForAnother() && queue.isRenewalDue(waiterId));
  }

  /** Like {@link #begin}, and gives the caller a place in the queue if the key is busy. */
  Decision beginOrJoin(Holder holder, List<String> dead) {
    Decision decision = begin(holder, dead);
    if (decision.outcome() != Outcome.BUSY) {
      return decision;
    }
    WaitQueue queue = queue();
    queue.join(request, holder);
    return decision.behind(queue.countAhead(holder.id()));
  }

  /**
   * Removes expired leases and those of dead holders, and gives the caller the lease if it can have
   * it.
   */
  Decision begin(Holder holder, List<String> dead) {
    context.access().checkWrite(request.key());
    LeaseTable table = new LeaseTable(context, request.key());
    Lease own = table.heldBy(holder.id());
    if (own != null) {
      table.renew(own, own.holder());
      Decision again = VerbRules.of(context, own.request()).repeat(own);
      if (again != null) {
        return again;
      }
      abandon(table, own);
    }
    WaitQueue queue = queue();
    long buried = settleOthers(table, queue, holder.machine(), dead);
    Decision decision = rules.skip();
    if (decision == null) {
      decision = refusal(looksInTurns(table) ? List.of() : table.leases(), queue, holder.id());
    }
    if (decision == null) {
      decision = rules.recordAndSkip();
    }
    if (decision == null) {
      queue.admit(holder.id());
      decision = rules.start(table, holder);
      table.add(decision.lease());
    } else if (decision.outcome() != Outcome.BUSY) {
      queue.leave(holder.id());
    }
    return decision.afterBurying(buried);
  }

  /** Returns why a step that is due cannot start, or null if it can. */
  private @Nullable Decision refusal(List<Lease> leases, WaitQueue queue, String callerId) {
    Outcome obstacle = rules.obstacle(leases);
    if (obstacle != null) {
      return Decision.of(obstacle, leases);
    }
    long dueInMillis = rules.opensMillis() - context.nowMillis();
    if (dueInMillis > 0) {
      return Decision.of(Outcome.BUSY, List.of()).dueIn(dueInMillis);
    }
    // Claims do not exclude each other, so they do not queue.
    Lease ahead = request.verb() == Verb.CLAIM ? null : queue.firstAhead(callerId);
    return ahead == null ? null : Decision.of(Outcome.BUSY, List.of(ahead));
  }

  private long settleOthers(LeaseTable table, WaitQueue queue, String machine, List<String> dead) {
    long now = context.nowMillis();
    long buried = 0;
    for (Lease lease : looksInTurns(table) ? takeTurn(table, dead) : table.leases()) {
      boolean hasLapsed = lease.hasLapsed(now, machine);
      if (hasLapsed || dead.contains(lease.holder().id())) {
        buried += abandon(table, lease).isBurial() ? 1 : 0;
        queue.noteFreed(hasLapsed ? lease.expiresMillis() : now);
      } else if (lease.isFromTheFuture(now)) {
        // Its holder may well be alive, and gets one more lease by the new clock to show it.
        table.renew(lease, lease.holder());
      }
    }
    for (String id : dead) {
      queue.leave(id);
    }
    return buried;
  }

  /**
   * Returns the leases whose turn it is, and those of the holders that the caller has found dead.
   */
  private static Collection<Lease> takeTurn(LeaseTable table, List<String> dead) {
    Map<String, Lease> byHolder = new TreeMap<>();
    for (Lease lease : table.inTurn()) {
      byHolder.put(lease.holder().id(), lease);
    }
    table.endTurn();
    for (String id : dead) {
      Lease lease = table.heldBy(id);
      if (lease != null) {
        byHolder.put(id, lease);
      }
    }
    return byHolder.values();
  }

  private FinishResult abandon(LeaseTable table, Lease lease) {
    table.remove(lease);
    FinishResult result = VerbRules.of(context, lease.request()).abandon(lease);
    LeaseCommands.Finish finish =
        new LeaseCommands.Finish(
            lease.key(), lease.holder().id(), RunEnding.INTERRUPTED, null, null);
    new RunLog(context, lease.key()).add(lease, finish, lease.renewedMillis());
    return result;
  }

  private WaitQueue queue() {
    return new WaitQueue(context, request.key(), rules.opensMillis());
  }
}
