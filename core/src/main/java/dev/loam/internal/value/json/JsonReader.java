package dev.loam.internal.value.json;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.value.ByteScan;
import dev.loam.internal.value.Limits;
import dev.loam.internal.value.Packed;
import dev.loam.internal.value.codec.JsonLiterals;
import dev.loam.internal.value.codec.Utf8;
import java.io.ByteArrayInputStream;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.TokenStreamLocation;
import tools.jackson.core.exc.StreamConstraintsException;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.core.json.JsonReadFeature;

/**
 * Reads JSON into exact values, within Loam's limits. If a name is repeated, the last member wins.
 */
public final class JsonReader {
  /** From this size on, a text is never held as chars, which would take several times its bytes. */
  private static final int LARGE_BYTES = 1 << 20;

  /** A text up to this size fits any heap, and is spared the counting of its values. */
  private static final int FEW_VALUES_BYTES = 64 << 10;

  private static final byte[] BYTE_ORDER_MARK = "\uFEFF".getBytes(UTF_8);

  private JsonReader() {}

  /** A holder class, so that Jackson is loaded only when some JSON has to be parsed. */
  private static final class Parsers {
    // Jackson's own limits lie a little beyond Loam's, so that the refusal is in Loam's words.
    static final JsonFactory FACTORY =
        JsonFactory.builder()
            .disable(JsonFactory.Feature.CHARSET_DETECTION)
            .disable(JsonFactory.Feature.CANONICALIZE_PROPERTY_NAMES)
            .streamReadConstraints(
                StreamReadConstraints.builder()
                    .maxNestingDepth(4 * Limits.DEPTH)
                    .maxNumberLength(Limits.COMMIT_BYTES)
                    .maxNameLength(Limits.COMMIT_BYTES)
                    .maxStringLength(Limits.COMMIT_BYTES)
                    .build())
            .build();
  }

  /** Returns the one value that the UTF-8 text spells. A byte-order mark is ignored. */
  public static Value parse(byte[] json) {
    if (isPlainString(json)) {
      return parsePlainString(json);
    } else if (json.length > FEW_VALUES_BYTES) {
      Limits.checkValues(countValues(json));
    }
    return parseTokens(json);
  }

  /** Like {@link #parse}, without the limit on values. It is for a program's own text. */
  public static Value parseAnySize(byte[] json) {
    return isPlainString(json) ? parsePlainString(json) : parseTokens(json);
  }

  private static Value parsePlainString(byte[] json) {
    return Packed.string(Utf8.require(Arrays.copyOfRange(json, 1, json.length - 1)));
  }

  private static Value parseTokens(byte[] json) {
    int mark = BYTE_ORDER_MARK.length;
    int from =
        Arrays.equals(Utf8.require(json), 0, Math.min(mark, json.length), BYTE_ORDER_MARK, 0, mark)
            ? mark
            : 0;
    int length = json.length - from;
    LongStrings strings = length < LARGE_BYTES ? null : new LongStrings(length);
    try (JsonParser parser =
        strings == null
            ? Parsers.FACTORY.createParser(
                ObjectReadContext.empty(), new String(json, from, length, UTF_8))
            : Parsers.FACTORY.createParser(
                ObjectReadContext.empty(),
                new InputStreamReader(new ByteArrayInputStream(json, from, length), UTF_8))) {
      if (parser.nextToken() == null) {
        throw LoamException.invalid("the JSON is empty");
      }
      Value value = read(parser, strings, 0);
      if (parser.nextToken() != null) {
        throw malformed(parser.currentTokenLocation(), "more follows the end of the value");
      }
      return value;
    } catch (JacksonException e) {
      throw refusal(e);
    }
  }

  /**
   * Returns a streaming parser for a file, which may have comments and trailing commas as
   * configuration files do. Pass its failures to {@link #refusal}.
   */
  public static JsonParser lenientParser(java.io.Reader text) {
    return Parsers.FACTORY
        .rebuild()
        .enable(JsonReadFeature.ALLOW_JAVA_COMMENTS, JsonReadFeature.ALLOW_TRAILING_COMMA)
        .build()
        .createParser(ObjectReadContext.empty(), text);
  }

  /** Reads the value that starts at the parser's current token, and stops on its last token. */
  public static Value read(JsonParser parser) {
    return read(parser, null, 0);
  }

  private static Value read(JsonParser parser, @Nullable LongStrings strings, int depth) {
    Limits.checkDepth(depth - Limits.DEPTH);
    return switch (parser.currentToken()) {
      case START_OBJECT -> BytesNotation.resolve(object(parser, strings, depth));
      case START_ARRAY -> {
        List<Value> items = new ArrayList<>();
        while (parser.nextToken() != JsonToken.END_ARRAY) {
          items.add(read(parser, strings, depth + 1));
        }
        yield Value.list(items);
      }
      case VALUE_STRING -> strings == null ? Value.of(parser.getString()) : strings.read(parser);
      case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> number(parser.getString());
      case VALUE_TRUE -> Value.of(true);
      case VALUE_FALSE -> Value.of(false);
      case VALUE_NULL -> Value.NULL;
      default -> throw malformed(parser.currentTokenLocation(), "a value is missing");
    };
  }

  private static Value object(JsonParser parser, @Nullable LongStrings strings, int depth) {
    SortedMap<byte[], Value> members = Packed.newMembers();
    for (String name = parser.nextName(); name != null; name = parser.nextName()) {
      parser.nextToken();
      members.put(Utf8.encode(name), read(parser, strings, depth + 1));
    }
    return Packed.object(members);
  }

  /** Returns the number with this JSON text, if it is within the limit. */
  public static Value number(String json) {
    byte[] text = json.getBytes(US_ASCII);
    if (JsonLiterals.digits(text) > Limits.NUMBER_DIGITS) {
      throw Limits.exceeded("a number", "1,000 digits");
    }
    return Packed.scalar(Value.Type.NUMBER, text);
  }

  /** Returns a parser's failure as a one-line refusal that names the place. */
  public static LoamException refusal(JacksonException failure) {
    if (failure instanceof StreamConstraintsException) {
      return Limits.exceeded("a string, name or number in the JSON", "16 MiB for one scalar");
    }
    // Jackson's advice on its own features and sources is of no use to Loam's users.
    String cause =
        failure
            .getOriginalMessage()
            .replaceFirst(
                "(?s)(: enable `| \\(start marker| \\(for \\w+ starting| \\(not recognized as one).*",
                "")
            .replaceAll("\\p{Cntrl}", " ");
    return malformed(failure.getLocation(), cause);
  }

  private static LoamException malformed(@Nullable TokenStreamLocation place, String cause) {
    String where =
        place == null ? "" : " at line " + place.getLineNr() + ", column " + place.getColumnNr();
    return LoamException.invalid("malformed JSON" + where + ": " + cause);
  }

  private static long countValues(byte[] json) {
    long values = 1;
    boolean isInString = false;
    for (int at = 0; at < json.length; at++) {
      if (json[at] == '"') {
        isInString = !isInString;
      } else if (isInString) {
        at += json[at] == '\\' ? 1 : 0;
      } else if (json[at] == ',' || json[at] == '[' || json[at] == '{') {
        values++;
      }
    }
    return values;
  }

  /** A string without escapes is stored as it stands, which spares a parser and two conversions. */
  private static boolean isPlainString(byte[] json) {
    int last = json.length - 1;
    if (last < 1 || last > Limits.SCALAR_BYTES || json[0] != '"' || json[last] != '"') {
      return false;
    }
    return ByteScan.find(json, 1, last, ' ', '"', '"', '\\') == last;
  }
}
