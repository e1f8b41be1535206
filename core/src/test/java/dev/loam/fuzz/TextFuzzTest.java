package dev.loam.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import dev.loam.Durations;
import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.value.Limits;
import dev.loam.internal.value.json.JsonReader;
import java.time.Duration;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.params.provider.MethodSource;

/** Any text is refused in one line, or gives something that is written and read back the same. */
class TextFuzzTest {
  static Stream<byte[]> durations() {
    return utf8("500ms", "7d1h30m5s", "30", "365000d1ms", "99999999999999999999s");
  }

  @MethodSource
  @FuzzTest(maxDuration = "30s")
  void durations(byte[] text) {
    ifAccepted(
        () -> Durations.parse(new String(text, UTF_8)),
        duration -> {
          assertThat(duration).isBetween(Duration.ZERO, Duration.ofMillis(Limits.DURATION_MILLIS));
          assertThat(Durations.parse(Durations.format(duration))).isEqualTo(duration);
        });
  }

  static Stream<byte[]> json() {
    return utf8(
        "{\"a\":[1.10,-0,1e999,null,true],\"\\u00e9\\ud83d\\ude00\":\"\\n\"}",
        "[{\"$bytes\":\"AP8=\"},{\"$$bytes\":\"AP8=\"},{\"$bytes\":1}]",
        "{\"a\":1,\"a\":\"\\ud800\"}");
  }

  @MethodSource
  @FuzzTest(maxDuration = "30s")
  void json(byte[] text) {
    ifAccepted(
        () -> JsonReader.parse(text),
        value -> assertThat(Value.parse(value.toJson())).isEqualTo(value));
  }

  private static <T> void ifAccepted(Supplier<T> parser, Consumer<T> check) {
    T parsed;
    try {
      parsed = parser.get();
    } catch (LoamException refusal) {
      assertThat(refusal.getMessage()).doesNotContain("\n", "\r");
      return;
    }
    check.accept(parsed);
  }

  private static Stream<byte[]> utf8(String... texts) {
    return Stream.of(texts).map(text -> text.getBytes(UTF_8));
  }
}
