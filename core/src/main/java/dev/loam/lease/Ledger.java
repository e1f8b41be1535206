package dev.loam.lease;

import dev.loam.Key;
import dev.loam.codec.Decoder;
import dev.loam.codec.Encoder;
import dev.loam.machine.Context;
import dev.loam.machine.Counter;
import dev.loam.machine.LiveNode;
import dev.loam.machine.SystemKeys;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The leases on one key. They are one system record, so the many short claims leave no litter. */
final class Ledger {
  private static final String AREA = "leases";

  private final Context context;
  private final Key recordKey;
  private final List<Lease> leases;

  Ledger(Context context, Key key) {
    context.access().checkRead(key);
    this.context = context;
    this.recordKey = SystemKeys.recordOf(AREA, key);
    LiveNode record = context.inspect(recordKey);
    this.leases = record == null ? new ArrayList<>() : decode(record);
  }

  List<Lease> leases() {
    return List.copyOf(leases);
  }

  @Nullable Lease heldBy(String holderId) {
    for (Lease lease : leases) {
      if (lease.holder().id().equals(holderId)) {
        return lease;
      }
    }
    return null;
  }

  /** Makes a lease that starts now. It counts once it is {@linkplain #add added}. */
  Lease grant(StepRequest request, Holder holder, String runId, long attempt) {
    long fence = Counter.FENCE.next(context);
    long now = context.nowMillis();
    return new Lease(request, holder, fence, runId, attempt, now, now);
  }

  void add(Lease lease) {
    leases.add(lease);
    save();
  }

  void replace(Lease renewed) {
    leases.set(indexOf(renewed), renewed);
    save();
  }

  void remove(Lease lease) {
    leases.remove(indexOf(lease));
    save();
  }

  private int indexOf(Lease lease) {
    int index = 0;
    while (leases.get(index).fence() != lease.fence()) {
      index++;
    }
    return index;
  }

  private void save() {
    if (leases.isEmpty()) {
      context.edit().delete(recordKey);
    } else {
      context.edit().put(recordKey, Lease.encodeAll(new Encoder(512), leases), null);
    }
  }

  /** Returns up to {@code limit} leases at or beneath a key that have been renewed in time. */
  static List<Lease> beneath(Context context, Key key, long limit) {
    context.access().checkRead(key);
    List<Lease> found = new ArrayList<>();
    LiveNode mirror = context.inspect(SystemKeys.mirror(AREA, key));
    if (mirror != null) {
      collect(mirror, context.nowMillis(), limit, found);
    }
    return found;
  }

  private static void collect(LiveNode mirror, long nowMillis, long limit, List<Lease> found) {
    for (LiveNode.Walk walk = mirror.children(); found.size() < limit && walk.next(); ) {
      if (SystemKeys.unmirrored(walk.name()) != null) {
        collect(walk.member(), nowMillis, limit, found);
        continue;
      }
      for (Lease lease : decode(walk.member())) {
        if (lease.expiresMillis() > nowMillis && found.size() < limit) {
          found.add(lease);
        }
      }
    }
  }

  private static List<Lease> decode(LiveNode record) {
    byte[] bytes = record.bytes();
    return Lease.decodeAll(Decoder.trusted(bytes, 0, bytes.length));
  }
}
