package dev.loam.internal.value.codec;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class Utf8Test {
  private static final List<String> PIECES =
      List.of("a", "words of text", "?", ">", "\0", "é", "€", "😀", "\uD83D", "\uDE00");

  @Test
  void exactlyWhatTheStrictEncoderRefusesIsRefused() {
    Random random = new Random(1);
    int refused = 0;
    for (int round = 0; round < 5000; round++) {
      StringBuilder pieces = new StringBuilder();
      random.ints(random.nextInt(8), 0, PIECES.size()).forEach(i -> pieces.append(PIECES.get(i)));
      String text = pieces.toString();
      if (UTF_8.newEncoder().canEncode(text)) {
        assertThat(new String(Utf8.encode(text), UTF_8)).isEqualTo(text);
      } else {
        assertThatThrownBy(() -> Utf8.encode(text)).hasMessageContaining("surrogate");
        refused++;
      }
    }
    assertThat(refused).isBetween(1000, 4000);
  }
}
