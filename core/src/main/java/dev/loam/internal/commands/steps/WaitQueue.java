package dev.loam.internal.commands.steps;

import static java.util.Objects.requireNonNull;

import dev.loam.Key;
import dev.loam.Value;
import dev.loam.internal.machine.Context;
import dev.loam.internal.machine.Editor;
import dev.loam.internal.machine.LeaseTerm;
import dev.loam.internal.machine.LiveNode;
import dev.loam.internal.machine.SystemKeys;
import dev.loam.internal.value.Timestamps;
import dev.loam.internal.value.codec.Encoder;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The callers that wait for one key, in order of arrival. Each has a place, stored as a {@link
 * Lease} without a fencing token.
 *
 * <p>Waiting writes nothing while the key is held. Once it is free, a place counts only for a grace
 * period, unless its waiter renews it. Live waiters do that while they see the key stay free, so a
 * single grace period detects all the waiters that have gone, however many they are.
 */
final class WaitQueue {
  /** How long a free key is kept for a waiter that does not come for it. */
  static final long GRACE_MILLIS = 2_000;

  /**
   * Waiters are counted only up to this number, since those further back need no exact position.
   */
  private static final int MAX_COUNTED = 128;

  private final Context context;
  private final Key queueKey;

  /** The list of the waiters' ids. */
  private final Key order;

  /** When the key last became free. */
  private final Key freed;

  /** When a rate has last let the key become free, or will. No commit marks that moment. */
  private final long opensMillis;

  WaitQueue(Context context, Key key) {
    this(context, key, Timestamps.LONG_AGO);
  }

  WaitQueue(Context context, Key key, long opensMillis) {
    this.context = context;
    this.opensMillis = opensMillis;
    this.queueKey = SystemKeys.recordOf(SystemKeys.WAITING, key);
    this.order = queueKey.child("order");
    this.freed = queueKey.child("freed");
  }

  long size() {
    LiveNode ids = context.inspect(order);
    return ids == null ? 0 : ids.size();
  }

  boolean has(String id) {
    return context.exists(placeKey(id));
  }

  /** Returns how many wait ahead of a caller, up to some limit. */
  int countAhead(String id) {
    int count = 0;
    for (LiveNode.Walk walk = walk(); count < MAX_COUNTED && isAnother(walk, id); ) {
      count++;
    }
    return count;
  }

  /** Returns the place of the first live waiter ahead of the caller, or null if there is none. */
  @Nullable Lease firstAhead(String id) {
    for (LiveNode.Walk walk = walk(); isAnother(walk, id); ) {
      Lease place = place(idAt(requireNonNull(walk)));
      if (wasSeenWithin(place, GRACE_MILLIS)) {
        return place;
      }
    }
    return null;
  }

  /** Returns whether a waiter that sees the key free must {@link #join} again to keep its place. */
  boolean isRenewalDue(String id) {
    return !wasSeenWithin(place(id), GRACE_MILLIS / 4);
  }

  /** Gives a caller the last place, or renews the one that it has. */
  void join(StepRequest request, Holder holder) {
    if (!has(holder.id())) {
      context.edit().push(order, Editor.End.BACK, Value.list(Value.of(holder.id())), null);
    }
    long now = context.nowMillis();
    Lease place = new Lease(request, holder.waiting(), Lease.NO_FENCE, "", 0, now, now);
    context.edit().put(placeKey(holder.id()), Lease.encodeAll(new Encoder(), List.of(place)), null);
  }

  void leave(String id) {
    if (!context.exists(order) || !context.edit().delete(placeKey(id))) {
      return;
    }
    LiveNode.Walk walk = requireNonNull(walk());
    while (isAnother(walk, id)) {
      // The walk stops at the caller's own id.
    }
    context.edit().removeItem(order, walk.index());
    if (requireNonNull(context.inspect(order)).isEmpty()) {
      context.edit().delete(queueKey);
    }
  }

  /**
   * Removes a caller that gets the key. If it has overtaken anybody, all the waiters that have gone
   * are removed too.
   */
  void admit(String id) {
    List<String> gone = new ArrayList<>();
    LiveNode.Walk walk = countAhead(id) > 0 ? walk() : null;
    while (walk != null && walk.next()) {
      if (!wasSeenWithin(place(idAt(walk)), GRACE_MILLIS)) {
        gone.add(idAt(walk));
      }
    }
    for (String absent : gone) {
      leave(absent);
    }
    leave(id);
  }

  void noteFreed(long timeMillis) {
    if (context.exists(order)) {
      context.edit().put(freed, Value.of(timeMillis), null);
    }
  }

  /** A time well in the future comes from a clock that was set back, and holds nobody up. */
  private boolean wasSeenWithin(Lease place, long millis) {
    LiveNode lastFreed = context.inspect(freed);
    long now = context.nowMillis();
    return new LeaseTerm(place.renewedMillis(), millis).isLive(now)
        || new LeaseTerm(opensMillis, millis).isLive(now)
        || (lastFreed != null && new LeaseTerm(lastFreed.value().asLong(), millis).isLive(now));
  }

  private LiveNode.@Nullable Walk walk() {
    LiveNode ids = context.inspect(order);
    return ids == null ? null : ids.children();
  }

  /** Moves a walk on, and returns whether it has come to a waiter other than the caller. */
  private static boolean isAnother(LiveNode.@Nullable Walk walk, String id) {
    return walk != null && walk.next() && !idAt(walk).equals(id);
  }

  private static String idAt(LiveNode.Walk walk) {
    return walk.data().value().asString();
  }

  private Lease place(String id) {
    return Lease.storedIn(requireNonNull(context.inspect(placeKey(id)))).get(0);
  }

  private Key placeKey(String id) {
    return queueKey.child("place " + id);
  }
}
