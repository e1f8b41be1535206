package dev.loam.cluster.ratis;

import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.apache.ratis.util.AwaitForSignal;

/**
 * A signal that stays set until somebody waits for it. Ratis's own signal is lost if it comes just
 * before the wait begins, and a new entry would then stay unsent until the next heartbeat.
 */
final class LatchedSignal extends AwaitForSignal {
  private final Semaphore signals = new Semaphore(0);

  LatchedSignal() {
    super("sender");
  }

  @Override
  public void signal() {
    signals.release();
  }

  @Override
  public void await() throws InterruptedException {
    signals.acquire();
    signals.drainPermits();
  }

  @Override
  public boolean await(long time, TimeUnit unit) throws InterruptedException {
    boolean isSignalled = signals.tryAcquire(time, unit);
    return signals.drainPermits() > 0 || isSignalled;
  }
}
