package dev.loam.server.compat.scalaris;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.machine.Command;
import dev.loam.internal.value.Limits;
import dev.loam.internal.value.Packed;
import dev.loam.internal.value.json.JsonReader;
import dev.loam.server.http.Answer;
import dev.loam.server.http.Problem;
import dev.loam.server.http.Request;
import dev.loam.server.http.Response;
import dev.loam.server.http.Route;
import io.netty.handler.codec.http.QueryStringDecoder;
import java.util.ArrayList;
import java.util.List;

/** Scalaris's transport: one JSON-RPC request, or a batch of them, in each POST. */
public final class ScalarisRoutes {
  /** The longest body, counted as it is sent. */
  public static final int BODY_BYTES = 1 << 20;

  private static final List<String> OTHER_VERBS =
      List.of("GET", "PUT", "PATCH", "DELETE", "OPTIONS", "TRACE");

  private ScalarisRoutes() {}

  /** Returns the routes. */
  public static List<Route> routes() {
    Response onlyPost =
        new Problem(501, LoamException.Kind.INVALID, "Scalaris's calls are POSTs").response();
    List<Route> routes = new ArrayList<>();
    Methods.byPath()
        .forEach(
            (path, methods) -> {
              routes.add(new Route("POST", path, request -> answer(request, methods)));
              OTHER_VERBS.forEach(verb -> routes.add(new Route(verb, path, request -> onlyPost)));
            });
    return routes;
  }

  private static Answer answer(Request request, Methods methods) {
    Value body;
    try {
      body = JsonReader.parse(decoded(request.body()));
    } catch (LoamException | IllegalArgumentException e) {
      return Response.json(200, Envelope.unreadable(e));
    }
    if (body.type() == Value.Type.LIST && !body.asList().isEmpty()) {
      return new Answer.Blocking(() -> answerAll(request, body.asList(), methods));
    }
    RpcCall<?> call = Envelope.open(body, methods);
    return call == null ? Response.empty(200) : answerOne(body, call);
  }

  private static <R> Answer answerOne(Value body, RpcCall<R> call) {
    Command<R> command = call.command();
    if (command == null) {
      return Response.json(200, call.answer().apply(null));
    }
    return new Answer.Run<>(
        command,
        result -> Response.json(200, call.answer().apply(result)),
        failure ->
            failure instanceof LoamException known
                ? Response.json(200, Envelope.failed(body, known))
                : Problem.responseTo(failure),
        null);
  }

  /** Carries a batch out in order, each request on its own, until the replies are too large. */
  private static Response answerAll(Request request, List<Value> batch, Methods methods) {
    List<Value> replies = new ArrayList<>();
    long replyBytes = 0;
    for (Value one : batch) {
      RpcCall<?> call = Envelope.open(one, methods);
      if (call != null) {
        Value reply = carryOut(request, one, call, replyBytes);
        replyBytes += Packed.size(reply);
        replies.add(reply);
      }
    }
    return replies.isEmpty() ? Response.empty(200) : Response.json(200, Value.list(replies));
  }

  private static <R> Value carryOut(Request request, Value one, RpcCall<R> call, long replyBytes) {
    Command<R> command = call.command();
    if (command == null) {
      return call.answer().apply(null);
    }
    try {
      Limits.checkCommit(replyBytes);
      return call.answer().apply(request.execute(command));
    } catch (LoamException e) {
      return Envelope.failed(one, e);
    }
  }

  /** Scalaris's own clients percent-encode the whole body, and leave a plus sign as it is. */
  private static byte[] decoded(byte[] body) {
    int first = 0;
    while (first < body.length && Character.isWhitespace(body[first])) {
      first++;
    }
    if (first == body.length || body[first] == '{' || body[first] == '[') {
      return body;
    }
    String encoded = new String(body, ISO_8859_1).replace("+", "%2B");
    return QueryStringDecoder.decodeComponent(encoded, ISO_8859_1).getBytes(ISO_8859_1);
  }
}
