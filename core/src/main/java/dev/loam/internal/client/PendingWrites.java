package dev.loam.internal.client;

import dev.loam.Value;
import dev.loam.internal.backend.Backend;
import dev.loam.internal.machine.Command;
import dev.loam.internal.value.Packed;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinTask;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A store's asynchronous writes: it bounds their memory, and completes their futures. */
final class PendingWrites {
  /** The small writes that may be pending at once, before backpressure makes the next one wait. */
  private static final int MAX_PENDING = 16_384;

  private static final long CALLBACK_TIMEOUT_SECONDS = 5;

  private final Semaphore permits = new Semaphore(MAX_PENDING);
  private @Nullable ForkJoinPool callbacks;

  <T> CompletableFuture<T> start(Backend backend, Command<T> command, Value held) {
    ForkJoinPool pool = callbacks();
    // A large value takes the permits of many small ones.
    int taken = Math.min(MAX_PENDING, 1 + Packed.size(held) / 1024);
    permits.acquireUninterruptibly(taken);
    CompletableFuture<T> future = new CompletableFuture<>();
    try {
      backend.submit(
          command,
          (result, failure) -> {
            permits.release(taken);
            pool.execute(
                () -> {
                  if (failure == null) {
                    future.complete(result);
                  } else {
                    future.completeExceptionally(failure);
                  }
                });
          });
    } catch (RuntimeException refused) {
      permits.release(taken);
      throw refused;
    }
    return future;
  }

  /**
   * A user's callback may write, or wait for another future, so it must not run on the thread that
   * commits. This kind of pool starts another thread while one waits for a future.
   */
  private synchronized ForkJoinPool callbacks() {
    if (callbacks == null) {
      callbacks = new ForkJoinPool(1, ForkJoinPool.defaultForkJoinWorkerThreadFactory, null, true);
    }
    return callbacks;
  }

  /**
   * Waits for the last futures to complete, but not for ever on a slow callback. Call it after
   * closing the backend.
   */
  void awaitFutures() {
    ForkJoinPool pool;
    synchronized (this) {
      pool = callbacks;
    }
    if (pool != null && ForkJoinTask.getPool() != pool) {
      pool.awaitQuiescence(CALLBACK_TIMEOUT_SECONDS, TimeUnit.SECONDS);
    }
  }
}
