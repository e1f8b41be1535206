package dev.loam.server.compat.speedy;

import static java.time.temporal.ChronoUnit.MINUTES;

import dev.loam.Key;
import dev.loam.Lifetime;
import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.commands.tree.Composites.Batch;
import dev.loam.internal.commands.tree.NodeDescription;
import dev.loam.internal.commands.tree.Reads;
import dev.loam.internal.commands.tree.Writes;
import dev.loam.internal.value.Packed;
import dev.loam.internal.value.json.JsonReader;
import dev.loam.server.http.Answer;
import dev.loam.server.http.Problem;
import dev.loam.server.http.Request;
import dev.loam.server.http.Response;
import dev.loam.server.http.Route;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Speedy KV's requests. Each of its keys is one name beneath {@code kv}. */
public final class SpeedyRoutes {
  private static final Key ROOT = Key.of("kv");
  private static final String PATH = "/kv/{key}";
  private static final String TENURE = "REST_CACHE_ENTRY_TENURE";
  private static final int STICKY = 1;
  private static final int TENURED = 2;

  private final Duration tenure;

  private SpeedyRoutes(Duration tenure) {
    this.tenure = tenure;
  }

  /** Returns the routes, and refuses a bad setting in the environment. */
  public static List<Route> routes(Map<String, String> environment) {
    Value minutes = Value.of(environment.getOrDefault(TENURE, "30"));
    SpeedyRoutes door = new SpeedyRoutes(NumericDurations.parse(TENURE, minutes, MINUTES));
    return List.of(
        new Route("POST", PATH, door::store),
        new Route("PUT", PATH, door::store),
        new Route("GET", PATH, SpeedyRoutes::get),
        new Route("DELETE", PATH, SpeedyRoutes::delete));
  }

  private Answer store(Request request) {
    request.allowParameters();
    if (!nameInPath(request).isEmpty()) {
      throw LoamException.invalid("write to /kv/, with the key in the body");
    }
    Value body = request.json();
    Value name = body.get("key").orElse(Value.NULL);
    if (name.type() != Value.Type.STRING || name.asString().isEmpty()) {
      throw LoamException.invalid("the body must be an object whose key is text that is not empty");
    }
    Value value =
        body.get("value").orElseThrow(() -> LoamException.invalid("the body has no value"));
    Key key = ROOT.child(name.asString());
    Reads.Exists exists = new Reads.Exists(key);
    Reads.Describe describe = new Reads.Describe(key, Reads.Detail.METADATA);
    Batch batch = Batch.of(exists, new Writes.Put(key, value, lifetime(body)), describe);
    return Answer.run(
        batch,
        results -> {
          int status = batch.resultOf(exists, results) ? 200 : 201;
          // A capacity may have evicted the key at once.
          return batch
              .resultOf(describe, results)
              .map(node -> entry(status, key, value, node))
              .orElseGet(() -> Response.empty(status))
              .with("Location", "/kv/" + Request.encode(name.asString()));
        });
  }

  private Lifetime lifetime(Value body) {
    Optional<Duration> ttl = minutes(body, "ttl");
    Optional<Duration> expiry = minutes(body, "expiry");
    if (ttl.isPresent() && expiry.isPresent() && !ttl.equals(expiry)) {
      throw LoamException.invalid("ttl and expiry are two names for one thing, and they differ");
    }
    Optional<Duration> given = ttl.or(() -> expiry);
    Optional<Value> type = field(body, "type");
    if (type.isEmpty()) {
      return Lifetime.ttl(given.orElse(tenure));
    } else if (isType(type.get(), TENURED)) {
      return Lifetime.ttl(
          given.orElseThrow(
              () -> LoamException.invalid("type 2 needs a ttl or an expiry, in minutes")));
    } else if (!isType(type.get(), STICKY)) {
      throw LoamException.invalid("the type must be 1 (sticky), 2 (tenured) or absent (temporary)");
    } else if (given.isPresent()) {
      throw LoamException.invalid("type 1 never expires, so it takes no ttl or expiry");
    }
    return Lifetime.sticky();
  }

  private static boolean isType(Value given, int type) {
    return given.equals(Value.of(type)) || given.equals(Value.of(Integer.toString(type)));
  }

  private static Optional<Duration> minutes(Value body, String name) {
    return field(body, name).map(amount -> NumericDurations.parse(name, amount, MINUTES));
  }

  private static Optional<Value> field(Value body, String name) {
    return body.get(name).filter(value -> !value.equals(Value.NULL));
  }

  private static Answer get(Request request) {
    Key key = keyInPath(request);
    Reads.Describe describe = new Reads.Describe(key, Reads.Detail.METADATA);
    // This read must not renew an idle key, and every other read of a whole value does.
    Reads.Export export = new Reads.Export(key, 0);
    Batch batch = Batch.of(describe, export);
    return Answer.run(
        batch,
        results -> {
          NodeDescription node =
              batch.resultOf(describe, results).orElseThrow(() -> Problem.missing(key));
          return entry(
              200, key, JsonReader.parse(Packed.bytes(batch.resultOf(export, results))), node);
        });
  }

  private static Response entry(int status, Key key, Value value, NodeDescription node) {
    Value expires = node.expiry();
    Value type = Value.of(expires.equals(Value.NULL) ? STICKY : TENURED);
    Value name = Value.of(key.name(ROOT.size()));
    return Response.json(
        status,
        Value.object(Map.of("key", name, "value", value, "type", type, "expires", expires)));
  }

  private static Answer delete(Request request) {
    request.allowParameters();
    Key key = keyInPath(request);
    return Answer.ifFound(new Writes.Delete(key), () -> Problem.missing(key));
  }

  private static Key keyInPath(Request request) {
    String name = nameInPath(request);
    if (name.isEmpty()) {
      throw LoamException.invalid("name a key, as in /kv/light");
    }
    return ROOT.child(name);
  }

  /** Keys are flat, so a slash is a part of the name whether or not it is encoded. */
  private static String nameInPath(Request request) {
    return String.join("/", request.segments());
  }
}
