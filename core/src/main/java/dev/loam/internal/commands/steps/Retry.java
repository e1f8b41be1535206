package dev.loam.internal.commands.steps;

import dev.loam.Backoff;
import dev.loam.internal.value.codec.Decoder;
import dev.loam.internal.value.codec.Encoder;

/**
 * What is to become of a claimed item whose run has not succeeded.
 *
 * @param givesUp whether it joins the failures although it has attempts left
 */
public record Retry(Backoff backoff, boolean givesUp) {
  /** It is tried again without a pause, as after a crash and as under the rules of 0.1.0. */
  public static final Retry AT_ONCE = new Retry(Backoff.NONE, false);

  boolean isAtOnce() {
    return backoff.firstMillis() == 0 && !givesUp;
  }

  static Retry decode(Decoder in) {
    return new Retry(new Backoff(in.number(), in.number()), in.flag());
  }

  Encoder encode(Encoder out) {
    return out.number(backoff.firstMillis()).number(backoff.longestMillis()).flag(givesUp);
  }
}
