package dev.loam.server.http;

import dev.loam.LoamException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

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
