package dev.loam.server.locks;

import dev.loam.Durations;
import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.backend.Interest;
import dev.loam.internal.commands.steps.Decision;
import dev.loam.internal.commands.steps.LeaseCommands;
import dev.loam.internal.commands.steps.QueueCommands;
import dev.loam.internal.commands.steps.QueueCounts;
import dev.loam.internal.commands.tree.Reads;
import dev.loam.internal.steps.ClaimPatience;
import dev.loam.server.http.Answer;
import dev.loam.server.http.Request;
import dev.loam.server.http.Response;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A request for an item, which stays unanswered while there is none and its patience lasts. */
final class ClaimRequest {
  /** Without {@code waitFor}, a claim waits this long for items that pause. Proxies allow that. */
  private static final long PAUSE_MILLIS = 25_000;

  private static final long MAX_WAIT_MILLIS = 3_600_000;

  private final Request request;
  private final Key list;
  private final LeaseCommands.Begin begin;
  private final Supplier<@Nullable Decision> look;
  private final Function<Decision, Response> respond;
  private final ClaimPatience patience;
  private final long startNanos = System.nanoTime();

  /**
   * Starts the claim's patience.
   *
   * @param look gives the decision that a read can reach, or null if it takes a write
   */
  ClaimRequest(
      Request request,
      LeaseCommands.Begin begin,
      Optional<String> waitFor,
      Supplier<@Nullable Decision> look,
      Function<Decision, Response> respond) {
    this.begin = begin;
    this.look = look;
    this.respond = respond;
    this.request = request;
    this.list = request.key();
    this.patience =
        waitFor
            .map(text -> ClaimPatience.upTo(patienceMillis(text)))
            .orElse(new ClaimPatience(0, PAUSE_MILLIS));
  }

  /** Reads the member {@code waitFor}. */
  static long patienceMillis(String text) {
    long millis = Durations.parse(text).toMillis();
    if (millis > MAX_WAIT_MILLIS) {
      throw LoamException.invalid("waitFor is at most 1h; ask again when it has run out");
    }
    return millis;
  }

  Answer answer() {
    return new Answer.Blocking(this::ask);
  }

  private Answer ask() {
    Decision decision = look.get();
    if (decision == null && request.header("Idempotency-Key") != null) {
      // The key stands for one write, so this is the answer even if another caller is quicker.
      return Answer.run(begin, respond);
    }
    decision = decision == null ? request.execute(begin) : decision;
    return decision.outcome() == Decision.Outcome.EMPTY
        ? whenEmpty(decision)
        : respond.apply(decision);
  }

  private Answer whenEmpty(Decision empty) {
    long revision = request.backend().execute(new Reads.Revision());
    QueueCounts backlog = request.execute(new QueueCommands.Count(list));
    Response nothing =
        Response.json(
            200,
            Value.object(
                backlog.paused() == 0
                    ? Map.of("outcome", Value.of("empty"))
                    : Map.of("outcome", Value.of("empty"), "paused", Value.of(backlog.paused()))));
    long millis =
        patience.sleepMillis(empty, backlog, (System.nanoTime() - startNanos) / 1_000_000);
    return millis == ClaimPatience.OVER
        ? nothing
        : new Answer.Sleep(Interest.subtree(list), revision, millis, answer(), nothing);
  }
}
