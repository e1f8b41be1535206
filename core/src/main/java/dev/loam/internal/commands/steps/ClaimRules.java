package dev.loam.internal.commands.steps;

import static java.util.Objects.requireNonNull;

import dev.loam.Key;
import dev.loam.Value;
import dev.loam.internal.machine.BoundSibling;
import dev.loam.internal.machine.Context;
import dev.loam.internal.machine.DelayedItems;
import dev.loam.internal.machine.Dependents;
import dev.loam.internal.machine.Editor;
import dev.loam.internal.machine.ItemNotes;
import dev.loam.internal.machine.LifetimeEdits;
import dev.loam.internal.machine.LiveNode;
import dev.loam.internal.machine.RulesVersion;
import dev.loam.internal.machine.SeededRandom;
import dev.loam.internal.machine.SystemKeys;
import dev.loam.internal.value.Packed;
import dev.loam.internal.value.Timestamps;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The rules of claim. An item leaves its list for a system record while it is claimed, and comes
 * back with an {@link ItemRecord}, and perhaps as one of the {@link DelayedItems}. Those records,
 * and the siblings that show items, are {@link Dependents} of the list, and end with it.
 */
final class ClaimRules implements VerbRules {
  private static final int MAX_SHOWN_ITEM_BYTES = 1024;

  private final Context context;
  private final StepRequest request;
  private final Key key;

  /** Under the rules of 0.1.0, nothing ends with the list. */
  private final boolean isV1;

  ClaimRules(Context context, StepRequest request) {
    this.context = context;
    this.request = request;
    this.key = request.key();
    this.isV1 = context.rules() == RulesVersion.V1;
  }

  @Override
  public @Nullable Decision skip() {
    return null;
  }

  @Override
  public Decision.@Nullable Outcome obstacle(List<Lease> live) {
    if (!isV1) {
      ItemNotes.checkQueue(context, key);
    }
    LiveNode queue = context.inspect(key);
    LiveNode failures = context.inspect(request.failures());
    if (queue != null && queue.type() == Value.Type.OBJECT) {
      throw Editor.wrongType("claim from", key, queue.type(), "name a list");
    } else if (failures != null && failures.type() == Value.Type.OBJECT) {
      throw Editor.wrongType(
          "keep failed items in", request.failures(), failures.type(), "delete it first");
    }
    boolean hasItem =
        queue != null && !queue.isEmpty() && new DelayedItems(context, key).hasReady();
    return hasItem ? null : Decision.Outcome.EMPTY;
  }

  @Override
  public Decision start(LeaseTable table, Holder holder) {
    LiveNode queue = requireNonNull(context.inspect(key));
    ItemRecord record = null;
    Value item;
    if (queue.type() == Value.Type.LIST) {
      long index = new DelayedItems(context, key).nextReady();
      record = ItemRecord.decode(new ItemNotes(context, key).on(index));
      item = takeItem(queue, index);
    } else {
      item = queue.value();
      context.edit().update(key, Value.list(), null);
    }
    record = record != null ? record : new HashedAttempts(context, key).take(item);
    String runId = record == null ? holder.id() : record.runId();
    long attempt = record == null ? 1 : record.attempts() + 1;
    Lease lease = table.grant(request, holder, runId, attempt);
    context.edit().put(isV1 ? v1ItemKey(lease) : itemKey(lease), Value.list(item), null);
    showRunning(lease);
    return new Decision(Decision.Outcome.RUN, List.of(lease), item);
  }

  /** Watchers are told of a shift if it is the first item, and else of a removal. */
  private Value takeItem(LiveNode queue, long index) {
    LiveNode.Walk first = queue.children();
    return first.next() && first.index() == index
        ? requireNonNull(context.edit().take(key, Editor.End.FRONT))
        : context.edit().removeItem(key, index);
  }

  @Override
  public @Nullable Decision repeat(Lease lease) {
    Value item = item(lease);
    return item == null ? null : new Decision(Decision.Outcome.RUN, List.of(lease), item);
  }

  /** Returns a lease's item, or null if that has ended with its list. */
  private @Nullable Value item(Lease lease) {
    LiveNode record = context.inspect(v1ItemKey(lease));
    if (!isV1) {
      // The list is read here so that a receipt which quotes the item expires no later than the
      // list.
      LiveNode queue = context.inspect(key);
      if (record == null) {
        record = Dependents.find(context, key, itemName(lease));
      } else if (queue == null || queue.bornRevision() > record.bornRevision()) {
        // A record from 0.1.0 was not removed when its list expired, so that is detected here.
        record = null;
      }
    }
    return record == null ? null : Packed.children(record.value())[0];
  }

  private void dropItem(Lease lease, boolean hasEnded) {
    if (hasEnded && context.exists(v1ItemKey(lease))) {
      // The list's own erasure may have finished already, so this schedules another for the item.
      LifetimeEdits.putErasable(context, v1ItemKey(lease), Value.NULL, context.nowMillis() + 1);
    }
    context.edit().delete(v1ItemKey(lease));
    context.edit().delete(itemKey(lease));
  }

  @Override
  public void showRunning(Lease lease) {
    Value item = item(lease);
    if (item == null || context.obstacle(markerKey(lease)) != null) {
      return;
    }
    BoundSibling running = isV1 ? null : new BoundSibling(context, key, markerKey(lease).parent());
    boolean wouldOutliveList = running != null && running.outlivesOwner();
    Map<String, Value> marker = new HashMap<>();
    marker.put("by", Value.of(lease.holder().label()));
    marker.put("started", Value.of(Timestamps.formatFixed(lease.startedMillis())));
    marker.put("attempt", Value.of(lease.attempt()));
    if (!wouldOutliveList && Packed.size(item) <= MAX_SHOWN_ITEM_BYTES && Packed.depth(item) <= 2) {
      marker.put("item", item);
    }
    RunningMarkers.show(context, markerKey(lease), Value.object(marker), lease);
    if (running != null && !wouldOutliveList) {
      running.bind();
    }
  }

  @Override
  public FinishResult end(Lease lease, LeaseCommands.Finish finish) {
    Value item = item(lease);
    dropItem(lease, item == null);
    context.edit().delete(markerKey(lease));
    if (finish.ending() == RunEnding.DONE) {
      return FinishResult.RECORDED;
    } else if (item == null) {
      return FinishResult.ENDED;
    } else if (finish.ending() == RunEnding.RELEASED) {
      return putBack(item, Editor.End.FRONT, ItemRecord.of(lease.runId(), lease.attempt() - 1));
    } else if (finish.retry().givesUp() || lease.attempt() >= request.attempts()) {
      return bury(item, lease, finish);
    }
    FinishResult result =
        putBack(item, Editor.End.BACK, ItemRecord.of(lease.runId(), lease.attempt()));
    // Every replica draws the same chance, and no two leases have the same fence.
    long pauseMillis =
        finish.retry().backoff().pauseMillis(lease.attempt(), SeededRandom.fraction(lease.fence()));
    if (pauseMillis > 0) {
      new DelayedItems(context, key)
          .delayLast(1, context.nowMillis() + pauseMillis, DelayedItems.Cause.PAUSE);
    }
    return result;
  }

  private FinishResult putBack(Value item, Editor.End end, ItemRecord record) {
    context.edit().push(key, end, Value.list(item), null);
    if (!context.exists(key)) {
      // The list was made anew, and a capacity had no room for it.
      return FinishResult.ENDED;
    } else if (isV1) {
      new HashedAttempts(context, key).add(item, end, record);
    } else {
      new ItemNotes(context, key).add(end, record.encode());
    }
    return FinishResult.RECORDED;
  }

  private FinishResult bury(Value item, Lease lease, LeaseCommands.Finish finish) {
    boolean isApart = !isV1 && new BoundSibling(context, key, request.failures()).outlivesOwner();
    Key failures = isApart ? request.expiringFailures() : request.failures();
    BoundSibling sibling = isV1 ? null : new BoundSibling(context, key, failures);
    context.edit().push(failures, Editor.End.BACK, Value.list(item), null);
    if (sibling != null) {
      sibling.bind();
    }
    if (!isV1 && context.exists(failures)) {
      ItemRecord record =
          new ItemRecord(
              lease.runId(),
              lease.attempt(),
              context.nowMillis(),
              finish.ending(),
              finish.exitStatus(),
              finish.output());
      new ItemNotes(context, failures).add(Editor.End.BACK, record.encode());
    }
    return isApart ? FinishResult.BURIED_APART : FinishResult.BURIED;
  }

  @Override
  public FinishResult abandon(Lease lease) {
    return end(
        lease,
        new LeaseCommands.Finish(key, lease.holder().id(), RunEnding.INTERRUPTED, null, null));
  }

  private static String itemName(Lease lease) {
    return Dependents.CLAIMED_ITEM + lease.fence();
  }

  private Key itemKey(Lease lease) {
    return Dependents.recordKey(key, itemName(lease));
  }

  private static Key v1ItemKey(Lease lease) {
    return SystemKeys.of("claimed", Long.toString(lease.fence()));
  }

  private Key markerKey(Lease lease) {
    return request.sibling(".running").child(lease.holder().id());
  }
}
