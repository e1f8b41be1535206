package dev.loam.server.cluster;

import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.cluster.ClusterNode;
import dev.loam.cluster.Membership;
import dev.loam.internal.commands.tree.Reads;
import dev.loam.internal.machine.Access;
import dev.loam.internal.machine.Command;
import dev.loam.internal.machine.Context;
import dev.loam.internal.machine.LiveNode;
import dev.loam.internal.value.json.JsonWriter;
import dev.loam.server.audit.AuditTrail;
import dev.loam.server.http.Answer;
import dev.loam.server.http.Problem;
import dev.loam.server.http.Request;
import dev.loam.server.http.Response;
import dev.loam.server.http.Route;
import dev.loam.server.net.LocalRead;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The routes on the cluster's members, and the choice of a stale read. */
public final class ClusterRoutes {
  private static final String TREE = "/v1/tree/{key}";
  private static final String STALE = "stale";

  private final @Nullable ClusterNode node;

  /** Makes the routes of a node, or those of a single server, which say that it is none. */
  public ClusterRoutes(@Nullable ClusterNode node) {
    this.node = node;
  }

  public List<Route> routes() {
    return List.of(
        new Route("GET", "/v1/cluster", this::status),
        new Route("POST", "/v1/cluster/leader", this::transfer),
        new Route("DELETE", "/v1/cluster/members/{key}", this::remove));
  }

  /** Returns the route that reads the tree with {@code ?stale} added, and any other as it is. */
  public Route withStaleReads(Route route) {
    if (!route.method().equals("GET") || !route.path().equals(TREE)) {
      return route;
    }
    return new Route(
        "GET",
        TREE,
        request -> request.hasOnly(STALE) ? readStale(request) : route.handler().handle(request));
  }

  private ClusterNode node() {
    if (node == null) {
      throw new Problem(404, LoamException.Kind.MISSING, "this server is not a node of a cluster");
    }
    return node;
  }

  private Answer status(Request request) {
    request.allowParameters();
    if (!request.caller().access().scope().isRoot()) {
      throw denied();
    }
    Membership membership = node().membership();
    return new Answer.Blocking(() -> Response.json(200, membership.status()));
  }

  private Answer transfer(Request request) {
    Value body = request.json();
    if (body.type() != Value.Type.STRING) {
      throw LoamException.invalid(
          "the body must be a member's name as a JSON string, such as \"n2\"");
    }
    return change(
        request, "cluster_transfer", membership -> membership.transferLeadership(body.asString()));
  }

  private Answer remove(Request request) {
    List<String> names = request.segments();
    if (names.size() != 1) {
      throw LoamException.invalid("name one member, as in /v1/cluster/members/n2");
    }
    return change(request, "cluster_remove", membership -> membership.remove(names.get(0)));
  }

  private Answer change(Request request, String operation, Consumer<Membership> change) {
    request.allowParameters();
    if (!request.caller().access().equals(Access.FULL)) {
      throw denied();
    }
    Membership membership = node().membership();
    return new Answer.Blocking(
        () -> {
          // This fails if the caller's token has been revoked since it was last looked up.
          request.execute(new Reads.Revision());
          change.accept(membership);
          request.caller().audit(operation, null, AuditTrail.Outcome.OK);
          return Response.empty(204);
        });
  }

  private static LoamException denied() {
    return new LoamException(
        LoamException.Kind.DENIED,
        "the token is limited, and this concerns the whole cluster; use a node's own");
  }

  private Answer readStale(Request request) {
    Key key = request.key();
    LocalRead export =
        (snapshot, out) -> {
          LiveNode found = snapshot.inspect(key);
          if (found == null) {
            throw Problem.missing(key);
          }
          JsonWriter.write(found, 0, out);
        };
    ClusterNode source = node;
    if (source == null) {
      // A single server is never behind.
      return Answer.print(request, export, Response.JSON);
    }
    Command<Value> guarded = request.caller().guard(export);
    return new Answer.Streamed(
        body -> {
          Context snapshot = body.count(source.staleSnapshot());
          Response head = Response.of(200, Response.JSON, new byte[0]);
          guarded.print(
              snapshot, body.start(head.with("Loam-Revision", Long.toString(snapshot.revision()))));
        });
  }
}
