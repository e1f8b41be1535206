package dev.loam.internal.value.codec;

import dev.loam.Value;
import dev.loam.internal.value.Limits;
import dev.loam.internal.value.Packed;

/** Validates nulls, booleans and numbers, which a value keeps as their JSON text. */
public final class JsonLiterals {
  private JsonLiterals() {}

  /** Returns whether the bytes are valid content for a scalar of this type. */
  public static boolean spells(Value.Type type, byte[] text) {
    return switch (type) {
      case NULL -> Packed.scalar(type, text).equals(Value.NULL);
      case BOOLEAN -> {
        Value value = Packed.scalar(type, text);
        yield value.equals(Value.of(true)) || value.equals(Value.of(false));
      }
      case NUMBER -> isNumber(text) && digits(text) <= Limits.NUMBER_DIGITS;
      default -> true;
    };
  }

  /** Returns how many digits the text holds. */
  public static int digits(byte[] text) {
    int count = 0;
    for (byte b : text) {
      count += b >= '0' && b <= '9' ? 1 : 0;
    }
    return count;
  }

  private static boolean isNumber(byte[] text) {
    int start = skipOne(text, 0, '-', '-');
    int at = skipDigits(text, start);
    if (at < 0 || (text[start] == '0' && at > start + 1)) {
      return false;
    }
    if (skipOne(text, at, '.', '.') > at) {
      at = skipDigits(text, at + 1);
    }
    if (at > 0 && skipOne(text, at, 'e', 'E') > at) {
      at = skipDigits(text, skipOne(text, at + 1, '+', '-'));
    }
    return at == text.length;
  }

  private static int skipOne(byte[] text, int at, char either, char or) {
    return at < text.length && (text[at] == either || text[at] == or) ? at + 1 : at;
  }

  /** Returns the end of the digits that start here, or -1 if there are none. */
  private static int skipDigits(byte[] text, int from) {
    int at = from;
    while (at < text.length && text[at] >= '0' && text[at] <= '9') {
      at++;
    }
    return at > from ? at : -1;
  }
}
