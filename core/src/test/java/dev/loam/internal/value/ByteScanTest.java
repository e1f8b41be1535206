package dev.loam.internal.value;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ByteScanTest {
  @Test
  void itAgreesWithALookAtEachByte() {
    Random random = new Random(1);
    for (int round = 0; round < 20_000; round++) {
      byte[] bytes = new byte[random.nextInt(50)];
      for (int i = 0; i < bytes.length; i++) {
        bytes[i] = (byte) (random.nextInt(12) == 0 ? random.nextInt(256) : 'a');
      }
      int to = random.nextInt(bytes.length + 1);
      int from = random.nextInt(to + 1);
      int below = random.nextInt(33);
      int expected =
          IntStream.range(from, to)
              .filter(at -> (bytes[at] & 0xFF) < below || ",[{".indexOf(bytes[at]) >= 0)
              .findFirst()
              .orElse(to);
      assertThat(ByteScan.find(bytes, from, to, below, ',', '[', '{')).isEqualTo(expected);
      assertThat(ByteScan.isAscii(bytes))
          .isEqualTo(IntStream.range(0, bytes.length).allMatch(at -> bytes[at] >= 0));
    }
  }
}
