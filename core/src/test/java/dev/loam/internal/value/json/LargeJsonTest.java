package dev.loam.internal.value.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.value.codec.Utf8;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LargeJsonTest {
  private static final String PADDING = " ".repeat(1 << 20);

  @Test
  void aLargeTextReadsAsASmallOneDoes() {
    String json =
        "{\"a\":[\"\",\"" + "x😀\\n\\ud83d\\ude00é".repeat(9_000) + "\",1.10],\"b\":\"c\"}";
    assertThat(Value.parse("\uFEFF" + json + PADDING)).isEqualTo(Value.parse(json));
  }

  @ParameterizedTest
  @ValueSource(strings = {"\"\\ud83d\"", "[\"\\ud83dx\"]", "\"\\ude00\"", "\"\n\"", "\"open"})
  void aLargeTextIsRefusedAsASmallOneIs(String json) {
    assertThatThrownBy(() -> Value.parse(PADDING + json)).isInstanceOf(LoamException.class);
  }

  @Test
  void badUtf8IsFoundFarIntoAText() {
    byte[] text = "é".repeat(10_000).getBytes(UTF_8);
    assertThat(Utf8.isValid(text)).isTrue();
    assertThat(Utf8.isValid(Arrays.copyOf(text, text.length - 1))).isFalse();
  }
}
