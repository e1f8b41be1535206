package dev.loam.internal.value;

import static org.assertj.core.api.Assertions.assertThat;

import java.security.MessageDigest;
import java.time.Instant;
import java.util.HexFormat;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** Holds the stand-ins for what a cold JVM loads slowly to the JDK's own results. */
class ColdPathTest {
  private final Random random = new Random(6);

  @Test
  void theHashIsSha256AtEveryLength() throws Exception {
    for (int length = 0; length < 300; length++) {
      byte[] message = new byte[length];
      random.nextBytes(message);
      byte[] digest = MessageDigest.getInstance("SHA-256").digest(message);
      assertThat(Sha256.shortHex(message)).isEqualTo(HexFormat.of().formatHex(digest, 0, 16));
    }
  }

  @Test
  void timestampsAreIso8601AndComeBack() {
    for (int i = 0; i < 1000; i++) {
      long millis = random.nextLong(1L << 45);
      String text = Timestamps.formatFixed(millis);
      assertThat(Instant.parse(text).toEpochMilli()).isEqualTo(millis);
      assertThat(Timestamps.parse(text)).isEqualTo(millis);
    }
    assertThat(Timestamps.parse("2027-13-02T09:41:37.120Z")).isEqualTo(Timestamps.LONG_AGO);
  }

  @Test
  void timesAreShownAsInstantShowsThem() {
    for (int i = 0; i < 1000; i++) {
      long millis = random.nextLong() >> random.nextInt(64);
      for (long time : new long[] {millis, millis / 1000 * 1000}) {
        assertThat(Timestamps.format(time)).isEqualTo(Instant.ofEpochMilli(time).toString());
      }
    }
  }
}
