package dev.loam.cli.transfer;

import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.cli.transfer.RepeatedNames.Spelling;
import dev.loam.internal.value.Limits;
import dev.loam.internal.value.json.JsonReader;
import java.math.BigInteger;
import java.util.Base64;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Converts YAML's scalars to values. What JSON cannot hold, or what YAML 1.1 and 1.2 read
 * differently ({@code .inf}, {@code 012}, {@code 1e3}, {@code no}, dates), stays a string, so
 * nothing is lost.
 */
final class YamlScalars {
  private static final String STANDARD = "tag:yaml.org,2002:";
  private static final Set<String> UNDERSTOOD_STANDARD_TAGS =
      Set.of("null", "bool", "int", "float", "str", "binary", "seq", "map", "merge");

  /** YAML 1.1 wants a point before an exponent and a sign in it, and has no {@code 0o}. */
  private static final Pattern NUMBER_IN_BOTH_VERSIONS =
      Pattern.compile("[-+]?(?:[0-9]++|[0-9]*+\\.[0-9]*+(?:[eE][-+][0-9]+)?)|0x[0-9a-fA-F]+");

  private static final Pattern DECIMAL =
      Pattern.compile(
          "(?:\\+|(-))?(?=\\.?[0-9])(0|[1-9][0-9]*)?(?:\\.([0-9]*))?([eE][-+]?[0-9]+)?");
  private static final Pattern HEX_OR_OCTAL = Pattern.compile("0x[0-9a-fA-F]+|0o[0-7]+");

  /**
   * Ruby writes a symbol after a colon. Text such as {@code ::1} or {@code :8080} is not taken for
   * a symbol.
   */
  private static final Pattern SYMBOL =
      Pattern.compile(":(?:([\"'])(.*)\\1|([\\p{L}_].*))", Pattern.DOTALL);

  private YamlScalars() {}

  /** Returns whether a stored value keeps all that this tag, or the lack of one, says. */
  static boolean isUnderstood(String tag) {
    return tag.startsWith(STANDARD)
        ? UNDERSTOOD_STANDARD_TAGS.contains(tag.substring(STANDARD.length()))
        : tag.isEmpty() || tag.equals("!") || tag.equals("!binary");
  }

  /** Returns a tag as a file usually spells it. */
  static String shorthand(String tag) {
    return tag.replace(STANDARD, "!!");
  }

  static boolean isMergeKey(YamlToken key) {
    return (key.isImplicit() && key.text().equals("<<")) || key.tag().equals(STANDARD + "merge");
  }

  /** Returns a key's text. A number or another plain scalar is a name as it is written. */
  static String name(YamlToken key) {
    if (isBinary(key)) {
      throw LoamException.invalid("a key is binary, and a name must be text");
    }
    Matcher symbol = symbol(key);
    return symbol == null ? key.text() : symbol.group(symbol.group(1) == null ? 3 : 2);
  }

  static Spelling spelling(YamlToken key) {
    if (symbol(key) != null || key.tag().equals("!ruby/symbol")) {
      return Spelling.SYMBOL;
    }
    return key.isImplicit() ? Spelling.PLAIN : Spelling.QUOTED;
  }

  /** Ruby gives the tag {@code !} to a symbol that needs quotes. */
  private static @Nullable Matcher symbol(YamlToken key) {
    if (!key.text().startsWith(":") || !(key.isImplicit() || key.tag().equals("!"))) {
      return null;
    }
    Matcher symbol = SYMBOL.matcher(key.text());
    return symbol.matches() ? symbol : null;
  }

  static Value value(YamlToken scalar) {
    String text = scalar.text();
    if (scalar.isImplicit()) {
      return NUMBER_IN_BOTH_VERSIONS.matcher(text).matches()
          ? numberOrText(text)
          : wordOrText(text);
    } else if (isBinary(scalar)) {
      try {
        return Value.of(Base64.getDecoder().decode(text.replaceAll("\\s", "")));
      } catch (IllegalArgumentException e) {
        throw new LoamException(LoamException.Kind.INVALID, "a binary scalar is not Base64", e);
      }
    }
    return switch (scalar.tag()) {
      case STANDARD + "null" -> wordOrText(text);
      case STANDARD + "bool" -> booleanOrText(text);
      case STANDARD + "int", STANDARD + "float" -> numberOrText(text);
      default -> Value.of(text);
    };
  }

  private static boolean isBinary(YamlToken scalar) {
    return scalar.tag().equals(STANDARD + "binary") || scalar.tag().equals("!binary");
  }

  private static Value wordOrText(String text) {
    return switch (text) {
      case "", "~", "null", "Null", "NULL" -> Value.NULL;
      case "true", "True", "TRUE" -> Value.of(true);
      case "false", "False", "FALSE" -> Value.of(false);
      default -> Value.of(text);
    };
  }

  private static Value booleanOrText(String text) {
    return switch (text.toLowerCase(Locale.ROOT)) {
      case "true", "yes", "on" -> Value.of(true);
      case "false", "no", "off" -> Value.of(false);
      default -> Value.of(text);
    };
  }

  private static Value numberOrText(String text) {
    Matcher decimal = DECIMAL.matcher(text);
    if (decimal.matches()) {
      String fraction = decimal.group(3);
      return JsonReader.number(
          (decimal.group(1) == null ? "" : "-")
              + (decimal.group(2) == null ? "0" : decimal.group(2))
              + (fraction == null ? "" : fraction.isEmpty() ? ".0" : "." + fraction)
              + (decimal.group(4) == null ? "" : decimal.group(4)));
    } else if (!HEX_OR_OCTAL.matcher(text).matches()) {
      return Value.of(text);
    } else if (text.length() > 2 * Limits.NUMBER_DIGITS) {
      throw Limits.exceeded("a number", "1,000 digits");
    }
    return Value.of(new BigInteger(text.substring(2), text.charAt(1) == 'x' ? 16 : 8));
  }
}
