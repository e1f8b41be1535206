package dev.loam.internal.webhooks;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.Subscription;
import dev.loam.internal.backend.Backend;
import dev.loam.internal.backend.Bugs;
import dev.loam.internal.backend.Feed;
import dev.loam.internal.backend.Interest;
import dev.loam.internal.commands.topics.DeliveryCommands;
import dev.loam.internal.commands.topics.Outbox;
import dev.loam.internal.commands.topics.TopicCommands;
import dev.loam.internal.memory.Heap;
import dev.loam.internal.memory.MemoryBudget;
import dev.loam.internal.process.Daemons;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Delivers the queued messages to their subscribers. Any number of dispatchers may work on one
 * store: each sends to a URL only while it holds the claim on that outbox. Every URL that is being
 * called has a thread of its own, so that a slow one holds up no other.
 *
 * <p>Its threads are never interrupted, because that would close the store's files.
 */
public final class WebhookDispatcher implements AutoCloseable {
  /** The request header that repeats the JSON-RPC id, and marks a request as a delivery. */
  public static final String ID_HEADER = "Loam-Delivery-Id";

  private static final Duration REPLY_WITHIN = Duration.ofSeconds(10);
  private static final Duration BRIEF_ATTEMPT = Duration.ofSeconds(2);
  private static final int MAX_CALLS = 1_024;
  private static final long FIRST_BACKOFF_MILLIS = 250;
  private static final long MAX_BACKOFF_MILLIS = 30_000;

  /**
   * The outboxes are also polled, because no event announces a change of leader or the expiry of a
   * dead sender's claim.
   */
  private static final long POLL_MILLIS = 1_000;

  private static final ThreadFactory THREADS = work -> Daemons.create(work, "loam-webhooks");

  private final Backend backend;
  private final Consumer<String> warnings;
  private final ScheduledThreadPoolExecutor timer = new ScheduledThreadPoolExecutor(1, THREADS);
  private final ExecutorService senders = Executors.newCachedThreadPool(THREADS);
  private final OutboxSender sender;
  private final Semaphore callPermits = new Semaphore(MAX_CALLS);

  /** The URLs that are being called, or are waiting for their next attempt. */
  private final Set<String> busy = ConcurrentHashMap.newKeySet();

  private final Semaphore wakeUps = new Semaphore(1);

  /**
   * False after a poll that found nothing, until the feed announces a message. It saves idle polls,
   * each of which costs a cluster a sync.
   */
  private boolean mayHaveWork = true;

  private final AtomicBoolean isClosed = new AtomicBoolean();

  /** Opened when it is first needed, since a cluster's node may start without a majority. */
  private @Nullable Feed outboxFeed;

  private WebhookDispatcher(
      Backend backend,
      MemoryBudget budget,
      AddressGuard guard,
      Duration replyWithin,
      Consumer<String> warnings) {
    this.backend = backend;
    this.warnings = warnings;
    this.sender = new OutboxSender(backend, budget, guard, timer, replyWithin);
    timer.setRemoveOnCancelPolicy(true);
    timer.setExecuteExistingDelayedTasksAfterShutdownPolicy(false);
    timer.setRejectedExecutionHandler(new ThreadPoolExecutor.DiscardPolicy());
  }

  /**
   * Starts delivering, until it is closed. Close it before the backend.
   *
   * @param budget counts the large messages that are being sent
   * @param maySend whether this process is the one to send: in a cluster, whether it leads
   * @param warnings takes a line for a subscriber that starts to fail, or a failure of the store
   */
  public static WebhookDispatcher start(
      Backend backend,
      MemoryBudget budget,
      AddressGuard guard,
      BooleanSupplier maySend,
      Consumer<String> warnings) {
    WebhookDispatcher dispatcher =
        new WebhookDispatcher(backend, budget, guard, REPLY_WITHIN, warnings);
    dispatcher.senders.execute(
        () -> dispatcher.dispatch(() -> !dispatcher.isClosed.get() && maySend.getAsBoolean()));
    return dispatcher;
  }

  /**
   * Makes one attempt, of a few seconds at most, to deliver the queued messages of a topic's
   * subscribers on loopback. It is for a process that publishes while no server runs.
   *
   * @return one line for each subscriber that failed, whose messages stay queued
   */
  public static List<String> attemptOnce(Backend backend, Key topic) {
    Set<String> failures = ConcurrentHashMap.newKeySet();
    long endNanos = System.nanoTime() + BRIEF_ATTEMPT.toNanos();
    try (WebhookDispatcher dispatcher =
        new WebhookDispatcher(
            backend, Heap.newBudget(), AddressGuard.loopbackOnly(), BRIEF_ATTEMPT, failures::add)) {
      for (Subscription subscription : backend.execute(new TopicCommands.Subscriptions(topic))) {
        if (subscription.topic().equals(topic) && subscription.waiting() > 0) {
          dispatcher.senders.execute(() -> dispatcher.attempt(subscription.subscriber(), endNanos));
        }
      }
      dispatcher.finishWithin(BRIEF_ATTEMPT.multipliedBy(2));
    }
    return new ArrayList<>(failures);
  }

  private void attempt(String url, long endNanos) {
    try {
      if (sender.deliver(url, () -> System.nanoTime() < endNanos)
          instanceof OutboxSender.Failed failed) {
        warn(failed);
      }
    } catch (LoamException e) {
      warn(e);
    }
  }

  private void dispatch(BooleanSupplier maySend) {
    try {
      boolean wasFailing = false;
      while (!isClosed.get()) {
        boolean unused = wakeUps.tryAcquire(POLL_MILLIS, MILLISECONDS);
        wakeUps.drainPermits();
        try {
          pollOutboxes(maySend);
          wasFailing = false;
        } catch (RuntimeException e) {
          if (!wasFailing && !isClosed.get()) {
            warn(e);
          }
          wasFailing = true;
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } finally {
      if (outboxFeed != null) {
        outboxFeed.close();
      }
    }
  }

  private void pollOutboxes(BooleanSupplier maySend) {
    while (outboxFeed != null && outboxFeed.pollNow() != null) {
      // An event says only that some outbox has changed.
      mayHaveWork = true;
    }
    if (!maySend.getAsBoolean() || !mayHaveWork) {
      return;
    } else if (outboxFeed == null) {
      outboxFeed = backend.follow(Interest.topic(Outbox.ALL), Feed.NOW);
      outboxFeed.onReady(wakeUps::release);
    }
    List<String> urls = backend.execute(new DeliveryCommands.Waiting());
    mayHaveWork = !urls.isEmpty();
    for (String url : urls) {
      if (!busy.contains(url) && callPermits.tryAcquire()) {
        busy.add(url);
        senders.execute(() -> serve(url, maySend));
      }
    }
  }

  private void serve(String url, BooleanSupplier maySend) {
    long pauseMillis = POLL_MILLIS;
    try {
      OutboxSender.Outcome outcome = sender.deliver(url, maySend);
      if (outcome instanceof OutboxSender.Failed failed) {
        pauseMillis = backoffMillis(failed.attempts());
        if (failed.attempts() == 1) {
          warn(failed);
        }
      } else {
        pauseMillis = outcome instanceof OutboxSender.Taken ? FIRST_BACKOFF_MILLIS : 0;
      }
    } catch (LoamException e) {
      warn(e);
    } finally {
      callPermits.release();
      Future<?> unused = timer.schedule(() -> resume(url), pauseMillis, MILLISECONDS);
    }
  }

  private void resume(String url) {
    busy.remove(url);
    wakeUps.release();
  }

  /** Returns the pause after so many failures in a row. */
  static long backoffMillis(long failedAttempts) {
    return Math.min(MAX_BACKOFF_MILLIS, FIRST_BACKOFF_MILLIS << Math.min(failedAttempts - 1, 20));
  }

  private void warn(OutboxSender.Failed failed) {
    warnings.accept(
        "cannot deliver to " + failed.authority() + ": " + failed.reason() + "; it stays queued");
  }

  private void warn(RuntimeException failure) {
    if (failure instanceof LoamException) {
      warnings.accept("deliveries are held up: " + failure.getMessage());
    } else {
      Bugs.log("the delivery of messages", failure);
    }
  }

  /** Gives the attempts under way a moment to end, so that a clean stop repeats no message. */
  @Override
  public void close() {
    if (!isClosed.getAndSet(true)) {
      wakeUps.release();
      finishWithin(Duration.ofSeconds(1));
      sender.cancelAll("Loam stopped before the reply came");
      finishWithin(Duration.ofSeconds(1));
      timer.shutdown();
    }
  }

  private void finishWithin(Duration time) {
    senders.shutdown();
    try {
      boolean unused = senders.awaitTermination(time.toSeconds(), SECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
