package dev.loam.server.net;

import dev.loam.LoamException;
import dev.loam.internal.value.Limits;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Keeps slow readers of streamed replies from occupying every worker. Only a few streams are filled
 * at once, so that each new one finds an accurate count of those that wait.
 */
final class StreamSlots {
  private final Semaphore filling = new Semaphore(16, true);
  private final AtomicInteger waiting = new AtomicInteger();

  /** Waits for a slot, and refuses the stream while too many others wait for their readers. */
  void enter() {
    filling.acquireUninterruptibly();
    if (waiting.get() >= Limits.WAITING_STREAMS) {
      filling.release();
      throw new LoamException(
          LoamException.Kind.UNAVAILABLE,
          "the server waits for its limit of "
              + Limits.WAITING_STREAMS
              + " slow readers of long replies; try again");
    }
  }

  /** Gives the slot to another stream until {@link #resume}. */
  void pause() {
    waiting.incrementAndGet();
    filling.release();
  }

  void resume() {
    waiting.decrementAndGet();
    filling.acquireUninterruptibly();
  }

  void leave() {
    filling.release();
  }
}
