package dev.loam.cluster.ratis;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class LatchedSignalTest {
  @Test
  void earlySignalsEndOneWait() throws InterruptedException {
    LatchedSignal signal = new LatchedSignal();
    signal.signal();
    signal.signal();

    assertThat(signal.await(1, TimeUnit.MINUTES)).isTrue();
    assertThat(signal.await(1, TimeUnit.MILLISECONDS)).isFalse();
  }
}
