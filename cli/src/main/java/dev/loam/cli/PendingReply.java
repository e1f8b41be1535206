package dev.loam.cli;

import dev.loam.Value;
import dev.loam.internal.backend.Reply;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;

/** The reply to a command that was submitted, for the thread that will wait for it. */
final class PendingReply implements Reply {
  private final CountDownLatch completed = new CountDownLatch(1);
  private @Nullable Value result;
  private @Nullable RuntimeException failure;

  @Override
  public void complete(@Nullable Value result, @Nullable RuntimeException failure) {
    this.result = result;
    this.failure = failure;
    completed.countDown();
  }

  /** Waits, and then returns the result or throws the failure. */
  @Nullable Value await() throws InterruptedException {
    completed.await();
    if (failure != null) {
      throw failure;
    }
    return result;
  }
}
