package dev.loam.server.api;

import dev.loam.Key;
import dev.loam.Value;
import dev.loam.internal.backend.Session;
import dev.loam.internal.commands.retry.Reservations;
import dev.loam.internal.commands.tree.Reads;
import dev.loam.internal.machine.Command;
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
record Txn(List<Command<?>> conditions, List<Txn.Step> operations) {
  /** One of the operations, and its command. */
  record Step(TreeOperation<?> operation, Command<?> command) {}

  static Answer answer(Request request) {
    request.allowParameters("rehearse");
    Txn txn = Fields.read("the transaction", request.json(), Txn::read);
    List<Command<?>> steps = new ArrayList<>();
    txn.operations.forEach(step -> steps.add(step.command));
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

  private static <T> List<T> each(String what, List<Value> items, Function<Fields, T> reader) {
    List<T> read = new ArrayList<>();
    for (Value item : items) {
      read.add(Fields.read(what + " " + (read.size() + 1), item, reader));
    }
    return read;
  }

  private static Command<?> condition(Fields fields) {
    Key key = fields.key("key");
    Value find = fields.optional("find");
    if (find != null) {
      return FindRoutes.condition(key, find, fields);
    }
    Value exists = fields.optional("exists");
    if (exists != null) {
      return Reads.Check.that(key, exists.asBoolean() ? Reads.Check.PRESENT : Reads.Check.ABSENT);
    }
    return Reads.Check.that(key, Limits.checkRevision(fields.required("revision").asLong()));
  }

  private static Step operation(Fields fields) {
    TreeOperation<?> operation = TreeOperations.named(fields.required("op").asString());
    return new Step(
        operation, operation.command().apply(fields.key("key"), new Operands.InTxn(fields)));
  }

  private Response respond(long revision, List<@Nullable Object> results) {
    List<Value> shown = new ArrayList<>();
    for (int i = 0; i < operations.size(); i++) {
      Step step = operations.get(i);
      Value result =
          step.operation.showsResult()
              ? step.command.encodeUntypedResult(results.get(conditions.size() + i))
              : null;
      shown.add(Value.object(result == null ? Map.of() : Map.of("value", result)));
    }
    return Response.json(
        200, Value.object(Map.of("revision", Value.of(revision), "results", Value.list(shown))));
  }
}
