package dev.loam;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.loam.internal.value.codec.Decoder;
import dev.loam.internal.value.codec.Encoder;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Values, durations and policies as text. */
class ValueTest {
  private static Value random(Random random, int depth) {
    String[] texts = {"", "$bytes", "$$bytes", "AP8=", "é\"\\\n\u001f😀", "AP8"};
    return switch (random.nextInt(depth == 0 ? 4 : 7)) {
      case 0 -> Value.of(texts[random.nextInt(texts.length)]);
      case 1 -> Value.of(new BigDecimal(new BigInteger(100, random), random.nextInt(80) - 40));
      case 2 -> Value.of(texts[random.nextInt(texts.length)].getBytes(UTF_8));
      case 3 -> random.nextBoolean() ? Value.NULL : Value.of(random.nextBoolean());
      case 4 ->
          Value.list(
              random.ints(random.nextInt(3)).mapToObj(i -> random(random, depth - 1)).toList());
      default -> {
        Map<String, Value> members = new HashMap<>();
        for (int i = random.nextInt(3); i > 0; i--) {
          members.put(texts[random.nextInt(texts.length)], random(random, depth - 1));
        }
        yield Value.object(members);
      }
    };
  }

  @Test
  void everyValueSurvivesJsonAndTheBinaryEncoding() {
    Random random = new Random(1);
    for (int i = 0; i < 5000; i++) {
      Value value = random(random, 3);
      assertThat(Value.parse(value.toJson())).isEqualTo(value);
      assertThat(Decoder.of(new Encoder().value(value).toByteArray()).value()).isEqualTo(value);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "{", "[1,]", "01", "NaN", "1 2", "\"\\ud800\"", "'a'", "[1] // no"})
  void malformedJsonGetsOneLineWithoutJacksonsAdvice(String json) {
    assertThatThrownBy(() -> Value.parse(json))
        .isInstanceOf(LoamException.class)
        .message()
        .doesNotContain("\n", "Feature", "Source");
  }

  @Test
  void theLastMemberOfOneNameCounts() {
    assertThat(Value.parse("{\"a\":{\"x\":1},\"b\":0,\"\\u0061\":{\"y\":2}}").toJson())
        .isEqualTo("{\"a\":{\"y\":2},\"b\":0}");
  }

  @Test
  void numbersHaveALimit() {
    assertThat(Value.parse("9".repeat(1000)).toJson()).hasSize(1000);
    assertThatThrownBy(() -> Value.parse("9".repeat(1001))).hasMessageContaining("1,000 digits");
    assertThatThrownBy(() -> Value.parse("1e999999999").asLong()).isInstanceOf(LoamException.class);
    assertThatThrownBy(() -> Value.parse("[".repeat(100_000))).hasMessageContaining("256 levels");
  }

  record Blob(byte[] content, Value anything) {}

  @Test
  void mappingKeepsBytesAndValues() {
    Value value = Value.from(new Blob(new byte[] {0, -1}, Value.parse("[1.10]")));
    assertThat(value.toJson()).isEqualTo("{\"anything\":[1.10],\"content\":{\"$bytes\":\"AP8=\"}}");
    assertThat(Value.from(value.as(Blob.class))).isEqualTo(value);
  }

  @ParameterizedTest
  @CsvSource({"500ms,500", "30s,30000", "1h30m,5400000", "7d,604800000", "1m1ms,60001"})
  void durationsGoBothWays(String text, long millis) {
    assertThat(Durations.parse(text)).hasMillis(millis);
    assertThat(Durations.format(Duration.ofMillis(millis))).isEqualTo(text);
  }

  @ParameterizedTest
  @CsvSource({
    "30,needs a unit",
    "-5s,not a duration",
    "'',not a duration",
    "5s5m,not a duration",
    "1.5h,not a duration",
    "99999999999999999999d,limit",
    "365001d,limit"
  })
  void badDurationsAreRefused(String text, String reason) {
    assertThatThrownBy(() -> Durations.parse(text)).hasMessageContaining(reason);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "[]",
        "{\"tll\":\"5m\"}",
        "{\"ttl\":300}",
        "{\"ttl\":\"1m\",\"idle\":\"1m\"}",
        "{\"jitter\":2}",
        "{\"capacity\":0}",
        "{\"fade\":1}"
      })
  void badPoliciesAreRefused(String json) {
    assertThatThrownBy(() -> Policy.fromValue(Value.parse(json))).hasMessageContaining("policy");
  }
}
