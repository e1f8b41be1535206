package dev.loam.internal.steps;

import dev.loam.Key;
import dev.loam.PastRun;
import dev.loam.StepStatus;
import dev.loam.internal.backend.CommandExecutor;
import dev.loam.internal.commands.steps.JobReports;
import dev.loam.internal.commands.steps.Lease;
import dev.loam.internal.commands.steps.LeaseCommands;
import java.util.ArrayList;
import java.util.List;

/** Asks how steps fare, and first finds out which of their holders on this machine have died. */
public final class StepQueries {
  private static final int MOST_CHECKED = 1_000;

  private StepQueries() {}

  public static List<PastRun> runs(CommandExecutor backend, Key key) {
    return backend.execute(new JobReports.Runs(key, dead(backend, key)));
  }

  public static List<StepStatus> status(CommandExecutor backend, JobReports.Status wanted) {
    return backend.execute(wanted.knowing(dead(backend, wanted.key())));
  }

  private static List<String> dead(CommandExecutor backend, Key key) {
    List<String> dead = new ArrayList<>();
    for (Lease lease : backend.execute(new LeaseCommands.Survey(key, MOST_CHECKED))) {
      if (ProcessLiveness.isDead(lease.holder())) {
        dead.add(lease.holder().id());
      }
    }
    return dead;
  }
}
