package dev.loam.server.api;

import static java.util.Objects.requireNonNullElse;

import dev.loam.Key;
import dev.loam.Lifetime;
import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.backend.Session;
import dev.loam.internal.commands.retry.Reservations;
import dev.loam.internal.commands.topics.TopicCommands;
import dev.loam.internal.commands.tree.Lifetimes;
import dev.loam.internal.commands.tree.Lists;
import dev.loam.internal.commands.tree.Reads;
import dev.loam.internal.commands.tree.Writes;
import dev.loam.internal.machine.Command;
import dev.loam.internal.machine.Editor;
import dev.loam.internal.value.Limits;
import dev.loam.server.http.Answer;
import dev.loam.server.http.Fields;
import dev.loam.server.http.Request;
import dev.loam.server.http.Response;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The body of {@code POST /v1/txn}: conditions and operations, which make one commit. */
record Txn(List<Command<?>> conditions, List<Command<?>> operations) {
  static Answer answer(Request request) {
    request.allowParameters("rehearse");
    Txn txn = Fields.read("the transaction", request.json(), Txn::read);
    List<Command<?>> steps = new ArrayList<>(txn.operations);
    Reads.Revision revision = new Reads.Revision();
    steps.add(revision);
    String reservation = request.header("Loam-Reservation");
    if (reservation != null) {
      steps.add(new Reservations.GiveWay(reservation));
    }
    Answer.Run<?> run =
        Results.of(
            txn.conditions, steps, results -> txn.respond(results.get(revision), results.all()));
    return request.isSet("rehearse") ? new Answer.Blocking(() -> rehearse(request, run)) : run;
  }

  /** Gives the reply that a commit would, from a private copy that is then thrown away. */
  private static <R> Response rehearse(Request request, Answer.Run<R> run) {
    try (Session session = request.backend().begin(Session.Mode.SHARED)) {
      return run.respond().apply(session.execute(request.guard(run.command())));
    }
  }

  private static Txn read(Fields body) {
    return new Txn(
        each("condition", body.list("conditions"), Txn::condition),
        each("operation", body.list("operations"), Txn::operation));
  }

  private static List<Command<?>> each(
      String what, List<Value> items, Function<Fields, Command<?>> reader) {
    List<Command<?>> commands = new ArrayList<>();
    for (Value item : items) {
      commands.add(Fields.read(what + " " + (commands.size() + 1), item, reader));
    }
    return commands;
  }

  private static Command<?> condition(Fields fields) {
    Key key = fields.key("key");
    Value exists = fields.optional("exists");
    if (exists != null) {
      return Reads.Check.that(key, exists.asBoolean() ? Reads.Check.PRESENT : Reads.Check.ABSENT);
    }
    return Reads.Check.that(key, Limits.checkRevision(fields.required("revision").asLong()));
  }

  private static Command<?> operation(Fields fields) {
    String op = fields.required("op").asString();
    Key key = fields.key("key");
    return switch (op) {
      case "get" -> new Reads.Get(key);
      case "entry" -> new Reads.Describe(key, Reads.Detail.VALUE);
      case "stat" -> new Reads.Describe(key, Reads.Detail.SCALAR);
      case "keys" -> {
        Value limit = requireNonNullElse(fields.optional("limit"), Value.NULL);
        yield new Reads.Keys(
            key,
            fields.text("after").orElse(null),
            limit.equals(Value.NULL) ? Integer.MAX_VALUE : TreeRoutes.pageSize(limit.asString()));
      }
      case "put" ->
          new Writes.Put(TreeRoutes.beneathRoot(key), fields.required("value"), lifetime(fields));
      case "reference" ->
          new Writes.PutReference(
              TreeRoutes.beneathRoot(key), fields.key("target"), lifetime(fields));
      case "merge" -> new Writes.Merge(key, fields.required("value"), lifetime(fields));
      case "delete" -> new Writes.Delete(TreeRoutes.beneathRoot(key));
      case "append" -> new Lists.Push(key, Editor.End.BACK, items(fields), lifetime(fields));
      case "prepend" -> new Lists.Push(key, Editor.End.FRONT, items(fields), lifetime(fields));
      case "pop" -> new Lists.Take(key, Editor.End.BACK);
      case "shift" -> new Lists.Take(key, Editor.End.FRONT);
      case "remove" -> new Lists.Remove(key, fields.required("value"));
      case "increment" ->
          new Writes.Increment(
              key, requireNonNullElse(fields.optional("value"), Value.of(1)), lifetime(fields));
      case "expire" ->
          new Lifetimes.Expire(key, requireNonNullElse(lifetime(fields), Lifetime.sticky()));
      case "publish" -> new TopicCommands.Publish(key, fields.required("value"));
      default ->
          throw LoamException.invalid(
              "the op must be get, entry, stat, keys, put, reference, merge, delete, append,"
                  + " prepend, pop, shift, remove, increment, expire or publish");
    };
  }

  private static @Nullable Lifetime lifetime(Fields fields) {
    return TreeRoutes.lifetime(fields.text("ttl").orElse(null), fields.text("idle").orElse(null));
  }

  private static Value items(Fields fields) {
    return fields
        .typed("values", Value.Type.LIST)
        .orElseGet(() -> Value.list(fields.required("value")));
  }

  private Response respond(long revision, List<@Nullable Object> results) {
    List<Value> shown = new ArrayList<>();
    for (int i = 0; i < operations.size(); i++) {
      Command<?> operation = operations.get(i);
      boolean givesOnlyTheRevision =
          operation instanceof Writes.Put
              || operation instanceof Writes.PutReference
              || operation instanceof Writes.Merge
              || operation instanceof Lists.Push;
      Value result =
          givesOnlyTheRevision
              ? null
              : operation.encodeUntypedResult(results.get(conditions.size() + i));
      shown.add(Value.object(result == null ? Map.of() : Map.of("value", result)));
    }
    return Response.json(
        200, Value.object(Map.of("revision", Value.of(revision), "results", Value.list(shown))));
  }
}
