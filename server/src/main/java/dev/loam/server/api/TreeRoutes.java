package dev.loam.server.api;

import static java.util.Objects.requireNonNullElse;

import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.Policy;
import dev.loam.Value;
import dev.loam.internal.commands.tree.Lifetimes;
import dev.loam.internal.commands.tree.Reads;
import dev.loam.server.http.Answer;
import dev.loam.server.http.Problem;
import dev.loam.server.http.Request;
import dev.loam.server.http.Response;
import dev.loam.server.http.Route;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * The routes on one key: {@code /v1/tree}. Those that a transaction offers too are rows of {@link
 * TreeOperations}; here are only streamed reads, pages and policies.
 */
public final class TreeRoutes {
  private static final int PAGE_NAMES = 1_000;
  private static final String PATH = "/v1/tree/{key}";
  private static final String MERGE_PATCH = "application/merge-patch+json";

  private static final TreeMethod GET =
      new TreeMethod(
          "GET",
          request -> TreeRead.answer(request, TreeRead.View.VALUE),
          "keys",
          "find",
          "policy",
          "export",
          "entry",
          "history",
          "at");
  private static final TreeMethod PUT = new TreeMethod("PUT", null, "policy");
  private static final TreeMethod PATCH = new TreeMethod("PATCH", null);
  private static final TreeMethod POST = new TreeMethod("POST", null, "revert", "undo", "forget");
  private static final TreeMethod DELETE = new TreeMethod("DELETE", null, "policy");

  private TreeRoutes() {}

  public static List<Route> routes() {
    return List.of(
        new Route("GET", PATH, TreeRoutes::get),
        new Route("PUT", PATH, TreeRoutes::put),
        new Route("PATCH", PATH, TreeRoutes::patch),
        new Route("POST", PATH, TreeRoutes::post),
        new Route("DELETE", PATH, TreeRoutes::delete));
  }

  private static Answer get(Request request) {
    if (request.isSet("history")) {
      return HistoryRoutes.list(request);
    } else if (!request.has("policy")) {
      request.heedAt();
    }
    if (request.isSet("keys")) {
      return keys(request);
    } else if (request.isSet("find")) {
      return FindRoutes.get(request);
    } else if (request.hasOnly("policy")) {
      return Answer.json(new Lifetimes.GetPolicy(request.key()));
    } else if (request.hasOnly("export")) {
      return TreeRead.answer(request, TreeRead.View.EXPORT);
    } else if (request.hasOnly("entry")) {
      return TreeRead.answer(request, TreeRead.View.ENTRY);
    }
    return GET.answer(request);
  }

  private static Answer keys(Request request) {
    request.allowParameters("keys", "after", "limit");
    Key key = request.key();
    Reads.Keys asked = TreeOperations.keys(key, new Operands.InUrl(request), PAGE_NAMES);
    int limit = (int) asked.limit();
    return Answer.run(
        new Reads.Keys(key, asked.after(), limit + 1L),
        result -> {
          List<Value> names = TreeReplies.found(key, result).asList();
          boolean hasMore = names.size() > limit;
          Value page = Value.list(hasMore ? names.subList(0, limit) : names);
          Value next = hasMore ? names.get(limit - 1) : Value.NULL;
          Response response = Response.json(200, Value.object(Map.of("keys", page, "next", next)));
          if (!hasMore) {
            return response;
          }
          String query = "keys&limit=" + limit + "&after=" + Request.encode(next.asString());
          return response.with(
              "Link",
              "<?" + request.keyParameters() + request.atParameter() + query + ">; rel=\"next\"");
        });
  }

  private static Answer post(Request request) {
    if (request.has("revert")) {
      return HistoryRoutes.revert(request);
    } else if (request.hasOnly("undo")) {
      return HistoryRoutes.undo(request);
    }
    return request.hasOnly("forget") ? HistoryRoutes.forget(request) : POST.answer(request);
  }

  private static Answer put(Request request) {
    return request.hasOnly("policy")
        ? setPolicy(request, Policy.fromValue(request.json()))
        : PUT.answer(request);
  }

  private static Answer patch(Request request) {
    String type = requireNonNullElse(request.header("Content-Type"), MERGE_PATCH);
    if (type.toLowerCase(Locale.ROOT).startsWith("application/json-patch")) {
      // As a merge patch, its list of operations would replace the value.
      throw new Problem(415, LoamException.Kind.INVALID, "send a JSON Merge Patch (RFC 7396)")
          .with("Accept-Patch", MERGE_PATCH);
    }
    return PATCH.answer(request);
  }

  private static Answer delete(Request request) {
    return request.hasOnly("policy") ? setPolicy(request, Policy.NONE) : DELETE.answer(request);
  }

  private static Answer setPolicy(Request request, Policy policy) {
    return Answer.run(
        new Lifetimes.SetPolicy(request.key(), policy), before -> Response.empty(204));
  }
}
