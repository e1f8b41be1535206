package dev.loam.internal.commands.steps;

import dev.loam.Key;
import dev.loam.Lifetime;
import dev.loam.Policy;
import dev.loam.Value;
import dev.loam.internal.machine.Context;
import dev.loam.internal.machine.LifetimeEdits;
import dev.loam.internal.machine.LiveNode;
import dev.loam.internal.machine.RulesVersion;

/** Nodes that tell people what is running, and vanish when the lease is no longer renewed. */
final class RunningMarkers {
  private RunningMarkers() {}

  /** Stores a marker, or extends the existing one without sending an event to watchers. */
  static void show(Context context, Key key, Value marker, Lease lease) {
    long millis = lease.holder().leaseMillis();
    LiveNode shown = context.inspect(key);
    if (shown != null && !shown.holds(marker)) {
      return;
    } else if (context.rules() != RulesVersion.V1) {
      LifetimeEdits.keepHousekeeping(context, key, marker, millis);
    } else if (shown == null) {
      context.edit().put(key, marker, new Lifetime(Lifetime.Kind.TTL, millis));
    } else {
      LifetimeEdits.applyPolicy(context, key, new Lifetime(Lifetime.Kind.TTL, millis), Policy.NONE);
    }
  }
}
