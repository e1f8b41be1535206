package dev.loam.internal.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;

class ThrottledCompactionTest {
  private final AtomicInteger started = new AtomicInteger();

  @Test
  void aCompactionIsFollowedByAPauseInProportion() {
    List<Long> nanos = new ArrayList<>();
    ThrottledCompaction throttle =
        new ThrottledCompaction(
            () -> {
              nanos.add(System.nanoTime());
              LockSupport.parkNanos(10_000_000);
              nanos.add(System.nanoTime());
            });
    throttle.await();
    throttle.await();
    long busyNanos = nanos.get(1) - nanos.get(0);
    assertThat(nanos.get(2) - nanos.get(1)).isGreaterThan(8 * busyNanos);
  }

  @Test
  void thoseWhoArriveDuringACompactionShareTheNextOne() throws InterruptedException {
    Semaphore mayEnd = new Semaphore(0);
    ThrottledCompaction throttle =
        new ThrottledCompaction(
            () -> {
              started.incrementAndGet();
              mayEnd.acquireUninterruptibly();
            });
    List<Thread> callers = new ArrayList<>();
    for (int i = 0; i < 6; i++) {
      Thread caller = new Thread(throttle::await);
      callers.add(caller);
      caller.start();
      await()
          .pollInterval(Duration.ofMillis(1))
          .until(() -> started.get() == 1 && caller.getState() == Thread.State.WAITING);
    }
    mayEnd.release(callers.size());
    for (Thread caller : callers) {
      caller.join();
    }
    assertThat(started).hasValue(2);
  }

  @Test
  void aFailureReachesItsCallerAndTheNextOneTriesAgain() {
    ThrottledCompaction throttle =
        new ThrottledCompaction(
            () -> {
              if (started.incrementAndGet() == 1) {
                throw new IllegalStateException("the disk is full");
              }
            });
    assertThatThrownBy(throttle::await).hasMessage("the disk is full");
    throttle.await();
    assertThat(started).hasValue(2);
  }
}
