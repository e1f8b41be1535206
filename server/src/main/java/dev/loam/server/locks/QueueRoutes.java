package dev.loam.server.locks;

import dev.loam.Durations;
import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.commands.steps.QueueCommands;
import dev.loam.internal.commands.steps.QueueCounts;
import dev.loam.internal.steps.QueueFailures;
import dev.loam.internal.value.Marks;
import dev.loam.server.http.Answer;
import dev.loam.server.http.Request;
import dev.loam.server.http.Response;
import dev.loam.server.http.Route;
import java.util.List;
import java.util.Map;

/** Counts a queue's items, adds delayed ones, and lists and retries its failures. */
public final class QueueRoutes {
  private static final String PATH = "/v1/queues/{key}";
  private static final int DEFAULT_LIMIT = 100;

  private QueueRoutes() {}

  public static List<Route> routes() {
    return List.of(
        new Route("GET", PATH, QueueRoutes::get), new Route("POST", PATH, QueueRoutes::post));
  }

  private static Answer get(Request request) {
    Key queue = queueOf(request);
    if (!request.isSet("failures")) {
      request.allowParameters("failures");
      return Answer.run(new QueueCommands.Count(queue), QueueRoutes::counts);
    }
    request.allowParameters("failures", "limit", "cursor");
    return Answer.run(
        new QueueCommands.ListFailures(
            queue, number(request, "cursor", 0), number(request, "limit", DEFAULT_LIMIT)),
        page ->
            ok(
                Map.of(
                    "failures",
                    Value.list(page.failures()),
                    "next",
                    page.next() == 0 ? Value.NULL : Value.of(Long.toString(page.next())))));
  }

  private static Response counts(QueueCounts backlog) {
    return ok(
        Map.of(
            "ready", Value.of(backlog.ready()),
            "delayed", Value.of(backlog.delayed()),
            "failed", Value.of(backlog.failed())));
  }

  private static Answer post(Request request) {
    Key queue = queueOf(request);
    if (request.hasOnly("retry")) {
      request.caller().access().checkWrite(queue);
      QueueFailures failures = new QueueFailures(request::execute, queue);
      return new Answer.Blocking(() -> ok(Map.of("retried", Value.of(failures.retry()))));
    }
    request.allowParameters("retry", "delay", "each");
    Value items = request.isSet("each") ? request.json() : Value.list(request.json());
    String delay = request.parameter("delay");
    long delayMillis = delay == null ? 0 : Durations.parse(delay).toMillis();
    return Answer.run(
        new QueueCommands.Enqueue(queue, Marks.plain(items), delayMillis, null),
        revision -> ok(Map.of("revision", Value.of(revision))));
  }

  private static Key queueOf(Request request) {
    if (request.key().isRoot()) {
      throw LoamException.invalid("a queue needs a key, as in /v1/queues/mail");
    }
    return request.key();
  }

  private static long number(Request request, String name, long ifAbsent) {
    String text = request.parameter(name);
    if (text == null) {
      return ifAbsent;
    }
    try {
      return Long.parseLong(text);
    } catch (NumberFormatException notANumber) {
      throw LoamException.invalid("?" + name + " takes a whole number, not " + Value.of(text));
    }
  }

  private static Response ok(Map<String, Value> members) {
    return Response.json(200, Value.object(members));
  }
}
