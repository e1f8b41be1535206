package dev.loam.internal.commands.steps;

import dev.loam.internal.machine.Context;
import dev.loam.internal.value.Timestamps;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The rules of one kind of step: when it is due, and what its start and end change. */
interface VerbRules {
  static VerbRules of(Context context, StepRequest request) {
    return switch (request.verb()) {
      case CLAIM -> new ClaimRules(context, request);
      case HOLD -> new HoldRules(context, request);
      default -> new StepRules(context, request);
    };
  }

  /** Returns the decision to skip, if the step is not due, no matter who holds its key. */
  @Nullable Decision skip();

  /** Returns why no lease can be given beside the live ones, or null if one can. */
  Decision.@Nullable Outcome obstacle(List<Lease> live);

  /** Returns from when the key is free as far as time goes, which may be long ago. */
  default long opensMillis() {
    return Timestamps.LONG_AGO;
  }

  /** Returns the decision to skip a step that has to be recorded first, as a new schedule has. */
  default @Nullable Decision recordAndSkip() {
    return null;
  }

  /** Records the start of a run, and returns the decision that holds its lease. */
  Decision start(LeaseTable table, Holder holder);

  /** Returns again what {@link #start} gave the caller, or null if that has ended since. */
  @Nullable Decision repeat(Lease lease);

  /** Shows to readers, for the length of the lease, that the step is running. */
  void showRunning(Lease lease);

  /** Records the end of a run. */
  FinishResult end(Lease lease, LeaseCommands.Finish finish);

  /** Settles a run whose holder is gone. */
  FinishResult abandon(Lease lease);
}
