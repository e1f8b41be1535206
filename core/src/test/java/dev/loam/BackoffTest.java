package dev.loam;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class BackoffTest {
  @Test
  void thePauseDoublesUpToItsLimit() {
    assertEquals(
        List.of(1_000L, 2_000L, 4_000L, 8_000L, 16_000L, 32_000L, 60_000L, 60_000L),
        LongStream.rangeClosed(1, 8).mapToObj(n -> Backoff.DEFAULT.pauseMillis(n, 0.5)).toList());
    assertEquals(60_000, Backoff.DEFAULT.pauseMillis(Long.MAX_VALUE, 0.5));
    assertEquals(0, Backoff.parse("0s..1m").pauseMillis(Long.MAX_VALUE, 0.5));
  }

  @Test
  void thePauseVariesByAFifthEitherWay() {
    assertEquals(800, Backoff.DEFAULT.pauseMillis(1, 0));
    assertEquals(1_200, Backoff.DEFAULT.pauseMillis(1, Math.nextDown(1.0)));
  }

  @Test
  void textRoundTrips() {
    assertEquals(Backoff.DEFAULT, Backoff.parse("1s"));
    assertEquals(Backoff.NONE, Backoff.parse("0"));
    assertEquals("500ms..1h30m", Backoff.parse("500ms..90m").toString());
  }

  @Test
  void malformedTextIsRefusedWithAnExample() {
    for (String text :
        List.of("", "5", "..", "1s..", "..1m", "1s...1m", "1m..1s", "-1s", "1s-1m")) {
      LoamException refusal = assertThrows(LoamException.class, () -> Backoff.parse(text), text);
      assertEquals(LoamException.Kind.INVALID, refusal.kind());
      assertTrue(String.valueOf(refusal.getMessage()).contains("1s..1m"), text);
    }
  }
}
