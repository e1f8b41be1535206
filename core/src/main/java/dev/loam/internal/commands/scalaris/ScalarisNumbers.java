package dev.loam.internal.commands.scalaris;

import dev.loam.Value;
import dev.loam.internal.value.Packed;
import java.math.BigInteger;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Scalaris's numbers: integers of any size, and doubles, which never equal an integer. */
final class ScalarisNumbers {
  private ScalarisNumbers() {}

  static boolean isZero(Value number) {
    return Double.parseDouble(number.asString()) == 0;
  }

  /** Returns an integer if both are, else a float; null if no double can hold it. */
  static @Nullable Value sum(Value left, Value right) {
    if (isInteger(left) && isInteger(right)) {
      return Value.of(new BigInteger(left.asString()).add(new BigInteger(right.asString())));
    }
    return ofDouble(Double.parseDouble(left.asString()) + Double.parseDouble(right.asString()));
  }

  /** Returns the value with each float in one spelling, so that 1e3 equals 1000.0 but not 1000. */
  static Value comparable(Value value) {
    if (value.type() == Value.Type.NUMBER && !isInteger(value)) {
      Value spelled = ofDouble(Double.parseDouble(value.asString()));
      return spelled == null ? value : spelled;
    } else if (value.type().isScalar()) {
      return value;
    }
    Value[] children =
        Arrays.stream(Packed.children(value))
            .map(ScalarisNumbers::comparable)
            .toArray(Value[]::new);
    if (value.type() == Value.Type.LIST) {
      return Packed.list(children);
    }
    byte[][] names = new byte[children.length][];
    Arrays.setAll(names, i -> Packed.name(value, i));
    return Packed.object(names, children);
  }

  private static boolean isInteger(Value number) {
    for (byte character : Packed.bytes(number)) {
      if (character == '.' || character == 'e' || character == 'E') {
        return false;
      }
    }
    return true;
  }

  private static @Nullable Value ofDouble(double number) {
    return Double.isFinite(number) ? Value.of(number) : null;
  }
}
