package dev.loam.server.compat.humus;

import static java.time.temporal.ChronoUnit.SECONDS;
import static java.util.stream.Collectors.joining;

import dev.loam.Durations;
import dev.loam.Key;
import dev.loam.Lifetime;
import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.commands.humus.Entities;
import dev.loam.internal.commands.humus.EntityPath;
import dev.loam.server.compat.speedy.NumericDurations;
import dev.loam.server.http.Answer;
import dev.loam.server.http.Problem;
import dev.loam.server.http.Request;
import dev.loam.server.http.Response;
import dev.loam.server.http.Route;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Humus's requests. Every path of the listener is a place for entities. */
public final class HumusRoutes {
  static final Key ROOT = Key.of("humus");

  private static final Logger LOG = LoggerFactory.getLogger(HumusRoutes.class);
  private static final String PATH = "/{key}";
  private static final String LIFETIME = "HUMUS_LIFETIME";

  private final Lifetime fallback;
  private final Entities.Renewing renewing;

  private HumusRoutes(Lifetime fallback, Entities.Renewing renewing) {
    this.fallback = fallback;
    this.renewing = renewing;
  }

  /** Returns the routes, and refuses a bad setting in the environment. */
  public static List<Route> routes(Map<String, String> environment) {
    Value seconds = Value.of(environment.getOrDefault(LIFETIME, "60"));
    HumusRoutes door =
        new HumusRoutes(
            Lifetime.idle(NumericDurations.parse(LIFETIME, seconds, SECONDS)),
            environment.containsKey("HUMUS_REFRESH_CHILD_ENTITIES")
                ? Entities.Renewing.ALL_BENEATH
                : Entities.Renewing.OWN_PATH);
    return List.of(
        new Route("POST", PATH, door::add),
        new Route("GET", PATH, request -> request.has("id") ? fetch(request) : door.list(request)),
        new Route("PUT", PATH, HumusRoutes::replace),
        new Route("DELETE", PATH, request -> request.has("id") ? remove(request) : clear(request)));
  }

  private Answer add(Request request) {
    request.allowParameters("lifetime", "also");
    List<String> path = withoutEmpty(request.segments());
    EntityPath place = EntityPath.of(ROOT, path);
    List<EntityPath> also =
        request.parameters("also").stream().map(HumusRoutes::otherPlace).toList();
    return Answer.run(
        new Entities.Add(place, also, request.json(), lifetime(request), fallback),
        id -> {
          LOG.debug("created entity {} at {}", id, place.key());
          String location = path.stream().map(Request::encode).collect(joining("/", "/", "?id="));
          return Response.text(201, "OK").with("Location", location + id);
        });
  }

  private Answer list(Request request) {
    request.allowParameters("id");
    EntityPath place = place(request);
    return Answer.run(
        new Entities.Gather(place, renewing),
        result -> {
          for (long id : result.renewed()) {
            logRenewal(id, place);
          }
          return Response.json(200, Value.list(result.values()));
        });
  }

  private static Answer fetch(Request request) {
    request.allowParameters("id");
    EntityPath place = place(request);
    long id = id(request);
    return Answer.run(
        new Entities.Fetch(place, id),
        value -> {
          if (value.isEmpty()) {
            throw missing(place, id);
          }
          logRenewal(id, place);
          return Response.json(200, value.get());
        });
  }

  private static Answer replace(Request request) {
    request.allowParameters("id", "lifetime");
    EntityPath place = place(request);
    long id = id(request);
    return Answer.run(
        new Entities.Replace(place, id, request.json(), lifetime(request)),
        existed -> {
          if (!existed) {
            throw missing(place, id);
          }
          logRenewal(id, place);
          return Response.text(200, "OK");
        });
  }

  private static Answer remove(Request request) {
    request.allowParameters("id");
    EntityPath place = place(request);
    long id = id(request);
    return Answer.ifFound(new Entities.Remove(place, id), () -> missing(place, id));
  }

  private static Answer clear(Request request) {
    request.allowParameters("id");
    return Answer.run(new Entities.Clear(place(request)), unused -> Response.empty(204));
  }

  private static EntityPath place(Request request) {
    return EntityPath.of(ROOT, withoutEmpty(request.segments()));
  }

  private static EntityPath otherPlace(String path) {
    if (!path.startsWith("/")) {
      throw LoamException.invalid("also takes a path that starts with a slash, such as /b/c");
    }
    return EntityPath.of(ROOT, withoutEmpty(List.of(path.substring(1).split("/", -1))));
  }

  /** Drops trailing slashes. An empty segment before a name is most likely an unset variable. */
  private static List<String> withoutEmpty(List<String> segments) {
    int size = segments.size();
    while (size > 0 && segments.get(size - 1).isEmpty()) {
      size--;
    }
    if (segments.subList(0, size).contains("")) {
      throw LoamException.invalid("the path has an empty segment; remove the extra slash");
    }
    return segments.subList(0, size);
  }

  private static long id(Request request) {
    String id = request.parameter("id");
    if (id == null || !id.matches("[0-9]{1,18}")) {
      throw LoamException.invalid("name the entity by the ?id= that its Location header gave");
    }
    return Long.parseLong(id);
  }

  private static @Nullable Lifetime lifetime(Request request) {
    String duration = request.parameter("lifetime");
    return duration == null ? null : Lifetime.idle(Durations.parse(duration));
  }

  private static Problem missing(EntityPath place, long id) {
    return new Problem(
        404, LoamException.Kind.MISSING, "there is no entity " + id + " at " + place.key());
  }

  private static void logRenewal(long id, EntityPath place) {
    LOG.debug("renewed entity {} through {}", id, place.key());
  }
}
