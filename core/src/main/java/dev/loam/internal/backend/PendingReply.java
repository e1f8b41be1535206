package dev.loam.internal.backend;

import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/** The reply to a command that was submitted, for the one thread that will wait for it. */
public final class PendingReply<R> implements Reply<R> {
  private final Semaphore completed = new Semaphore(0);
  private @Nullable R result;
  private @Nullable RuntimeException failure;

  @Override
  public void complete(@Nullable R result, @Nullable RuntimeException failure) {
    this.result = result;
    this.failure = failure;
    completed.release();
  }

  /** Returns the result or throws the failure, once. An interrupt does not cut the wait short. */
  @SuppressWarnings("NullAway") // Without a failure, only a result of the type Void is null.
  public R await() {
    completed.acquireUninterruptibly();
    if (failure != null) {
      throw failure;
    }
    return result;
  }
}
