package dev.loam.server.api;

import dev.loam.Durations;
import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.commands.retry.Reservations;
import dev.loam.server.http.Answer;
import dev.loam.server.http.Fields;
import dev.loam.server.http.Request;
import dev.loam.server.http.Response;
import java.util.List;
import java.util.Map;

/** The queue for clients whose transactions keep losing: {@code /v1/reservations}. */
final class ReservationRoutes {
  private ReservationRoutes() {}

  static Answer reserve(Request request) {
    request.allowParameters();
    return Answer.run(
        Fields.read(request, ReservationRoutes::reservation),
        ahead -> Response.json(200, Value.object(Map.of("ahead", Value.of(ahead.longValue())))));
  }

  private static Reservations.Reserve reservation(Fields body) {
    List<Key> keys =
        body.required("keys").asList().stream()
            .map(names -> Key.of(Fields.strings("each key", names)))
            .toList();
    long leaseMillis = Durations.parse(body.requiredText("lease")).toMillis();
    return new Reservations.Reserve(body.requiredText("id"), leaseMillis, keys);
  }

  static Answer release(Request request) {
    request.allowParameters("id");
    String id = request.parameter("id");
    if (id == null) {
      throw LoamException.invalid("name the reservation with ?id=ID");
    }
    return Answer.run(new Reservations.Release(id), unused -> Response.empty(204));
  }
}
