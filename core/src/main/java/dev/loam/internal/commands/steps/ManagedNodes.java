package dev.loam.internal.commands.steps;

import dev.loam.internal.machine.LiveNode;
import dev.loam.internal.machine.Reversion;

/** Tells the records of steps, and the markers of leases, from users' own data. */
public final class ManagedNodes implements Reversion.Guard {
  @Override
  public boolean isManaged(LiveNode node) {
    return node.isHousekeeping() || StepRecord.verbOf(node) != null;
  }
}
