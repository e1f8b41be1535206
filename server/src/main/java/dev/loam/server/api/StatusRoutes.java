package dev.loam.server.api;

import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.commands.tree.Reads;
import dev.loam.server.http.Answer;
import dev.loam.server.http.Problem;
import dev.loam.server.http.Request;
import dev.loam.server.http.Response;
import dev.loam.server.http.Route;
import dev.loam.server.monitor.WriteProbe;
import dev.loam.server.net.Metrics;
import dev.loam.server.net.Services;
import java.util.List;
import java.util.Map;

/** The routes on the server itself: its health, its metrics and its description. */
public final class StatusRoutes {
  private StatusRoutes() {}

  public static List<Route> routes(Services services, WriteProbe probe) {
    return List.of(
        new Route(
            "GET",
            "/healthz",
            Route.Audience.ANYBODY,
            request -> request.isSet("write") ? writable(probe) : health()),
        new Route("GET", Metrics.PATH, request -> metrics(request, services.metrics())),
        new Route(
            "GET",
            "/openapi.json",
            request -> new Answer.Blocking(() -> Response.json(200, Description.document()))));
  }

  /** The server is ready if it can read its store. Strangers are not told why it cannot. */
  private static Answer health() {
    return new Answer.Run<>(
        new Reads.Revision(),
        revision -> ok(),
        failure ->
            Problem.responseTo(
                failure instanceof LoamException
                    ? new LoamException(LoamException.Kind.UNAVAILABLE, "the store is not ready")
                    : failure),
        null);
  }

  private static Answer writable(WriteProbe probe) {
    return new Answer.Blocking(
        () ->
            probe.succeeds()
                ? ok()
                : Problem.responseTo(
                    new LoamException(
                        LoamException.Kind.UNAVAILABLE,
                        "the store takes no writes; the server's log says why")));
  }

  private static Response ok() {
    return Response.json(200, Value.object(Map.of("status", Value.of("ok"))));
  }

  private static Answer metrics(Request request, Metrics metrics) {
    Key scope = request.caller().access().scope();
    if (!scope.isRoot()) {
      throw new LoamException(
          LoamException.Kind.DENIED,
          "the metrics tell of the whole store, and the token is limited to " + scope);
    }
    return new Answer.Blocking(() -> Response.of(200, Metrics.CONTENT_TYPE, metrics.scrape()));
  }
}
