package dev.loam.internal.commands.tokens;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.loam.LoamException;
import dev.loam.internal.value.Sha256;
import java.security.SecureRandom;
import java.util.Base64;
import java.util.HexFormat;

/**
 * A token as the store knows it.
 *
 * @param hash the SHA-256 of the secret, in hexadecimal. A secret has 256 random bits, so a slow
 *     hash would add nothing.
 */
public record Token(String hash) {
  private static final int HASH_DIGITS = 64;
  private static final int ID_DIGITS = 12;

  public Token {
    if (hash.length() != HASH_DIGITS) {
      throw LoamException.invalid("a token's hash has " + HASH_DIGITS + " digits");
    }
  }

  /** Returns a new secret, to be shown once to whoever asked for it. */
  public static String newSecret() {
    byte[] random = new byte[32];
    new SecureRandom().nextBytes(random);
    return "loam_" + Base64.getUrlEncoder().withoutPadding().encodeToString(random);
  }

  /** Returns the token that a secret stands for. */
  public static Token of(String secret) {
    return new Token(HexFormat.of().formatHex(Sha256.newDigest().digest(secret.getBytes(UTF_8))));
  }

  /** Returns the public name by which the token is listed and revoked. */
  public String id() {
    return hash.substring(0, ID_DIGITS);
  }
}
