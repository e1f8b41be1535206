package dev.loam.server.locks;

import dev.loam.Backoff;
import dev.loam.Durations;
import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.StepOptions;
import dev.loam.Value;
import dev.loam.internal.commands.steps.Decision;
import dev.loam.internal.commands.steps.Holder;
import dev.loam.internal.commands.steps.Lease;
import dev.loam.internal.commands.steps.LeaseCommands;
import dev.loam.internal.commands.steps.Retry;
import dev.loam.internal.commands.steps.RunEnding;
import dev.loam.internal.commands.steps.StepRequest;
import dev.loam.internal.commands.steps.Verb;
import dev.loam.internal.machine.Command;
import dev.loam.internal.steps.LeaseAcquirer;
import dev.loam.internal.value.Timestamps;
import dev.loam.server.http.Answer;
import dev.loam.server.http.Fields;
import dev.loam.server.http.Request;
import dev.loam.server.http.Response;
import dev.loam.server.http.Route;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Begins, renews, finishes and lists leases. */
public final class LockRoutes {
  private static final String PATH = "/v1/locks/{key}";
  private static final int MAX_LISTED = 1000;
  private static final int NO_EXIT = Integer.MIN_VALUE;

  private LockRoutes() {}

  public static List<Route> routes() {
    return List.of(
        new Route("GET", PATH, LockRoutes::list), new Route("POST", PATH, LockRoutes::post));
  }

  private static Answer post(Request request) {
    if (request.hasOnly("renew")) {
      String id = Fields.read(request, fields -> fields.requiredText("id"));
      return Answer.run(new LeaseCommands.Renew(request.key(), id, ""), reply -> ok(Map.of()));
    } else if (request.hasOnly("finish")) {
      return Fields.read(request, fields -> finish(request.key(), fields));
    } else if (request.hasOnly("leave")) {
      String id = Fields.read(request, fields -> fields.requiredText("id"));
      return Answer.run(new LeaseCommands.Leave(request.key(), id), reply -> ok(Map.of()));
    }
    request.allowParameters("renew", "finish", "leave");
    request.caller().access().checkWrite(request.key());
    return Fields.read(request, fields -> begin(request, fields));
  }

  private static Answer begin(Request request, Fields fields) {
    StepFields step = new StepFields(request.key(), fields);
    Optional<String> id = fields.text("id");
    Holder holder = holder(request, id, fields);
    List<Value> held = fields.list("held");
    boolean waits = flag(fields, "wait");
    if (waits && id.isEmpty()) {
      throw LoamException.invalid("wait needs an id, by which the next request finds its place");
    }
    Optional<String> waitFor = fields.text("waitFor");
    if (step.verb() != Verb.CLAIM) {
      return new TurnRequest(request, step, holder, held, waits, waitFor).answer();
    }
    StepRequest claim = step.request(request::execute);
    Command<Decision> peek = new LeaseCommands.Peek(claim, "", waits ? holder.id() : "");
    return new ClaimRequest(
            request,
            new LeaseCommands.Begin(claim, holder, List.of()),
            waitFor,
            () -> look(request, peek, holder, held),
            decision -> respond(claim.key(), decision))
        .answer();
  }

  /** Returns the decision that a read can reach, or null if the caller must ask with a write. */
  static @Nullable Decision look(
      Request request, Command<Decision> peek, Holder holder, List<Value> held) {
    Decision seen = request.execute(peek);
    List<Value> holders =
        seen.leases().stream().map(lease -> Value.of(lease.holder().id())).toList();
    if (!Collections.disjoint(holders, held)) {
      throw LeaseAcquirer.nested(request.key(), LoamException.Kind.INVALID);
    }
    return seen.outcome() == Decision.Outcome.OPEN || holders.contains(Value.of(holder.id()))
        ? null
        : seen;
  }

  static boolean flag(Fields fields, String name) {
    return fields.typed(name, Value.Type.BOOLEAN).map(Value::asBoolean).orElse(false);
  }

  private static Holder holder(Request request, Optional<String> givenId, Fields fields) {
    // A repeated request must find its own lease, and not be told that the key is busy.
    String retryKey = request.header("Idempotency-Key");
    String id =
        givenId.orElse(
            retryKey == null ? LeaseAcquirer.newHolderId() : StepRequest.variantOf(retryKey));
    long leaseMillis =
        fields
            .text("lease")
            .map(text -> Durations.parse(text).toMillis())
            .orElse(StepOptions.DEFAULTS.lease().toMillis());
    return new Holder(
        id, fields.text("holder").orElse("an HTTP client"), leaseMillis, "", "", false);
  }

  static Response respond(Key key, Decision decision) {
    Decision.Outcome outcome = decision.orRefuse(key).outcome();
    Map<String, Value> reply = new HashMap<>();
    reply.put("outcome", Value.of(outcome.name().toLowerCase(Locale.ROOT)));
    if (outcome == Decision.Outcome.RUN) {
      Lease lease = decision.lease();
      reply.put("id", Value.of(lease.holder().id()));
      reply.put("fence", Value.of(lease.fence()));
      reply.put("runId", Value.of(lease.runId()));
      reply.put("attempt", Value.of(lease.attempt()));
      reply.put("leaseMillis", Value.of(lease.holder().leaseMillis()));
    }
    if (decision.dueInMillis() > 0) {
      reply.put("dueInMillis", Value.of(decision.dueInMillis()));
    }
    if (decision.value() != null) {
      reply.put(outcome == Decision.Outcome.RUN ? "item" : "result", decision.value());
    }
    return ok(reply);
  }

  private static Answer finish(Key key, Fields fields) {
    String label = fields.text("ending").orElse(RunEnding.DONE.label());
    RunEnding ending =
        Arrays.stream(RunEnding.values())
            .filter(candidate -> candidate.label().equals(label))
            .findFirst()
            .orElseThrow(
                () ->
                    LoamException.invalid(
                        "ending must be done, failed, interrupted, timed-out or released"));
    int exit = fields.count("exit", NO_EXIT);
    Backoff backoff = fields.text("backoff").map(Backoff::parse).orElse(Backoff.DEFAULT);
    return Answer.run(
        new LeaseCommands.Finish(
                key,
                fields.requiredText("id"),
                ending,
                exit == NO_EXIT ? null : Value.of(exit),
                fields.optional("result"))
            .withOutput(fields.text("output").map(Value::of).orElse(null))
            .withRetry(new Retry(backoff, flag(fields, "giveUp"))),
        reply -> ok(Map.of("buried", Value.of(reply.orRefuse(key).isBurial()))));
  }

  private static Answer list(Request request) {
    request.allowParameters();
    return Answer.run(
        new LeaseCommands.Survey(request.key(), MAX_LISTED + 1),
        leases -> {
          List<Value> shown = leases.stream().limit(MAX_LISTED).map(LockRoutes::describe).toList();
          return ok(
              Map.of("locks", Value.list(shown), "more", Value.of(leases.size() > MAX_LISTED)));
        });
  }

  private static Value describe(Lease lease) {
    return Value.object(
        Map.of(
            "key", lease.key().toValue(),
            "verb", Value.of(lease.request().verb().label()),
            "holder", Value.of(lease.holder().label()),
            "fence", Value.of(lease.fence()),
            "runId", Value.of(lease.runId()),
            "attempt", Value.of(lease.attempt()),
            "started", Value.of(Timestamps.format(lease.startedMillis())),
            "expires", Value.of(Timestamps.format(lease.expiresMillis()))));
  }

  private static Response ok(Map<String, Value> members) {
    return Response.json(200, Value.object(members));
  }
}
