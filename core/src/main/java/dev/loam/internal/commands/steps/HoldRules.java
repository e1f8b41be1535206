package dev.loam.internal.commands.steps;

import static java.util.Objects.requireNonNull;

import dev.loam.Key;
import dev.loam.internal.machine.Context;
import dev.loam.internal.machine.LiveNode;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The rules of hold, whose key is a {@linkplain RunningMarkers marker} and keeps no record. */
final class HoldRules implements VerbRules {
  private final Context context;
  private final StepRequest request;
  private final Key key;

  HoldRules(Context context, StepRequest request) {
    this.context = context;
    this.request = request;
    this.key = request.key();
  }

  @Override
  public @Nullable Decision skip() {
    return null;
  }

  @Override
  public Decision.@Nullable Outcome obstacle(List<Lease> live) {
    if (!live.isEmpty()) {
      return Decision.Outcome.BUSY;
    }
    LiveNode node = context.inspect(key);
    Key inTheWay = node == null ? context.obstacle(key) : node.isHousekeeping() ? null : key;
    if (inTheWay != null) {
      throw new StepRecord(context, key).unfit(Verb.HOLD, inTheWay + " holds other data");
    }
    return null;
  }

  @Override
  public Decision start(LeaseTable table, Holder holder) {
    Lease lease = table.grant(request, holder, holder.id(), 1);
    removeValue();
    showRunning(lease);
    return repeat(lease);
  }

  @Override
  public Decision repeat(Lease lease) {
    return Decision.of(Decision.Outcome.RUN, List.of(lease));
  }

  /** A value that has expired or been deleted comes back, but one that was replaced does not. */
  @Override
  public void showRunning(Lease lease) {
    LiveNode node = context.inspect(key);
    if (node == null ? context.obstacle(key) == null : node.isHousekeeping()) {
      RunningMarkers.show(context, key, requireNonNull(request.terms().held()), lease);
    }
  }

  @Override
  public FinishResult end(Lease lease, LeaseCommands.Finish finish) {
    removeValue();
    return FinishResult.RECORDED;
  }

  @Override
  public FinishResult abandon(Lease lease) {
    removeValue();
    return FinishResult.RECORDED;
  }

  private void removeValue() {
    LiveNode node = context.inspect(key);
    if (node != null && node.isHousekeeping()) {
      context.edit().delete(key);
    }
  }
}
