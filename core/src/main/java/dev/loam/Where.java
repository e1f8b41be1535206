package dev.loam;

import dev.loam.internal.value.Packed;
import dev.loam.internal.value.Timestamps;
import dev.loam.internal.value.fields.Field;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.StringJoiner;

/**
 * A test that a {@link Find} puts to each member. A field is a dotted path inside the member, such
 * as {@code owner.city} or {@code tags.0}; or {@code .} for its own value; or {@code :name}, {@code
 * :modified}, {@code :expires} or {@code :bytes}.
 *
 * <p>An operand is a string, a number, a boolean, an {@link Instant} or a scalar {@link Value}. It
 * is only ever compared, so it is safe to pass a user's input.
 *
 * @param field what is tested
 * @param relation how it is tested
 * @param operand what it is compared with, as that prints; empty if the relation needs nothing
 */
public record Where(String field, Relation relation, String operand) {
  /** The kinds of test. The order is encoded. */
  public enum Relation {
    EQUAL("="),
    NOT_EQUAL("!="),
    LESS("<"),
    AT_MOST("<="),
    GREATER(">"),
    AT_LEAST(">="),
    MATCHES("~"),
    PRESENT(""),
    ABSENT("");

    private final String sign;

    Relation(String sign) {
      this.sign = sign;
    }
  }

  /** Refuses a malformed field. */
  public Where {
    Field.parse(field);
  }

  /** Holds if the field, or any item of a list there, prints as the operand: 8 equals "8". */
  public static Where equal(String field, Object operand) {
    return new Where(field, Relation.EQUAL, printed(operand));
  }

  /** Holds wherever {@link #equal} does not, and so also without the field. */
  public static Where notEqual(String field, Object operand) {
    return new Where(field, Relation.NOT_EQUAL, printed(operand));
  }

  /**
   * Holds for a lesser number or, if the operand is no number, for other text that comes before it
   * by code point. Text that is a JSON number counts as a number.
   */
  public static Where less(String field, Object operand) {
    return new Where(field, Relation.LESS, printed(operand));
  }

  /** Like {@link #less}, but it also holds for the same value. */
  public static Where atMost(String field, Object operand) {
    return new Where(field, Relation.AT_MOST, printed(operand));
  }

  /** Like {@link #less}, the other way round. */
  public static Where greater(String field, Object operand) {
    return new Where(field, Relation.GREATER, printed(operand));
  }

  /** Like {@link #greater}, but it also holds for the same value. */
  public static Where atLeast(String field, Object operand) {
    return new Where(field, Relation.AT_LEAST, printed(operand));
  }

  /** Holds if the field, or any item of a list there, fits a pattern with *, ? and [a-z]. */
  public static Where matches(String field, String glob) {
    return new Where(field, Relation.MATCHES, glob);
  }

  /** Holds if the member has the field, even with null in it. */
  public static Where present(String field) {
    return new Where(field, Relation.PRESENT, "");
  }

  /** Holds if the member lacks the field. */
  public static Where absent(String field) {
    return new Where(field, Relation.ABSENT, "");
  }

  /** Returns the field that these names lead to, whatever characters they hold. */
  public static String path(String... names) {
    StringJoiner path = new StringJoiner(".").setEmptyValue(".");
    for (String name : names) {
      path.add(Field.escaped(name));
    }
    return path.toString();
  }

  /**
   * Reads a test as the shell takes it: {@code F=W}, {@code F!=W}, {@code F<W}, {@code F<=W},
   * {@code F>W}, {@code F>=W}, {@code F~GLOB}, {@code F} or {@code !F}.
   */
  public static Where parse(String test) {
    int start = test.startsWith("!") ? 1 : 0;
    int end = start;
    boolean endsInSpace = false;
    while (end < test.length() && "=!<>~".indexOf(test.charAt(end)) < 0) {
      endsInSpace = test.charAt(end) == ' ';
      end = Math.min(test.length(), end + (test.charAt(end) == '\\' ? 2 : 1));
    }
    String field = test.substring(start, end);
    if (field.isEmpty()) {
      throw malformed(test, "it names no field");
    } else if (endsInSpace || field.startsWith(" ")) {
      throw malformed(test, "a space stands beside its field");
    } else if (end == test.length()) {
      return start == 0 ? present(field) : absent(field);
    }
    Relation found = Relation.PRESENT;
    for (Relation relation : Relation.values()) {
      if (test.startsWith(relation.sign, end) && relation.sign.length() > found.sign.length()) {
        found = relation;
      }
    }
    if (start > 0 || found == Relation.PRESENT) {
      throw malformed(test, "a ! is out of place");
    }
    return new Where(field, found, test.substring(end + found.sign.length()));
  }

  private static LoamException malformed(String test, String cause) {
    return LoamException.invalid(
        Value.of(test)
            + " is no test: "
            + cause
            + "; write F=W, F!=W, F<W, F<=W, F>W, F>=W, F~GLOB, F or !F");
  }

  private static String printed(Object operand) {
    if (operand instanceof Value value && value.type().isScalar()) {
      return value.type() == Value.Type.BYTES
          ? value.toJson()
          : new String(Packed.content(value), StandardCharsets.UTF_8);
    } else if (operand instanceof Instant time) {
      return Timestamps.formatFixed(time.toEpochMilli());
    } else if (operand instanceof BigDecimal number) {
      return printed(Value.of(number));
    } else if (operand instanceof Double number) {
      return printed(Value.of(number.doubleValue()));
    } else if (operand instanceof CharSequence
        || operand instanceof Boolean
        || operand instanceof Integer
        || operand instanceof Long
        || operand instanceof BigInteger) {
      return operand.toString();
    }
    throw LoamException.invalid(
        "a test compares with a string, an int, a long, a double, a BigInteger, a BigDecimal, a"
            + " boolean, an Instant or a scalar Value");
  }
}
