package dev.loam.server.http;

import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.internal.value.Packed;
import dev.loam.server.audit.Action;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Finds the route for a method and a path. */
final class Router {
  /**
   * The routes of one path.
   *
   * @param prefix the fixed part of the path
   */
  record Resource(String prefix, boolean takesRest, Map<String, Route> methods) {
    boolean matches(String path) {
      return path.startsWith(prefix)
          && (path.length() == prefix.length()
              || (takesRest && path.charAt(prefix.length()) == '/'));
    }

    /** Returns the route for a method, or else a route that answers 404, 405 or OPTIONS. */
    Route route(String method) {
      Route route = methods.get(method.equals("HEAD") ? "GET" : method);
      return route != null ? route : new Route(method, prefix, this::allowed);
    }

    /** Describes a request for the audit log. The query may hold values, and is left out. */
    Action action(String method, Target target) {
      boolean isKnown = methods.containsKey(method);
      return new Action(
          isKnown ? method + " " + prefix : "request", isKnown && takesRest ? keyOf(target) : null);
    }

    private @Nullable Key keyOf(Target target) {
      if (target.path().length() + target.query().length() > LONGEST_AUDITED_URL) {
        return null;
      }
      try {
        List<String> inQuery = target.parameters().get("key");
        return inQuery != null
            ? Key.of(inQuery)
            : Packed.key(target.segments(prefix.length()).toArray(new byte[0][]));
      } catch (LoamException malformed) {
        return null;
      }
    }

    private Answer allowed(Request request) {
      Set<String> names = new TreeSet<>(methods.keySet());
      names.add("OPTIONS");
      if (names.contains("GET")) {
        names.add("HEAD");
      }
      String allow = String.join(", ", names);
      if (request.method().equals("OPTIONS")
          && (!methods.isEmpty() || request.path().equals("*"))) {
        return Response.empty(204).with("Allow", allow);
      } else if (methods.isEmpty()) {
        throw new Problem(404, LoamException.Kind.MISSING, "there is no such route");
      }
      throw new Problem(405, LoamException.Kind.INVALID, "this path takes only " + allow)
          .with("Allow", allow);
    }
  }

  /** Anybody can be refused, and must not fill the audit log's disk any faster than that. */
  private static final int LONGEST_AUDITED_URL = 2048;

  private static final Resource NONE = new Resource("", true, Map.of());

  private final List<Resource> resources;

  Router(List<Route> routes) {
    Map<String, Resource> byPath = new HashMap<>();
    for (Route route : routes) {
      Resource resource = byPath.computeIfAbsent(route.path(), Router::resource);
      if (resource.methods.put(route.method(), route) != null) {
        throw new IllegalArgumentException("two routes for " + route.method() + " " + route.path());
      }
    }
    resources = new ArrayList<>(byPath.values());
    resources.sort(
        Comparator.comparingInt((Resource resource) -> -resource.prefix.length())
            .thenComparing(Resource::takesRest));
  }

  private static Resource resource(String path) {
    String prefix = path.replace(Route.REST, "");
    return new Resource(prefix, path.endsWith(Route.REST), new HashMap<>());
  }

  Resource find(String path) {
    for (Resource resource : resources) {
      if (resource.matches(path)) {
        return resource;
      }
    }
    return NONE;
  }
}
