package dev.loam.server.net;

import dev.loam.internal.backend.Backend;
import dev.loam.internal.memory.Heap;
import dev.loam.internal.memory.MemoryBudget;
import dev.loam.server.audit.AuditLog;
import dev.loam.server.audit.AuditTrail;
import dev.loam.server.audit.AuditedBackend;
import io.netty.channel.Channel;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.time.Duration;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedTransferQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * What all listeners of a server share.
 *
 * @param workers threads for whatever blocks or takes long
 * @param audit the audit log, if there is one; the backend then logs each write
 * @param timeout how long a peer may stall in the middle of a request or a reply
 */
public record Services(
    Backend backend,
    ExecutorService workers,
    Metrics metrics,
    MemoryBudget budget,
    PinnedSnapshots snapshots,
    StreamSlots streams,
    Relay.CatchUpLimit catchUps,
    Duration timeout,
    @Nullable AuditLog audit) {
  private static final int MOST_WORKERS = 256;

  /** Returns the services for a backend. Shut the workers down after use. */
  public static Services of(Backend backend, Duration timeout) {
    return of(backend, newWorkers(), Heap.newBudget(), timeout);
  }

  static Services of(
      Backend backend, ExecutorService workers, MemoryBudget budget, Duration timeout) {
    Metrics metrics = new Metrics();
    metrics.gauge(
        "loam_memory_budget_used_bytes", "What clients hold, by estimate.", budget::usedBytes);
    return new Services(
        backend,
        workers,
        metrics,
        budget,
        new PinnedSnapshots(backend, budget, workers),
        new StreamSlots(),
        new Relay.CatchUpLimit(),
        timeout,
        null);
  }

  /** Returns these services with an audit log. */
  public Services audited(AuditLog log) {
    metrics.gauge(
        "loam_audit_log_failing",
        "1 while the audit log takes no lines, else 0.",
        () -> log.isWritable() ? 0 : 1);
    metrics.total("loam_audit_log_lost_lines_total", "Lines that were given up.", log::lostLines);
    metrics.total(
        "loam_audit_log_omitted_refusals_total",
        "Refusals that had no line, to spare the disk.",
        log::omittedRefusals);
    return new Services(
        new AuditedBackend(backend, log),
        workers,
        metrics,
        budget,
        snapshots,
        streams,
        catchUps,
        timeout,
        log);
  }

  /** Returns a client's way into the audit log, or null if there is no such log. */
  public @Nullable AuditTrail trail(String listener, Channel channel) {
    return audit == null ? null : new AuditTrail(audit, listener, channel.remoteAddress());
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
