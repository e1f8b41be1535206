package dev.loam.internal.commands.steps;

import static java.util.Objects.requireNonNull;

import dev.loam.Key;
import dev.loam.Value;
import dev.loam.internal.machine.BoundSibling;
import dev.loam.internal.machine.Context;
import dev.loam.internal.machine.Dependents;
import dev.loam.internal.machine.Editor;
import dev.loam.internal.machine.LiveNode;
import dev.loam.internal.machine.RulesVersion;
import dev.loam.internal.machine.SystemKeys;
import dev.loam.internal.value.Packed;
import dev.loam.internal.value.Sha256;
import dev.loam.internal.value.Timestamps;
import dev.loam.internal.value.codec.Encoder;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The rules of claim. An item leaves its list for a system record while it is claimed. A list's
 * items have no metadata, so the attempts of one that was returned are filed under its hash. Those
 * records, and the siblings that show items, are {@link Dependents} of the list, and end with it.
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
    LiveNode queue = context.inspect(key);
    LiveNode failures = context.inspect(request.failures());
    if (queue != null && queue.type() == Value.Type.OBJECT) {
      throw Editor.wrongType("claim from", key, queue.type(), "name a list");
    } else if (failures != null && failures.type() == Value.Type.OBJECT) {
      throw Editor.wrongType(
          "keep failed items in", request.failures(), failures.type(), "delete it first");
    }
    return queue == null || queue.isEmpty() ? Decision.Outcome.EMPTY : null;
  }

  @Override
  public Decision start(LeaseTable table, Holder holder) {
    Value item = takeItem();
    Value history = takeHistory(item);
    String runId = history == null ? holder.id() : Packed.children(history)[0].asString();
    long attempt = history == null ? 1 : Packed.children(history)[1].asLong() + 1;
    Lease lease = table.grant(request, holder, runId, attempt);
    context.edit().put(isV1 ? v1ItemKey(lease) : itemKey(lease), Value.list(item), null);
    showRunning(lease);
    return new Decision(Decision.Outcome.RUN, List.of(lease), item);
  }

  private Value takeItem() {
    LiveNode queue = requireNonNull(context.inspect(key));
    if (queue.type() == Value.Type.LIST) {
      return requireNonNull(context.edit().take(key, Editor.End.FRONT));
    }
    Value scalar = queue.value();
    context.edit().update(key, Value.list(), null);
    return scalar;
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
      context.edit().putErasable(v1ItemKey(lease), Value.NULL, context.nowMillis() + 1);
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
  public FinishResult end(
      Lease lease, RunEnding ending, @Nullable Value exitStatus, @Nullable Value result) {
    Value item = item(lease);
    Editor editor = context.edit();
    dropItem(lease, item == null);
    editor.delete(markerKey(lease));
    if (ending == RunEnding.DONE) {
      return FinishResult.RECORDED;
    } else if (item == null) {
      return FinishResult.ENDED;
    } else if (ending == RunEnding.RELEASED) {
      return putBack(item, Editor.End.FRONT, lease.runId(), lease.attempt() - 1);
    }
    return lease.attempt() >= request.attempts()
        ? bury(item)
        : putBack(item, Editor.End.BACK, lease.runId(), lease.attempt());
  }

  private FinishResult putBack(Value item, Editor.End end, String runId, long attemptsUsed) {
    context.edit().push(key, end, Value.list(item), null);
    if (!context.exists(key)) {
      // The list was made anew, and a capacity had no room for it.
      return FinishResult.ENDED;
    }
    Value history = Value.list(Value.of(runId), Value.of(attemptsUsed));
    forgetEarlierLists();
    context.edit().push(historyKey(item), end, Value.list(history), null);
    return FinishResult.RECORDED;
  }

  private FinishResult bury(Value item) {
    boolean isApart = !isV1 && new BoundSibling(context, key, request.failures()).outlivesOwner();
    Key failures = isApart ? request.expiringFailures() : request.failures();
    BoundSibling sibling = isV1 ? null : new BoundSibling(context, key, failures);
    context.edit().push(failures, Editor.End.BACK, Value.list(item), null);
    if (sibling != null) {
      sibling.bind();
    }
    return isApart ? FinishResult.BURIED_APART : FinishResult.BURIED;
  }

  @Override
  public FinishResult abandon(Lease lease) {
    return end(lease, RunEnding.INTERRUPTED, null, null);
  }

  /** Takes the run id and the attempts so far of this item, or of one that equals it. */
  private @Nullable Value takeHistory(Value item) {
    forgetEarlierLists();
    if (!context.exists(histories())) {
      return null;
    }
    Key historyKey = historyKey(item);
    Value history = context.edit().take(historyKey, Editor.End.FRONT);
    if (requireNonNull(context.inspect(key)).isEmpty()) {
      // What is left belongs to items that somebody has removed by hand.
      context.edit().delete(histories());
    } else if (history != null && requireNonNull(context.inspect(historyKey)).isEmpty()) {
      context.edit().delete(historyKey);
    }
    return history;
  }

  /**
   * Deleting the list resets its attempts too, so they are filed under the revision that created
   * the list.
   */
  private void forgetEarlierLists() {
    if (!context.exists(historiesOfThisList())) {
      context.edit().delete(histories());
    }
  }

  private Key histories() {
    Key ofV1 = SystemKeys.recordOf("attempts", key);
    return isV1 || context.exists(ofV1) ? ofV1 : Dependents.recordKey(key, "attempts");
  }

  private Key historiesOfThisList() {
    return histories().child(Long.toString(requireNonNull(context.inspect(key)).bornRevision()));
  }

  private Key historyKey(Value item) {
    return historiesOfThisList().child(Sha256.shortHex(new Encoder().value(item).toByteArray()));
  }

  private static String itemName(Lease lease) {
    return "item " + lease.fence();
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
