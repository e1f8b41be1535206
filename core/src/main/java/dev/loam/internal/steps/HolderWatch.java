package dev.loam.internal.steps;

import dev.loam.internal.backend.Feed;
import dev.loam.internal.commands.steps.Holder;
import dev.loam.internal.commands.steps.Lease;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A sleep on a feed that also ends when a holder on this machine has exited. Neither a commit nor
 * the kernel tells of that, so it looks at {@code /proc} now and then, but never asks the store.
 */
final class HolderWatch {
  private static final long LOOK_MILLIS = 250;

  /** One holder stands for each process. */
  private final Map<String, Holder> byProcess = new HashMap<>();

  HolderWatch(List<Lease> leases) {
    for (Lease lease : leases) {
      String process = ProcessLiveness.mortalProcessOf(lease.holder());
      if (!process.isEmpty()) {
        byProcess.put(process, lease.holder());
      }
    }
  }

  /** Sleeps for so long at most, and returns whether an event has ended the sleep. */
  boolean sleep(Feed feed, long millis) throws InterruptedException {
    long startNanos = System.nanoTime();
    for (long left = millis; ; left = millis - (System.nanoTime() - startNanos) / 1_000_000) {
      boolean isLast = byProcess.isEmpty() || left <= LOOK_MILLIS;
      long pollNanos = System.nanoTime();
      if (feed.poll(Duration.ofMillis(isLast ? Math.max(0, left) : LOOK_MILLIS)).isPresent()) {
        return true;
      }
      // A feed gives nothing before its time only if it has been closed.
      boolean isClosed = (System.nanoTime() - pollNanos) / 1_000_000 < LOOK_MILLIS / 2;
      if (isLast || isClosed || hasOneExited()) {
        return false;
      }
    }
  }

  private boolean hasOneExited() {
    for (Holder holder : byProcess.values()) {
      if (ProcessLiveness.hasExited(holder)) {
        return true;
      }
    }
    return false;
  }
}
