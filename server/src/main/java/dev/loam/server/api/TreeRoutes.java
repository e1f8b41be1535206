package dev.loam.server.api;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.loam.Durations;
import dev.loam.Key;
import dev.loam.Lifetime;
import dev.loam.LoamException;
import dev.loam.Policy;
import dev.loam.Value;
import dev.loam.internal.commands.tree.Lifetimes;
import dev.loam.internal.commands.tree.Lists;
import dev.loam.internal.commands.tree.NodeDescription;
import dev.loam.internal.commands.tree.Reads;
import dev.loam.internal.commands.tree.Writes;
import dev.loam.internal.machine.Command;
import dev.loam.internal.machine.Editor;
import dev.loam.server.http.Answer;
import dev.loam.server.http.Fields;
import dev.loam.server.http.Problem;
import dev.loam.server.http.Request;
import dev.loam.server.http.Response;
import dev.loam.server.http.Route;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The routes on one key: {@code /v1/tree}. */
public final class TreeRoutes {
  private static final int PAGE_NAMES = 1_000;

  private static final String PATH = "/v1/tree/{key}";
  private static final int MOST_PAGE_NAMES = 10_000;
  private static final String MERGE_PATCH = "application/merge-patch+json";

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
    if (request.isSet("keys")) {
      return keys(request);
    } else if (request.hasOnly("stat")) {
      return stat(request.key(), Preconditions.of(request));
    } else if (request.hasOnly("policy")) {
      return Answer.json(new Lifetimes.GetPolicy(request.key()));
    } else if (request.hasOnly("export")) {
      return TreeRead.answer(request, TreeRead.View.EXPORT);
    } else if (request.hasOnly("entry")) {
      return TreeRead.answer(request, TreeRead.View.ENTRY);
    }
    request.allowParameters("keys", "stat", "policy", "export", "entry");
    return TreeRead.answer(request, TreeRead.View.VALUE);
  }

  /** A deadline moves with each renewal, so the tag does not vouch for a cached copy. */
  private static Answer stat(Key key, Preconditions conditions) {
    return Answer.run(
        new Reads.Describe(key, Reads.Detail.SCALAR),
        result -> {
          NodeDescription node = found(key, result);
          long revision = node.stat().revision();
          return conditions.matchHolds(revision)
              ? Response.json(200, node.toValue()).withTag(revision)
              : Preconditions.failed();
        });
  }

  private static Answer keys(Request request) {
    request.allowParameters("keys", "after", "limit");
    Key key = request.key();
    String given = request.parameter("limit");
    int limit = given == null ? PAGE_NAMES : pageSize(given);
    return Answer.run(
        new Reads.Keys(key, request.parameter("after"), limit + 1L),
        result -> {
          List<Value> names = found(key, result).asList();
          boolean hasMore = names.size() > limit;
          Value page = Value.list(hasMore ? names.subList(0, limit) : names);
          Value next = hasMore ? names.get(limit - 1) : Value.NULL;
          Response response = Response.json(200, Value.object(Map.of("keys", page, "next", next)));
          if (!hasMore) {
            return response;
          }
          String query = "keys&limit=" + limit + "&after=" + Request.encode(next.asString());
          return response.with("Link", "<?" + request.keyParameters() + query + ">; rel=\"next\"");
        });
  }

  static int pageSize(String text) {
    if (!text.matches("[1-9][0-9]{0,4}") || Integer.parseInt(text) > MOST_PAGE_NAMES) {
      throw LoamException.invalid("the limit must be from 1 to " + MOST_PAGE_NAMES);
    }
    return Integer.parseInt(text);
  }

  private static Answer put(Request request) {
    if (request.hasOnly("policy")) {
      return setPolicy(request, Policy.fromValue(request.json()));
    }
    request.allowParameters("ttl", "idle", "policy", "reference");
    Key key = beneathRoot(request.key());
    if (request.isSet("reference")) {
      Key target = Key.of(Fields.strings("the target", request.json()));
      return store(request, key, new Writes.PutReference(key, target, lifetime(request)));
    }
    return store(request, key, new Writes.Put(key, request.json(), lifetime(request)));
  }

  private static Answer patch(Request request) {
    request.allowParameters("ttl", "idle");
    String type = requireNonNullElse(request.header("Content-Type"), MERGE_PATCH);
    if (type.toLowerCase(Locale.ROOT).startsWith("application/json-patch")) {
      // As a merge patch, its list of operations would replace the value.
      throw new Problem(415, LoamException.Kind.INVALID, "send a JSON Merge Patch (RFC 7396)")
          .with("Accept-Patch", MERGE_PATCH);
    }
    Key key = request.key();
    Reads.Exists exists = new Reads.Exists(key);
    Reads.Describe describe = new Reads.Describe(key, Reads.Detail.METADATA);
    return commit(
        request,
        key,
        List.of(exists, new Writes.Merge(key, request.json(), lifetime(request)), describe),
        results -> {
          Response response = stored(results.get(exists));
          return results
              .get(describe)
              .map(node -> response.withTag(node.stat().revision()))
              .orElse(response);
        });
  }

  private static Answer post(Request request) {
    Key key = request.key();
    if (request.has("incr")) {
      request.allowParameters("incr", "ttl", "idle");
      String amount = requireNonNull(request.parameter("incr")).strip();
      Value step = Value.of(amount.isEmpty() ? "1" : amount);
      return giving(request, key, new Writes.Increment(key, step, lifetime(request)));
    } else if (request.hasOnly("pop")) {
      return giving(request, key, new Lists.Take(key, Editor.End.BACK));
    } else if (request.hasOnly("shift")) {
      return giving(request, key, new Lists.Take(key, Editor.End.FRONT));
    } else if (request.hasOnly("remove")) {
      return ifFound(request, key, new Lists.Remove(key, request.json()));
    } else if (request.has("expire")) {
      return ifFound(request, key, new Lifetimes.Expire(key, newLifetime(request)));
    }
    request.allowParameters(
        "ttl", "idle", "each", "front", "incr", "pop", "shift", "remove", "expire");
    Value items = request.isSet("each") ? request.json() : Value.list(request.json());
    Editor.End end = request.isSet("front") ? Editor.End.FRONT : Editor.End.BACK;
    return store(request, key, new Lists.Push(key, end, items, lifetime(request)));
  }

  private static Answer delete(Request request) {
    if (request.hasOnly("policy")) {
      return setPolicy(request, Policy.NONE);
    }
    request.allowParameters("policy");
    Key key = beneathRoot(request.key());
    return ifFound(request, key, new Writes.Delete(key));
  }

  private static Answer setPolicy(Request request, Policy policy) {

    return Answer.run(
        new Lifetimes.SetPolicy(request.key(), policy), before -> Response.empty(204));
  }

  /** Answers whether a write has created its key, and with the revision that it gives. */
  private static Answer store(Request request, Key key, Command<Long> write) {
    Reads.Exists exists = new Reads.Exists(key);
    return commit(
        request,
        key,
        List.of(exists, write),
        results -> stored(results.get(exists)).withTag(results.get(write)));
  }

  /** Answers with what an edit gives. */
  private static <R> Answer giving(Request request, Key key, Command<R> edit) {
    return commit(
        request,
        key,
        List.of(edit),
        results ->
            Response.json(
                200, found(key, Optional.ofNullable(edit.encodeResult(results.get(edit))))));
  }

  /** Answers for an edit that gives whether it found what it was to change. */
  private static Answer ifFound(Request request, Key key, Command<Boolean> edit) {
    return commit(
        request,
        key,
        List.of(edit),
        results -> {
          if (results.get(edit)) {
            return Response.empty(204);
          }
          throw edit instanceof Lists.Remove
              ? new Problem(404, LoamException.Kind.MISSING, "there is no such item in " + key)
              : Problem.missing(key);
        });
  }

  private static Answer commit(
      Request request, Key key, List<Command<?>> steps, Function<Results, Response> respond) {
    // Ahead of the conditions, whose failure would otherwise hide that the token is the obstacle.
    request.caller().access().checkWrite(key);
    return Results.of(Preconditions.of(request).checks(key), steps, respond);
  }

  /** A URL built from an unset variable must not cost the whole store. */
  static Key beneathRoot(Key key) {
    if (key.isRoot()) {
      throw LoamException.invalid("the whole tree cannot be replaced or deleted; give a key");
    }
    return key;
  }

  private static @Nullable Lifetime lifetime(Request request) {
    return lifetime(request.parameter("ttl"), request.parameter("idle"));
  }

  /** Returns the lifetime that a ttl or an idle time gives, or null if there is neither. */
  static @Nullable Lifetime lifetime(@Nullable String ttl, @Nullable String idle) {
    if (ttl != null && idle != null) {
      throw LoamException.invalid("give either ttl or idle, not both");
    } else if (ttl != null) {
      return ttl.equals("never") ? Lifetime.sticky() : Lifetime.ttl(Durations.parse(ttl));
    }
    return idle == null ? null : Lifetime.idle(Durations.parse(idle));
  }

  /** Reads {@code ?expire=5m}, {@code ?expire=never} or {@code ?expire&idle=5m}. */
  private static Lifetime newLifetime(Request request) {
    request.allowParameters("expire", "idle");
    String expire = requireNonNull(request.parameter("expire"));
    String idle = request.parameter("idle");
    return requireNonNull(lifetime(expire.isEmpty() && idle != null ? null : expire, idle));
  }

  private static Response stored(boolean existed) {
    return Response.empty(existed ? 204 : 201);
  }

  private static <T> T found(Key key, Optional<T> result) {
    return result.orElseThrow(() -> Problem.missing(key));
  }
}
