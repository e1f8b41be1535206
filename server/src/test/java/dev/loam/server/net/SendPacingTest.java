package dev.loam.server.net;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class SendPacingTest {
  private static final long MILLI = 1_000_000;

  private final SendPacing.Loop loop = new SendPacing.Loop();
  private final SendPacing one = new SendPacing(loop);
  private final SendPacing other = new SendPacing(loop);

  @Test
  void aRelayThatIsAloneOrNewNeverWaits() {
    one.noteSend(0, MILLI);
    assertThat(one.nanosToWait(MILLI)).isZero();
    assertThat(other.nanosToWait(MILLI)).isZero();
  }

  @Test
  void itWaitsForWhatOthersHaveSpentUnlessItHasBeenQuiet() {
    one.noteSend(0, MILLI);
    other.noteSend(MILLI, 2 * MILLI);
    assertThat(one.nanosToWait(2 * MILLI)).isEqualTo(7 * MILLI);
    assertThat(one.nanosToWait(9 * MILLI)).isZero();
  }

  @Test
  void theWaitIsBounded() {
    one.noteSend(0, 0);
    other.noteSend(0, 9 * MILLI);
    assertThat(one.nanosToWait(9 * MILLI)).isEqualTo(SendPacing.LONGEST_WAIT_NANOS - 9 * MILLI);
  }
}
