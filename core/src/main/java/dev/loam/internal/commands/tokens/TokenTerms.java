package dev.loam.internal.commands.tokens;

import dev.loam.Durations;
import dev.loam.Lifetime;
import dev.loam.LoamException;
import dev.loam.internal.value.Limits;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * What a new token is given besides its subtree.
 *
 * @param name who or what holds it, or empty. Several tokens may share one, as during a rotation.
 * @param ttlMillis how long it lasts, or 0 for ever
 * @param metricsOnly whether it opens a server's metrics and nothing else
 */
public record TokenTerms(String name, long ttlMillis, boolean metricsOnly) {
  public static final TokenTerms NONE = new TokenTerms("", 0, false);

  private static final int MOST_NAME_CHARACTERS = 100;

  public TokenTerms {
    if (name.codePointCount(0, name.length()) > MOST_NAME_CHARACTERS) {
      throw Limits.exceeded("a token's name", MOST_NAME_CHARACTERS + " characters");
    }
    for (int i = 0; i < name.length(); i++) {
      if (Character.isISOControl(name.charAt(i))) {
        throw LoamException.invalid("a token's name cannot hold a control character; remove it");
      }
    }
    if (ttlMillis < 0) {
      throw LoamException.invalid("a token's ttl cannot be negative");
    }
  }

  /** Reads what a user has given, where null stands for what was left out. */
  public static TokenTerms parse(@Nullable String name, @Nullable String ttl, boolean metricsOnly) {
    if (name != null && name.isBlank()) {
      throw LoamException.invalid("a token's name is empty; is a variable unset?");
    }
    long ttlMillis = ttl == null ? 0 : Durations.parse(ttl).toMillis();
    if (ttl != null && ttlMillis == 0) {
      throw LoamException.invalid("a token's ttl must be longer than 0s");
    }
    return new TokenTerms(name == null ? "" : name, ttlMillis, metricsOnly);
  }

  /** Returns these terms, cut short to the ttl of the token that grants them, unless that is 0. */
  TokenTerms within(long grantorTtlMillis) {
    boolean outlasts = grantorTtlMillis > 0 && (ttlMillis == 0 || ttlMillis > grantorTtlMillis);
    return outlasts ? new TokenTerms(name, grantorTtlMillis, metricsOnly) : this;
  }

  boolean isNone() {
    return name.isEmpty() && ttlMillis == 0 && !metricsOnly;
  }

  /** The token's record ends with it, so an expired token is no more known than a revoked one. */
  @Nullable Lifetime lifetime() {
    return ttlMillis == 0 ? null : Lifetime.ttl(Duration.ofMillis(ttlMillis));
  }
}
