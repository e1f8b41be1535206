package dev.loam.internal.commands.topics;

import static java.util.Objects.requireNonNull;

import dev.loam.Key;
import dev.loam.Subscription;
import dev.loam.Value;
import dev.loam.internal.machine.Context;
import dev.loam.internal.machine.Editor;
import dev.loam.internal.machine.LeaseTerm;
import dev.loam.internal.machine.LiveNode;
import dev.loam.internal.machine.SystemKeys;
import dev.loam.internal.value.Packed;
import dev.loam.internal.value.codec.Decoder;
import dev.loam.internal.value.codec.Encoder;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The undelivered messages of one URL, as one command sees them: a queue, its last failure, and the
 * claim, which is a short lease that lets only one sender deliver at a time.
 */
public final class Outbox {
  /** Holds every outbox, and is also the topic on which a new one is announced to dispatchers. */
  public static final Key ALL = SystemKeys.of("outbox");

  static final int MAX_MESSAGES = 100_000;
  static final long MAX_BYTES = 64 << 20;

  /** How long a claim stands unless it is renewed, and so how long a killed sender holds it up. */
  public static final long CLAIM_MILLIS = 5_000;

  /** A claim brings a message of up to this size along. */
  static final int SMALL_BYTES = 8 << 10;

  private final Context context;
  private final String url;
  private final Key key;
  private long bytes;
  private long holder;
  private long claimedUntilMillis;
  private long failedAttempts;
  private long failedMillis;
  private String failureReason = "";

  /** One place in the queue. */
  private record Slot(long id, Key topic, long bytes) {
    static Slot of(Value item) {
      Decoder in = Decoder.trusted(Packed.bytes(item), 0, Packed.bytes(item).length);
      return new Slot(in.number(), in.key(), in.number());
    }

    Value toValue() {
      Encoder out = new Encoder().number(id).key(topic).number(bytes);
      return Packed.scalar(Value.Type.BYTES, out.toByteArray());
    }
  }

  Outbox(Context context, String url) {
    this.context = context;
    this.url = url;
    this.key = ALL.child(url);
    LiveNode state = context.inspect(key.child("state"));
    if (state != null) {
      byte[] record = state.bytes();
      Decoder in = Decoder.trusted(record, 0, record.length);
      bytes = in.number();
      holder = in.number();
      claimedUntilMillis = in.number();
      failedAttempts = in.number();
      failedMillis = in.number();
      failureReason = in.text();
    }
  }

  /** Queues a message. A full backlog drops its oldest message, so that no publisher is held up. */
  void add(SubscriptionRecord reader, long messageId, long messageBytes) {
    if (size() == 0) {
      context.edit().announce(ALL, Value.NULL);
    }
    reader.plus(1, 0).save(context);
    Slot slot = new Slot(messageId, reader.topic(), messageBytes);
    context.edit().push(queue(), Editor.End.BACK, Value.list(slot.toValue()), null);
    bytes += messageBytes;
    while (size() > MAX_MESSAGES || bytes > MAX_BYTES) {
      subscription(shift()).plus(-1, 1).save(context);
    }
    save();
  }

  /** Removes a topic's messages. */
  void discard(Key topic) {
    Slot first = requireNonNull(head());
    List<Long> indexes = new ArrayList<>();
    LiveNode.Walk walk = requireNonNull(context.inspect(queue())).children();
    while (walk.next()) {
      if (Slot.of(walk.data().value()).topic().equals(topic)) {
        indexes.add(walk.index());
      }
    }
    for (long index : indexes) {
      release(context.edit().removeItem(queue(), index));
    }
    if (first.topic().equals(topic)) {
      failedAttempts = 0;
    }
    save();
  }

  /** Takes or renews the claim, and returns the oldest message; null if there is none to be had. */
  @Nullable Delivery claim(long senderId) {
    Slot head = head();
    if (head == null || !hold(senderId)) {
      return null;
    }
    Value message = head.bytes() > SMALL_BYTES ? null : Messages.get(context, head.id());
    return new Delivery(
        head.id(), subscription(head).label(), message, head.bytes(), failedAttempts);
  }

  /** Takes or renews the claim, unless another sender has it; returns whether that was done. */
  boolean hold(long senderId) {
    LeaseTerm claim = new LeaseTerm(claimedUntilMillis - CLAIM_MILLIS, CLAIM_MILLIS);
    if (size() == 0 || (holder != senderId && claim.isLive(context.nowMillis()))) {
      return false;
    }
    holder = senderId;
    claimedUntilMillis = context.nowMillis() + CLAIM_MILLIS;
    save();
    return true;
  }

  /** Notes how an attempt went, and ends the sender's claim. */
  void settle(long senderId, long messageId, @Nullable String failure) {
    Slot head = head();
    if (head == null) {
      return;
    }
    // The message may have been dropped or unsubscribed from while it was on its way.
    if (head.id() == messageId && failure == null) {
      subscription(shift()).plus(-1, 0).save(context);
      failedAttempts = 0;
    } else if (failure != null) {
      failedAttempts++;
      failedMillis = context.nowMillis();
      failureReason = failure;
    }
    if (holder == senderId) {
      claimedUntilMillis = 0;
    }
    save();
  }

  Optional<Subscription.Failure> failure() {
    Slot head = head();
    if (head == null || failedAttempts == 0) {
      return Optional.empty();
    }
    Instant time = Instant.ofEpochMilli(failedMillis);
    return Optional.of(new Subscription.Failure(head.id(), failedAttempts, time, failureReason));
  }

  private Key queue() {
    return key.child("queue");
  }

  private long size() {
    LiveNode queue = context.inspect(queue());
    return queue == null ? 0 : queue.size();
  }

  private @Nullable Slot head() {
    LiveNode queue = context.inspect(queue());
    LiveNode.Walk walk = queue == null ? null : queue.children();
    return walk != null && walk.next() ? Slot.of(walk.data().value()) : null;
  }

  private Slot shift() {
    return release(requireNonNull(context.edit().take(queue(), Editor.End.FRONT)));
  }

  private Slot release(Value item) {
    Slot slot = Slot.of(item);
    bytes -= slot.bytes();
    Messages.release(context, slot.id());
    return slot;
  }

  private SubscriptionRecord subscription(Slot slot) {
    return requireNonNull(SubscriptionRecord.find(context, slot.topic(), url));
  }

  private void save() {
    if (size() == 0) {
      context.edit().delete(key);
      return;
    }
    Encoder out = new Encoder().number(bytes).number(holder).number(claimedUntilMillis);
    out.number(failedAttempts).number(failedMillis).text(failedAttempts == 0 ? "" : failureReason);
    context
        .edit()
        .put(key.child("state"), Packed.scalar(Value.Type.BYTES, out.toByteArray()), null);
  }
}
