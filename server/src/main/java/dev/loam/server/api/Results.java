package dev.loam.server.api;

import dev.loam.internal.commands.tree.Composites;
import dev.loam.internal.machine.Command;
import dev.loam.server.http.Answer;
import dev.loam.server.http.Problem;
import dev.loam.server.http.Response;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What the steps of one commit gave. */
record Results(Composites.Batch batch, List<@Nullable Object> all) {

  /** Returns the answer that runs checks and then steps as one commit. */
  static Answer.Run<?> of(
      List<Command<?>> checks, List<Command<?>> steps, Function<Results, Response> respond) {
    List<Command<?>> commands = new ArrayList<>(checks.size() + steps.size());
    commands.addAll(checks);
    commands.addAll(steps);
    Composites.Batch batch = new Composites.Batch(commands);
    return new Answer.Run<>(
        batch, all -> respond.apply(new Results(batch, all)), Problem::responseTo, null);
  }

  <R> R get(Command<R> step) {
    return batch.resultOf(step, all);
  }
}
