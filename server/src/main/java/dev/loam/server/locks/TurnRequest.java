package dev.loam.server.locks;

import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.backend.Interest;
import dev.loam.internal.commands.steps.Decision;
import dev.loam.internal.commands.steps.Holder;
import dev.loam.internal.commands.steps.LeaseCommands;
import dev.loam.internal.commands.steps.StepRequest;
import dev.loam.internal.commands.tree.Reads;
import dev.loam.internal.machine.Command;
import dev.loam.internal.steps.ReleaseWait;
import dev.loam.server.http.Answer;
import dev.loam.server.http.Request;
import dev.loam.server.http.Response;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A request for any step but a claim. It stays unanswered while the key is busy, if it asks to. */
final class TurnRequest {
  private final Request request;
  private final StepFields step;
  private final Holder holder;
  private final List<Value> held;
  private final boolean waits;
  private final long waitMillis;
  private final long startNanos = System.nanoTime();

  /**
   * Starts the request's patience.
   *
   * @param waits whether the caller takes a place in line at a busy key
   */
  TurnRequest(
      Request request,
      StepFields step,
      Holder holder,
      List<Value> held,
      boolean waits,
      Optional<String> waitFor) {
    this.request = request;
    this.step = step;
    this.holder = holder;
    this.held = held;
    this.waits = waits;
    this.waitMillis = waitFor.map(ClaimRequest::patienceMillis).orElse(0L);
    if (waitMillis > 0 && !waits) {
      throw LoamException.invalid("waitFor needs a place in line; add wait and an id");
    }
  }

  Answer answer() {
    return new Answer.Blocking(this::ask);
  }

  /** A read settles a skip, and a waiter's next look, without a commit. */
  private Answer ask() {
    StepRequest asked = step.request(request::execute);
    long revision = waitMillis > 0 ? request.backend().execute(new Reads.Revision()) : 0;
    Command<Decision> peek = new LeaseCommands.Peek(asked, "", waits ? holder.id() : "");
    Decision decision = LockRoutes.look(request, peek, holder, held);
    if (decision == null) {
      LeaseCommands.Begin begin = new LeaseCommands.Begin(asked, holder, List.of());
      Command<Decision> write = waits ? new LeaseCommands.Join(begin) : begin;
      // An idempotency key stands for one write, so that gives the answer.
      if (waitMillis == 0 || request.header("Idempotency-Key") != null) {
        return Answer.run(write, this::respond);
      }
      decision = request.execute(write);
    }
    long leftMillis = waitMillis - (System.nanoTime() - startNanos) / 1_000_000;
    if (decision.outcome() != Decision.Outcome.BUSY || leftMillis <= 0) {
      return respond(decision);
    }
    long millis = Math.min(leftMillis, ReleaseWait.untilLook(decision));
    return new Answer.Sleep(
        Interest.releases(asked.key()), revision, millis, answer(), respond(decision));
  }

  private Response respond(Decision decision) {
    if (!waits || decision.outcome() != Decision.Outcome.BUSY) {
      return LockRoutes.respond(request.key(), decision);
    }
    Map<String, Value> reply = new HashMap<>();
    reply.put("outcome", Value.of("waiting"));
    reply.put("ahead", Value.of(decision.ahead()));
    if (decision.leases().isEmpty()) {
      reply.put("dueInMillis", Value.of(decision.dueInMillis()));
    } else {
      reply.put("holder", Value.of(decision.lease().holder().label()));
    }
    return Response.json(200, Value.object(reply));
  }
}
