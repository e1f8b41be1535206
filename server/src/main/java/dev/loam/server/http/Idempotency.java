package dev.loam.server.http;

import static java.util.Objects.requireNonNullElse;

import dev.loam.Value;
import dev.loam.internal.commands.retry.IdempotentWrite;
import dev.loam.internal.commands.tokens.Token;
import dev.loam.internal.machine.Access;
import dev.loam.internal.machine.Command;
import dev.loam.internal.value.Sha256;
import dev.loam.internal.value.codec.Encoder;
import io.netty.util.AsciiString;
import java.security.MessageDigest;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A request's {@code Idempotency-Key}.
 *
 * @param owner whose key it is, so that nobody can ask for another caller's reply. Those with full
 *     access count as one, since each node of a cluster may know them by another token.
 * @param digest a hash of the request, so that the key cannot be used for another
 */
record Idempotency(String owner, String key, byte[] digest) {
  private static final AsciiString HEADER = AsciiString.cached("Idempotency-Key");
  private static final List<String> CONDITIONS = List.of("If-Match", "If-None-Match");

  static @Nullable Idempotency of(String listener, Request request) {
    String key = request.header(HEADER);
    if (key == null) {
      return null;
    }
    Encoder head = new Encoder().text(request.method()).text(request.uri());
    CONDITIONS.forEach(name -> head.text(requireNonNullElse(request.header(name), "")));
    MessageDigest digest = Sha256.newDigest();
    digest.update(head.array(), 0, head.size());
    Token token = request.caller().token();
    return new Idempotency(
        token == null || request.caller().access().equals(Access.FULL) ? listener : token.id(),
        key,
        digest.digest(request.body()));
  }

  /**
   * Returns the write that applies once for this key. Open its result with {@code WriteOutcome}.
   */
  Command<Value> wrap(Command<?> write) {
    return IdempotentWrite.of(owner, key, write, digest);
  }
}
