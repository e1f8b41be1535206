package dev.loam.internal.commands.steps;

import dev.loam.Key;
import dev.loam.Lifetime;
import dev.loam.LoamException;
import dev.loam.internal.value.Limits;
import dev.loam.internal.value.Sha256;
import dev.loam.internal.value.codec.Decoder;
import dev.loam.internal.value.codec.Encoder;
import dev.loam.internal.value.codec.Utf8;
import org.jspecify.annotations.Nullable;

/**
 * The step that a caller wants to run.
 *
 * @param periodMillis the interval of {@code every}, or how old a cached result may be
 * @param variant a hash that tells the cached results of one key apart
 * @param atMostOnce whether an interrupted {@code once} is in doubt instead of being repeated
 * @param attempts how often a claimed item is tried
 * @param lifetime that of the step's record, counted from the end of each run
 */
public record StepRequest(
    Key key,
    Verb verb,
    long periodMillis,
    String variant,
    boolean atMostOnce,
    int attempts,
    @Nullable Lifetime lifetime) {
  /** The period of a cache that never goes stale. */
  public static final long FOREVER = Limits.DURATION_MILLIS;

  public StepRequest {
    if (key.isRoot()) {
      throw LoamException.invalid(verb.label() + " needs a key; the root cannot be a step");
    } else if (periodMillis < 0 || periodMillis > FOREVER) {
      throw LoamException.invalid("the period of " + key + " must be from 0s to 1,000 years");
    } else if (attempts < 1) {
      throw LoamException.invalid("the attempts for " + key + " must be at least 1");
    }
    Limits.checkName(variant.length());
  }

  /** Returns the name under which the result for some input, such as a command line, is cached. */
  public static String variantOf(String input) {
    return Sha256.shortHex(Utf8.encode(input));
  }

  /** Returns this request for a cached result that also depends on some further input. */
  public StepRequest varyingWith(String input) {
    return new StepRequest(
        key, verb, periodMillis, variantOf(variant + input), atMostOnce, attempts, lifetime);
  }

  /** Returns the list that takes a claim's items when their attempts are used up. */
  public Key failures() {
    return sibling(".failed");
  }

  /** Returns the list that takes them if {@link #failures} holds items that outlive the list. */
  public Key expiringFailures() {
    return sibling(".failed.expiring");
  }

  Key sibling(String suffix) {
    return key.parent().child(key.name(key.size() - 1) + suffix);
  }

  public static StepRequest decode(Decoder in) {
    return new StepRequest(
        in.key(),
        in.choice(Verb.values()),
        in.number(),
        in.text(),
        in.flag(),
        (int) in.number(),
        in.lifetime());
  }

  Encoder encode(Encoder out) {
    out.key(key).choice(verb).number(periodMillis).text(variant);
    return out.flag(atMostOnce).number(attempts).lifetime(lifetime);
  }
}
