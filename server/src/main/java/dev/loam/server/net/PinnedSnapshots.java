package dev.loam.server.net;

import dev.loam.LoamException;
import dev.loam.internal.backend.Backend;
import dev.loam.internal.memory.MemoryBudget;
import dev.loam.internal.storage.layer.Memtable;
import io.netty.channel.Channel;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * The snapshots that streamed replies and open transactions hold. A snapshot keeps its memtables in
 * the heap after the store has flushed them, and a transaction also keeps its writes.
 *
 * <p>Together they may have what the {@link MemoryBudget} has free. Nothing waits for them, because
 * a slow reader could keep it waiting for ever. Instead the largest are ended until the rest fit.
 */
public final class PinnedSnapshots {
  /** They may always have this much, so that a large request does not end every small one. */
  private static final long GUARANTEED_BYTES = 16 << 20;

  private final Backend backend;
  private final MemoryBudget budget;
  private final Executor workers;
  private final Set<Pin> pins = new LinkedHashSet<>();
  private final AtomicBoolean isCheckDue = new AtomicBoolean();
  private volatile boolean hasPins;

  PinnedSnapshots(Backend backend, MemoryBudget budget, Executor workers) {
    this.backend = backend;
    this.budget = budget;
    this.workers = workers;
    budget.onLargeGrowth(this::checkSoon);
  }

  /**
   * Counts a snapshot that is taken just now. Call it only on a worker thread.
   *
   * @param revoke makes the holder let go of the snapshot; it runs on any thread and must be quick
   */
  public Pin pin(Channel owner, Runnable revoke) {
    List<Memtable> current = backend.memtables();
    Pin pin = new Pin(owner, current, revoke);
    synchronized (this) {
      pins.add(pin);
      hasPins = true;
    }
    revokeExcess(current);
    return pin;
  }

  private void checkSoon() {
    if (hasPins && isCheckDue.compareAndSet(false, true)) {
      workers.execute(
          () -> {
            isCheckDue.set(false);
            try {
              revokeExcess(backend.memtables());
            } catch (LoamException unusable) {
              // A store that cannot be read takes no writes either, so no snapshot gets older.
            }
          });
    }
  }

  private void revokeExcess(List<Memtable> current) {
    for (Pin pin : removeExcess(current)) {
      pin.revoke.run();
    }
  }

  private synchronized List<Pin> removeExcess(List<Memtable> current) {
    // The commit of a large transaction must not end that same transaction.
    Object spared = budget.largestOwner();
    Map<Memtable, Integer> holderCounts = new HashMap<>();
    List<Pin> candidates = new ArrayList<>();
    long excessBytes = -Math.max(GUARANTEED_BYTES, budget.capacityBytes() - budget.usedBytes());
    for (Pin pin : pins) {
      if (pin.owner != spared || pin.ownBytes > budget.capacityBytes()) {
        candidates.add(pin);
        pin.measuredBytes = pin.ownBytes;
        excessBytes += pin.ownBytes;
        for (Memtable memtable : pin.memtables) {
          long bytes = current.contains(memtable) ? 0 : memtable.memoryBytes();
          pin.measuredBytes += bytes;
          excessBytes += holderCounts.merge(memtable, 1, Integer::sum) == 1 ? bytes : 0;
        }
      }
    }
    if (excessBytes <= 0) {
      return List.of();
    }
    candidates.sort(Comparator.comparingLong(pin -> -pin.measuredBytes));
    int count = 0;
    while (excessBytes > 0 && count < candidates.size()) {
      Pin pin = candidates.get(count++);
      pin.close();
      excessBytes -= pin.ownBytes;
      for (Memtable memtable : pin.memtables) {
        boolean isFreed = holderCounts.merge(memtable, -1, Integer::sum) == 0;
        excessBytes -= isFreed && !current.contains(memtable) ? memtable.memoryBytes() : 0;
      }
    }
    return candidates.subList(0, count);
  }

  /** One holder's snapshot. Close it, and drop it, when the snapshot is no longer used. */
  public final class Pin implements AutoCloseable {
    private static final int STEP_BYTES = 64 << 10;

    private final Channel owner;
    private final List<Memtable> memtables;
    private final Runnable revoke;
    private volatile long ownBytes;
    private long measuredBytes;

    private Pin(Channel owner, List<Memtable> memtables, Runnable revoke) {
      this.owner = owner;
      this.memtables = memtables;
      this.revoke = revoke;
    }

    /** Sets what the holder keeps beside the snapshot. Call it only on a worker thread. */
    public void setOwnBytes(long bytes) {
      boolean hasGrownAStep = bytes / STEP_BYTES > ownBytes / STEP_BYTES;
      ownBytes = bytes;
      if (hasGrownAStep) {
        revokeExcess(backend.memtables());
      }
    }

    @Override
    public void close() {
      synchronized (PinnedSnapshots.this) {
        pins.remove(this);
        hasPins = !pins.isEmpty();
      }
    }
  }
}
