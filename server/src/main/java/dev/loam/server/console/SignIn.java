package dev.loam.server.console;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.loam.LoamException;
import dev.loam.internal.commands.tokens.Token;
import dev.loam.server.access.ServerToken;
import dev.loam.server.http.Problem;
import java.net.URI;
import java.security.MessageDigest;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * The sign-in link. Its code can be exchanged for the server's token once, and only for a short
 * while, so a link that lingers in a terminal or a browser's history is worth nothing.
 */
public final class SignIn {
  static final Duration VALIDITY = Duration.ofMinutes(10);

  private final String code = Token.newSecret().replaceFirst("^loam_", "");
  private final AtomicBoolean isSpent = new AtomicBoolean();
  private final @Nullable ServerToken token;
  private final InstantSource clock;
  private final Instant deadline;

  /** Makes the link of a server, whose token is null if it asks for none. */
  public SignIn(@Nullable ServerToken token, InstantSource clock) {
    this.token = token;
    this.clock = clock;
    this.deadline = clock.instant().plus(VALIDITY);
  }

  /** Returns the link. The code is in the fragment, which no proxy or Referer sees. */
  public URI link(URI server) {
    return server.resolve(token == null ? "/" : "/#code=" + code);
  }

  /** Returns the server's token in exchange for the code. A wrong code does not use up the link. */
  String redeem(byte[] shown) {
    if (token == null
        || !MessageDigest.isEqual(shown, code.getBytes(US_ASCII))
        || clock.instant().isAfter(deadline)
        || isSpent.getAndSet(true)) {
      throw new Problem(
          403,
          LoamException.Kind.DENIED,
          "a sign-in link works once, within "
              + VALIDITY.toMinutes()
              + " minutes of the server's start; enter a token instead");
    }
    return token.secret();
  }
}
