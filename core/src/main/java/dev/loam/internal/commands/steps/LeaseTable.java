package dev.loam.internal.commands.steps;

import static java.util.Objects.requireNonNull;

import dev.loam.Key;
import dev.loam.Value;
import dev.loam.internal.machine.Context;
import dev.loam.internal.machine.Counter;
import dev.loam.internal.machine.LiveNode;
import dev.loam.internal.machine.RulesVersion;
import dev.loam.internal.machine.SeededRandom;
import dev.loam.internal.machine.SystemKeys;
import dev.loam.internal.value.codec.Encoder;
import dev.loam.internal.value.codec.Utf8;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The leases on one key.
 *
 * <p>A lease that excludes all others is the key's own record, which 0.1.0 also used for all claims
 * together. Leases that exist side by side each have a numbered slot, which an index finds by the
 * holder's id, so that renewing or ending one reads and writes no other. Slots are reused, because
 * a walk would have to pass the tombstone of every name that was ever used.
 */
final class LeaseTable {
  private static final String SLOTS = "#";

  /** With more slots taken than this, the table {@linkplain #isCrowded is crowded}. */
  private static final int FEW_SLOTS = 16;

  private static final int SLOTS_IN_A_TURN = 4;

  private final Context context;
  private final Key key;
  private final Key recordKey;

  /** The leases in the key's own record. */
  private final List<Lease> inOwnRecord;

  LeaseTable(Context context, Key key) {
    context.access().checkRead(key);
    this.context = context;
    this.key = key;
    this.recordKey = SystemKeys.recordOf(SystemKeys.LEASES, key);
    LiveNode record = context.inspect(recordKey);
    this.inOwnRecord = record == null ? new ArrayList<>() : Lease.storedIn(record);
  }

  List<Lease> leases() {
    List<Lease> all = new ArrayList<>(inOwnRecord);
    LiveNode slots = context.inspect(slots());
    if (slots != null) {
      addStoredIn(slots, all);
    }
    return all;
  }

  /** Returns whether there are too many leases for each caller to look at all of them. */
  boolean isCrowded() {
    LiveNode slots = context.inspect(slots());
    return slots != null && slots.size() > FEW_SLOTS;
  }

  /** Returns the few leases of a crowded table whose turn it is to be looked at. */
  List<Lease> inTurn() {
    List<Lease> some = new ArrayList<>(inOwnRecord);
    for (LiveNode.Walk walk = afterLastTurn();
        some.size() < inOwnRecord.size() + SLOTS_IN_A_TURN && walk.next(); ) {
      addStoredIn(walk.member(), some);
    }
    return some;
  }

  /** Passes the turn to the next leases, and from the last to the first. */
  void endTurn() {
    LiveNode.Walk walk = afterLastTurn();
    int passed = 0;
    while (passed < SLOTS_IN_A_TURN && walk.next()) {
      passed++;
    }
    context
        .edit()
        .put(turnKey(), Value.of(passed < SLOTS_IN_A_TURN ? new byte[0] : walk.name()), null);
  }

  private LiveNode.Walk afterLastTurn() {
    LiveNode last = context.inspect(turnKey());
    return requireNonNull(context.inspect(slots()))
        .membersAfter(last == null ? new byte[0] : last.bytes());
  }

  private Key turnKey() {
    return SystemKeys.recordOf("turns", key);
  }

  @Nullable Lease heldBy(String holderId) {
    for (Lease lease : inOwnRecord) {
      if (lease.holder().id().equals(holderId)) {
        return lease;
      }
    }
    Key slot = slotOf(holderId);
    LiveNode record = slot == null ? null : context.inspect(slot);
    return record == null ? null : Lease.storedIn(record).get(0);
  }

  /** Makes a lease that starts now. It counts once it is {@linkplain #add added}. */
  Lease grant(StepRequest request, Holder holder, String runId, long attempt) {
    long fence = Counter.FENCE.next(context);
    long now = context.nowMillis();
    return new Lease(request, holder, fence, runId, attempt, now, now);
  }

  void add(Lease lease) {
    if (!lease.request().sharesKey() || context.rules() == RulesVersion.V1) {
      inOwnRecord.add(lease);
      save(recordKey, inOwnRecord);
      return;
    }
    String slot = freeSlot(lease.fence());
    context.edit().put(indexKey(lease.holder().id()), Value.of(slot), null);
    save(slots().child(slot), List.of(lease));
  }

  /** Extends a lease from now, and the marker that shows the step as running. */
  void renew(Lease lease, Holder holder) {
    Lease renewed = lease.renewed(holder, context.nowMillis());
    Key slot = slotOf(holder.id());
    if (slot == null) {
      inOwnRecord.set(indexOf(lease), renewed);
      save(recordKey, inOwnRecord);
    } else {
      save(slot, List.of(renewed));
    }
    VerbRules.of(context, lease.request()).showRunning(lease);
  }

  void remove(Lease lease) {
    Key slot = slotOf(lease.holder().id());
    if (slot == null) {
      inOwnRecord.remove(indexOf(lease));
      save(recordKey, inOwnRecord);
    } else {
      context.edit().delete(slot);
      context.edit().delete(indexKey(lease.holder().id()));
      if (!isCrowded()) {
        context.edit().delete(turnKey());
      }
    }
  }

  private Key slots() {
    return recordKey.parent().child(SLOTS);
  }

  private @Nullable Key slotOf(String holderId) {
    LiveNode slot = context.exists(slots()) ? context.inspect(indexKey(holderId)) : null;
    return slot == null ? null : slots().child(slot.value().asString());
  }

  /** Draws among twice as many numbers as are taken, so that two tries will do on average. */
  private String freeSlot(long fence) {
    LiveNode taken = context.inspect(slots());
    long number = 0;
    for (long seed = fence << 16;
        taken != null && taken.member(Utf8.encode(Long.toString(number))) != null;
        seed++) {
      number = (long) (SeededRandom.fraction(seed) * 2 * taken.size());
    }
    return Long.toString(number);
  }

  private Key indexKey(String holderId) {
    return SystemKeys.recordOf("seats", key).child(holderId);
  }

  private int indexOf(Lease lease) {
    int index = 0;
    while (inOwnRecord.get(index).fence() != lease.fence()) {
      index++;
    }
    return index;
  }

  private void save(Key record, List<Lease> leases) {
    if (leases.isEmpty()) {
      context.edit().delete(record);
    } else {
      context.edit().put(record, Lease.encodeAll(new Encoder(512), leases), null);
    }
  }

  /** Returns up to {@code limit} leases at or beneath a key that last beyond a time. */
  static List<Lease> beneath(Context context, Key key, long limit, long beyondMillis) {
    context.access().checkRead(key);
    List<Lease> found = new ArrayList<>();
    LiveNode mirror = context.inspect(SystemKeys.mirror(SystemKeys.LEASES, key));
    if (mirror != null) {
      collect(mirror, beyondMillis, limit, found);
    }
    return found;
  }

  private static void collect(LiveNode mirror, long beyondMillis, long limit, List<Lease> found) {
    for (LiveNode.Walk walk = mirror.children(); found.size() < limit && walk.next(); ) {
      if (SystemKeys.unmirrored(walk.name()) != null) {
        collect(walk.member(), beyondMillis, limit, found);
        continue;
      }
      List<Lease> stored = new ArrayList<>();
      addStoredIn(walk.member(), stored);
      for (Lease lease : stored) {
        if (lease.expiresMillis() > beyondMillis && found.size() < limit) {
          found.add(lease);
        }
      }
    }
  }

  /** Adds the leases of a key's own record, or of all its slots. */
  private static void addStoredIn(LiveNode node, List<Lease> leases) {
    if (node.type().isScalar()) {
      leases.addAll(Lease.storedIn(node));
      return;
    }
    for (LiveNode.Walk walk = node.children(); walk.next(); ) {
      addStoredIn(walk.member(), leases);
    }
  }
}
