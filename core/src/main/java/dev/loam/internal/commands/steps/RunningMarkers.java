package dev.loam.internal.commands.steps;

import dev.loam.Key;
import dev.loam.Lifetime;
import dev.loam.Policy;
import dev.loam.Value;
import dev.loam.internal.machine.Context;
import dev.loam.internal.machine.LiveNode;
import dev.loam.internal.machine.RulesVersion;

/** Nodes that tell people what is running, and vanish when the lease is no longer renewed. */
final class RunningMarkers {
  private RunningMarkers() {}

  /** Stores a marker, or extends the existing one without sending an event to watchers. */
  static void show(Context context, Key key, Value marker, Lease lease) {
    Lifetime lifetime = new Lifetime(Lifetime.Kind.TTL, lease.holder().leaseMillis());
    LiveNode shown = context.inspect(key);
    if (shown == null) {
      context.edit().put(key, marker, lifetime);
    } else if (shown.holds(marker)) {
      context.edit().applyPolicy(key, lifetime, Policy.NONE);
    } else {
      return;
    }
    context.edit().declareHousekeeping(key);
  }

  /** Takes a marker's deadline away, since replacing an object that holds one starts an erasure. */
  static void beforeReplacingParent(Context context, Key key) {
    if (context.rules() != RulesVersion.V1) {
      context.edit().applyPolicy(key, Lifetime.sticky(), Policy.NONE);
    }
  }
}
