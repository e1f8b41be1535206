package dev.loam.internal.commands.steps;

import dev.loam.Key;
import dev.loam.Value;
import dev.loam.internal.machine.Context;
import dev.loam.internal.machine.DelayedItems;
import dev.loam.internal.machine.LiveNode;

/**
 * How many items a queue has, besides those that are claimed.
 *
 * @param ready those that can be claimed now
 * @param delayed those that wait for their time, or pause after a failure
 * @param failed those in the lists of failures
 * @param paused those that have come back with a pause, whether or not that is over
 * @param dueInMillis how long it is until the first delayed item can be claimed, if none is ready
 */
public record QueueCounts(long ready, long delayed, long failed, long paused, long dueInMillis) {
  /** Counts the items of a queue. To a token that reaches only the list, none has failed. */
  public static QueueCounts of(Context context, Key queue) {
    long items = itemsIn(context, queue);
    DelayedItems delays = new DelayedItems(context, queue);
    long delayed = items == 0 ? 0 : delays.countWaiting();
    boolean seesSiblings = queue.size() > context.access().scope().size();
    long failed = seesSiblings ? new FailedItems(context, queue).count() : 0;
    return new QueueCounts(
        items - delayed,
        delayed,
        failed,
        items == 0 ? 0 : delays.paused(),
        items > delayed || items == 0 ? 0 : delays.firstDueMillis() - context.nowMillis());
  }

  /** A scalar counts as a list of one item. */
  static long itemsIn(Context context, Key list) {
    LiveNode node = context.inspect(list);
    if (node == null || node.type() == Value.Type.OBJECT) {
      return 0;
    }
    return node.type() == Value.Type.LIST ? node.size() : 1;
  }
}
