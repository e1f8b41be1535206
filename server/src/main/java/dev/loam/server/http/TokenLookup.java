package dev.loam.server.http;

import static java.util.Objects.requireNonNull;

import dev.loam.Value;
import dev.loam.internal.backend.Reply;
import dev.loam.internal.commands.tokens.Token;
import dev.loam.internal.commands.tokens.TokenCommands;
import dev.loam.internal.machine.Context;
import dev.loam.server.net.Metrics;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/** Finds a stored token's description, without making the event loop wait. */
final class TokenLookup {
  /**
   * These routes tell of a node's state and not of its data, and matter most without a majority.
   */
  private static final Set<String> OF_THE_NODE = Set.of(Metrics.PATH, "/v1/cluster");

  private TokenLookup() {}

  /** Completes the reply on the connection's loop, with the description or else a refusal. */
  static void start(HttpConnection connection, Token token, Route route, Reply<Value> reply) {
    TokenCommands.Verify verify = new TokenCommands.Verify(token);
    Supplier<Context> ownCopy = connection.listener.originAndTokenCheck.ownCopy();
    connection
        .listener
        .services
        .backend()
        .submit(
            verify,
            (found, failure) ->
                connection.post(
                    () -> {
                      if (failure == null) {
                        complete(requireNonNull(found), reply);
                      } else if (ownCopy != null && OF_THE_NODE.contains(route.path())) {
                        complete(verify.run(ownCopy.get()), reply);
                      } else {
                        reply.complete(null, failure);
                      }
                    }));
  }

  private static void complete(Optional<Value> found, Reply<Value> reply) {
    reply.complete(found.orElse(null), found.isEmpty() ? OriginAndTokenCheck.wrongToken() : null);
  }
}
