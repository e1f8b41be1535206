package dev.loam.internal.webhooks;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.loam.Durations;
import dev.loam.Value;
import dev.loam.internal.backend.Backend;
import dev.loam.internal.commands.topics.Delivery;
import dev.loam.internal.commands.topics.DeliveryCommands;
import dev.loam.internal.commands.topics.Outbox;
import dev.loam.internal.commands.topics.WebhookUrl;
import dev.loam.internal.commands.tree.Composites;
import dev.loam.internal.memory.MemoryBudget;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Sends the messages in a subscriber's outbox, on the calling thread. It first claims the outbox,
 * which is a lease that keeps other senders away, and renews the claim while it sends.
 */
final class OutboxSender {
  private static final long RENEW_CLAIM_MILLIS = Outbox.CLAIM_MILLIS / 3;

  /** A message is read from the tree, decoded, and perhaps encoded as Base64. */
  private static final int HEAP_BYTES_PER_BYTE = 4;

  private final MemoryBudget budget;
  private final Backend backend;
  private final AddressGuard guard;
  private final ScheduledExecutorService timer;
  private final Duration replyWithin;
  private final long senderId = UUID.randomUUID().getLeastSignificantBits();
  private final Set<WebhookCall> calls = ConcurrentHashMap.newKeySet();

  /** How a call of {@link #deliver} ended. */
  sealed interface Outcome {}

  /** The outbox is empty, or the sender was told to stop. */
  record Done() implements Outcome {}

  /** There was nothing to claim: the outbox is gone, or another sender has it. */
  record Taken() implements Outcome {}

  /** An attempt failed. {@code attempts} counts the consecutive failures, including this one. */
  record Failed(String authority, String reason, long attempts) implements Outcome {}

  OutboxSender(
      Backend backend,
      MemoryBudget budget,
      AddressGuard guard,
      ScheduledExecutorService timer,
      Duration replyWithin) {
    this.backend = backend;
    this.budget = budget;
    this.guard = guard;
    this.timer = timer;
    this.replyWithin = replyWithin;
  }

  /**
   * Sends a URL's queued messages in order, until an attempt fails or {@code mayContinue} is false.
   */
  Outcome deliver(String url, BooleanSupplier mayContinue) {
    WebhookUrl endpoint = WebhookUrl.parse(url).orElseThrow();
    DeliveryCommands.Claim claim = new DeliveryCommands.Claim(url, senderId);
    Optional<Delivery> next = backend.execute(claim);
    if (next.isEmpty()) {
      return new Taken();
    }
    while (next.isPresent()) {
      Delivery delivery = next.get();
      String failure = attempt(url, new WebhookCall(endpoint, guard), delivery);
      var settle = new DeliveryCommands.Settle(url, senderId, delivery.id(), failure);
      if (failure != null || !mayContinue.getAsBoolean()) {
        backend.execute(settle);
        return failure == null
            ? new Done()
            : new Failed(endpoint.authority(), failure, delivery.failedAttempts() + 1);
      }
      Composites.Batch both = Composites.Batch.of(settle, claim);
      next = both.resultOf(claim, backend.execute(both));
    }
    return new Done();
  }

  /** Fails the attempts that are under way. */
  void cancelAll(String reason) {
    calls.forEach(call -> call.cancel(reason));
  }

  private @Nullable String attempt(String url, WebhookCall call, Delivery delivery) {
    calls.add(call);
    Future<?> renewals =
        timer.scheduleWithFixedDelay(
            () -> renewClaim(url, call), RENEW_CLAIM_MILLIS, RENEW_CLAIM_MILLIS, MILLISECONDS);
    try {
      Value small = delivery.message();
      return small == null ? sendLarge(call, delivery) : send(call, delivery, small);
    } finally {
      renewals.cancel(false);
      calls.remove(call);
    }
  }

  private @Nullable String sendLarge(WebhookCall call, Delivery delivery) {
    try (MemoryBudget.Reservation reservation = budget.newReservation(call)) {
      long bytes = HEAP_BYTES_PER_BYTE * delivery.messageBytes();
      if (!reservation.tryGrow(bytes)) {
        CompletableFuture<Boolean> granted = new CompletableFuture<>();
        reservation.await(bytes, () -> granted.complete(true));
        granted.join();
      }
      Value message = backend.execute(new DeliveryCommands.Message(delivery.id())).orElse(null);
      // A message that was dropped meanwhile is no longer first in the queue, so settling it does
      // nothing.
      return message == null ? null : send(call, delivery, message);
    }
  }

  private @Nullable String send(WebhookCall call, Delivery delivery, Value message) {
    Value body = delivery.body(message);
    Future<?> deadline =
        timer.schedule(
            () -> call.cancel("no reply within " + Durations.format(replyWithin)),
            replyWithin.toMillis(),
            MILLISECONDS);
    try {
      return call.send(delivery.id(), body);
    } finally {
      deadline.cancel(false);
    }
  }

  /**
   * Renews the claim, and cancels the call if the claim is lost: another sender may have taken
   * over, and two concurrent calls to one subscriber could arrive out of order.
   */
  private void renewClaim(String url, WebhookCall call) {
    backend.submit(
        new DeliveryCommands.Hold(url, senderId),
        (isHeld, failure) -> {
          if (isHeld == null || !isHeld) {
            call.cancel("the claim on the delivery was lost");
          }
        });
  }
}
