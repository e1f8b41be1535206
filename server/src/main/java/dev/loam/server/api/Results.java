package dev.loam.server.api;

import static java.util.Objects.requireNonNull;

import dev.loam.Value;
import dev.loam.internal.commands.tree.Composites;
import dev.loam.internal.machine.Command;
import dev.loam.server.http.Answer;
import dev.loam.server.http.Problem;
import dev.loam.server.http.Response;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the steps of one commit gave, counted from the first that is not a check. */
record Results(@Nullable Value batch, int checks) {
  /** Makes the response to a commit. */
  interface Responder {
    Response respond(Results results);
  }

  /** Returns the answer that runs checks and then steps as one commit. */
  static Answer.Run of(List<Command> checks, List<Command> steps, Responder responder) {
    List<Command> all = new ArrayList<>(checks.size() + steps.size());
    all.addAll(checks);
    all.addAll(steps);
    return new Answer.Run(
        new Composites.Batch(all),
        batch -> responder.respond(new Results(batch, checks.size())),
        Problem::responseTo,
        null);
  }

  @Nullable Value optional(int step) {
    return Composites.Batch.result(batch, checks + step);
  }

  Value get(int step) {
    return requireNonNull(optional(step));
  }
}
