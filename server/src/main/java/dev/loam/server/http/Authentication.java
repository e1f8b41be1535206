package dev.loam.server.http;

import static java.util.Objects.requireNonNull;

import dev.loam.Value;
import dev.loam.internal.backend.Reply;
import dev.loam.internal.commands.tokens.Token;
import dev.loam.internal.commands.tokens.TokenCommands;
import dev.loam.internal.machine.Context;
import dev.loam.server.access.Caller;
import dev.loam.server.access.ServerToken;
import dev.loam.server.audit.AuditTrail;
import dev.loam.server.net.Metrics;
import io.netty.handler.codec.http.HttpRequest;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Finds out who has sent a request, by its token or ticket, and never makes the event loop wait.
 */
final class Authentication {
  /** These routes tell of a node and not of its data, and matter most without a majority. */
  private static final Set<String> OF_THE_NODE = Set.of(Metrics.PATH, "/v1/cluster");

  /** Takes the verdict, on the connection's event loop. */
  interface Applicant {
    void accept(Caller caller);

    void refuse(RuntimeException failure);
  }

  private Authentication() {}

  /**
   * Starts to identify a request's sender. It may give its verdict, or throw its refusal, at once.
   *
   * @param trail is told who the sender is, if there is an audit log
   */
  static void start(
      HttpConnection connection,
      HttpRequest head,
      Target target,
      Route route,
      @Nullable AuditTrail trail,
      Applicant applicant) {
    OriginAndTokenCheck check = connection.listener.originAndTokenCheck;
    ServerToken own = check.token();
    if (own == null || route.audience() == Route.Audience.ANYBODY) {
      applicant.accept((own == null ? Caller.OWNER : Caller.ANONYMOUS).with(trail));
      return;
    }
    Token token =
        check.hasTicket(head, target)
            ? requireNonNull(check.tickets()).redeem(target)
            : own.other(OriginAndTokenCheck.bearer(head));
    if (token == null) {
      if (trail != null) {
        trail.identifyAsOwner();
      }
      applicant.accept(Caller.OWNER.with(trail));
      return;
    }
    TokenCommands.Verify verify = new TokenCommands.Verify(token);
    Supplier<Context> ownCopy = check.ownCopy();
    Reply<Optional<Value>> onLoop =
        (found, failure) -> {
          if (failure == null) {
            judge(token, requireNonNull(found), route, trail, applicant);
          } else if (ownCopy != null && OF_THE_NODE.contains(route.path())) {
            judge(token, verify.run(ownCopy.get()), route, trail, applicant);
          } else {
            applicant.refuse(failure);
          }
        };
    connection
        .listener
        .services
        .backend()
        .submit(verify, (found, failure) -> connection.post(() -> onLoop.complete(found, failure)));
  }

  private static void judge(
      Token token,
      Optional<Value> description,
      Route route,
      @Nullable AuditTrail trail,
      Applicant applicant) {
    if (description.isEmpty()) {
      applicant.refuse(OriginAndTokenCheck.wrongToken());
      return;
    } else if (trail != null) {
      trail.identify(description.get());
    }
    if (TokenCommands.isMetricsOnly(description.get()) && !route.path().equals(Metrics.PATH)) {
      applicant.refuse(TokenCommands.onlyMetrics());
    } else {
      applicant.accept(new Caller(TokenCommands.access(description.get()), token, trail));
    }
  }
}
