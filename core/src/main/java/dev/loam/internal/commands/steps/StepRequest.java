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
 * @param periodMillis the interval of {@code every} or {@code rate}, or how old a cached result may
 *     be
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
    @Nullable Lifetime lifetime,
    StepTerms terms) {
  /** The period of a cache that never goes stale. */
  public static final long FOREVER = Limits.DURATION_MILLIS;

  // The bits of one byte, in which 0.1.0 had only the first.
  private static final int AT_MOST_ONCE = 1;
  private static final int HAS_TERMS = 2;

  public StepRequest {
    if (key.isRoot()) {
      throw LoamException.invalid(verb.label() + " needs a key; the root cannot be a step");
    } else if (periodMillis < 0 || periodMillis > FOREVER) {
      throw LoamException.invalid("the period of " + key + " must be from 0s to 1,000 years");
    } else if (attempts < 1) {
      throw LoamException.invalid("the attempts for " + key + " must be at least 1");
    }
    Limits.checkName(variant.length());
    terms.check(verb, periodMillis);
  }

  /** Makes a request that has no further terms. */
  public StepRequest(
      Key key,
      Verb verb,
      long periodMillis,
      String variant,
      boolean atMostOnce,
      int attempts,
      @Nullable Lifetime lifetime) {
    this(key, verb, periodMillis, variant, atMostOnce, attempts, lifetime, StepTerms.NONE);
  }

  public StepRequest with(StepTerms newTerms) {
    return new StepRequest(
        key, verb, periodMillis, variant, atMostOnce, attempts, lifetime, newTerms);
  }

  /** Returns whether its lease may exist beside others on the key. */
  boolean sharesKey() {
    return verb == Verb.CLAIM || verb == Verb.RATE || terms.limit() > 1;
  }

  Rate rate() {
    return new Rate(terms.limit(), periodMillis);
  }

  /** Returns the name under which the result for some input, such as a command line, is cached. */
  public static String variantOf(String input) {
    return Sha256.shortHex(Utf8.encode(input));
  }

  /** Returns this request for a cached result that also depends on some further input. */
  public StepRequest varyingWith(String input) {
    return new StepRequest(
        key, verb, periodMillis, variantOf(variant + input), atMostOnce, attempts, lifetime, terms);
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
    Key key = in.key();
    Verb verb = in.choice(Verb.values());
    long periodMillis = in.number();
    String variant = in.text();
    int flags = in.u8();
    return new StepRequest(
        key,
        verb,
        periodMillis,
        variant,
        (flags & AT_MOST_ONCE) != 0,
        (int) in.number(),
        in.lifetime(),
        (flags & HAS_TERMS) != 0 ? StepTerms.decode(in) : StepTerms.NONE);
  }

  Encoder encode(Encoder out) {
    out.key(key).choice(verb).number(periodMillis).text(variant);
    out.u8((atMostOnce ? AT_MOST_ONCE : 0) | (terms.isNone() ? 0 : HAS_TERMS));
    out.number(attempts).lifetime(lifetime);
    return terms.isNone() ? out : terms.encode(out);
  }
}
