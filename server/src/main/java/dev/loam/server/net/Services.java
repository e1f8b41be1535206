package dev.loam.server.net;

import dev.loam.internal.backend.Backend;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.time.Duration;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedTransferQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/**
 * What a server lends to its listeners.
 *
 * @param workers threads for whatever waits or takes long
 * @param timeout how long a peer may stall in the middle of a request or a reply
 */
public record Services(
    Backend backend,
    ExecutorService workers,
    Metrics metrics,
    Intake intake,
    Outflow outflow,
    Duration timeout) {
  private static final int MOST_WORKERS = 256;

  /** Returns the services for a backend. Shut the workers down after use. */
  public static Services of(Backend backend, Duration timeout) {
    long heapBytes = Runtime.getRuntime().maxMemory();
    return new Services(
        backend,
        newWorkers(),
        new Metrics(),
        new Intake(heapBytes),
        new Outflow(heapBytes, MOST_WORKERS),
        timeout);
  }

  /** A pool that reuses an idle thread, else starts one, and queues only when it is full. */
  private static ExecutorService newWorkers() {
    HandOff queue = new HandOff();
    return new ThreadPoolExecutor(
        1,
        MOST_WORKERS,
        30,
        TimeUnit.SECONDS,
        queue,
        new DefaultThreadFactory("loam-worker", true),
        (task, pool) -> queue.put(task));
  }

  private static final class HandOff extends LinkedTransferQueue<Runnable> {
    private static final long serialVersionUID = 1;

    @Override
    public boolean offer(Runnable task) {
      return tryTransfer(task);
    }
  }
}
