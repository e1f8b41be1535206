package dev.loam.server.api;

import dev.loam.Event;
import dev.loam.LoamException;
import dev.loam.internal.backend.Interest;
import dev.loam.internal.commands.query.Query;
import dev.loam.internal.machine.StreamingCommand;
import dev.loam.server.http.Answer;
import dev.loam.server.http.Fields;
import dev.loam.server.http.Request;
import dev.loam.server.http.Response;
import dev.loam.server.http.Route;
import java.util.List;

/** The routes that take more than one key: queries, transactions and watches. */
public final class StoreRoutes {
  private StoreRoutes() {}

  public static List<Route> routes() {
    return List.of(
        new Route("POST", "/v1/query", StoreRoutes::query),
        new Route("POST", "/v1/txn", Txn::answer),
        new Route("POST", "/v1/reservations", ReservationRoutes::reserve),
        new Route("DELETE", "/v1/reservations", ReservationRoutes::release),
        new Route("GET", "/v1/watch/{key}", StoreRoutes::watch));
  }

  private static Answer query(Request request) {
    request.allowParameters();
    StreamingCommand query = Query.parse(Fields.strings("the query", request.json()));
    return Answer.print(request, query, Response.TEXT);
  }

  private static Answer watch(Request request) {
    request.allowParameters("after", "snapshot");
    if (request.isSet("snapshot") && request.has("after")) {
      throw LoamException.invalid("give either snapshot or after, not both");
    }
    return new Answer.Events(Interest.subtree(request.key()), Event::toValue);
  }
}
