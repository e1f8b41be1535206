package dev.loam.internal.engine;

/** Waiting that an interrupt must not cut short, because a write is on its way regardless. */
public final class Threads {
  private Threads() {}

  /** Waits for a thread to end, unless it is this one. An interrupt is kept for later. */
  public static void join(Thread thread) {
    boolean wasInterrupted = false;
    while (thread.isAlive() && !thread.equals(Thread.currentThread())) {
      try {
        thread.join();
      } catch (InterruptedException e) {
        wasInterrupted = true;
      }
    }
    if (wasInterrupted) {
      Thread.currentThread().interrupt();
    }
  }
}
