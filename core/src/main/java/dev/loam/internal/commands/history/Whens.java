package dev.loam.internal.commands.history;

import dev.loam.Value;
import dev.loam.When;
import dev.loam.internal.value.Packed;
import dev.loam.internal.value.codec.Decoder;
import dev.loam.internal.value.codec.Encoder;
import java.time.Duration;
import java.time.Instant;

/** The encodings of a {@link When}. */
public final class Whens {
  private Whens() {}

  static Encoder encode(When when, Encoder out) {
    return out.choice(when.kind()).signed(when.number());
  }

  public static When decode(Decoder in) {
    return of(in.choice(When.Kind.values()), in.signed());
  }

  private static When of(When.Kind kind, long number) {
    return switch (kind) {
      case REVISION -> When.revision(number);
      case TIME -> When.time(Instant.ofEpochMilli(number));
      case AGO -> When.ago(Duration.ofMillis(number));
    };
  }

  /** Returns a point as a query's operand holds it, where a local time has got its zone. */
  public static Value toValue(When when) {
    return Packed.scalar(Value.Type.BYTES, encode(when, new Encoder()).toByteArray());
  }

  public static When fromValue(Value value) {
    return decode(Decoder.of(Packed.bytes(value)));
  }
}
