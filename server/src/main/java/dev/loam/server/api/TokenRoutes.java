package dev.loam.server.api;

import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.commands.tokens.Token;
import dev.loam.internal.commands.tokens.TokenCommands;
import dev.loam.internal.commands.tokens.TokenTerms;
import dev.loam.internal.machine.Access;
import dev.loam.server.http.Answer;
import dev.loam.server.http.Fields;
import dev.loam.server.http.Problem;
import dev.loam.server.http.Request;
import dev.loam.server.http.Response;
import dev.loam.server.http.Route;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The routes that list, create and revoke tokens: {@code /v1/tokens}. */
public final class TokenRoutes {
  private TokenRoutes() {}

  public static List<Route> routes() {
    return List.of(
        new Route("GET", "/v1/tokens", TokenRoutes::list),
        new Route("POST", "/v1/tokens", TokenRoutes::create),
        new Route("DELETE", "/v1/tokens", TokenRoutes::revoke));
  }

  private static Answer list(Request request) {
    request.allowParameters();
    return Answer.json(new TokenCommands.ListTokens(request.key()));
  }

  private static Answer create(Request request) {
    request.allowParameters();
    if (request.header("Idempotency-Key") != null) {
      throw LoamException.invalid(
          "a token's secret is not stored, so its reply cannot be repeated; leave Idempotency-Key out");
    }
    String secret = Token.newSecret();
    return Answer.run(
        Fields.read(request, body -> command(Token.of(secret), body)),
        description -> {
          Map<String, Value> reply = new HashMap<>(description.asMap());
          reply.put("token", Value.of(secret));
          return Response.json(201, Value.object(reply)).with("Cache-Control", "no-store");
        });
  }

  /** Returns the command that creates a token on the terms in a request's body. */
  public static TokenCommands.Create command(Token token, Fields body) {
    TokenTerms terms =
        TokenTerms.parse(
            body.text("name").orElse(null),
            body.text("ttl").orElse(null),
            isTrue(body, "metrics_only"));
    // The whole tree has to be asked for, so that a forgotten member cannot give it away.
    Key scope =
        terms.metricsOnly()
            ? Key.of(Fields.strings("the key", Value.list(body.list("key"))))
            : body.key("key");
    return new TokenCommands.Create(token, new Access(scope, isTrue(body, "read_only")), terms);
  }

  private static boolean isTrue(Fields body, String name) {
    return body.typed(name, Value.Type.BOOLEAN).map(Value::asBoolean).orElse(false);
  }

  private static Answer revoke(Request request) {
    request.allowParameters("id");
    String id = request.parameter("id");
    if (id == null || id.isEmpty()) {
      throw LoamException.invalid("name the token, as in /v1/tokens?id=ID");
    }
    return Answer.ifFound(
        new TokenCommands.Revoke(id),
        () -> new Problem(404, LoamException.Kind.MISSING, "no token has that id"));
  }
}
