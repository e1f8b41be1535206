package dev.loam.server.api;

import static java.util.Objects.requireNonNull;

import dev.loam.Event;
import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.When;
import dev.loam.internal.commands.history.PastReads;
import dev.loam.internal.commands.history.Reverts;
import dev.loam.internal.machine.Command;
import dev.loam.internal.value.Packed;
import dev.loam.server.http.Answer;
import dev.loam.server.http.Request;
import dev.loam.server.http.Response;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** {@code ?history}, {@code ?revert}, {@code ?undo} and {@code ?forget} on {@code /v1/tree}. */
final class HistoryRoutes {
  private static final int PAGE_COMMITS = 100;
  private static final int MOST_PAGE_COMMITS = 10_000;

  /** A page ends early once its commits have this size. */
  private static final int PAGE_BYTES = 4 << 20;

  private HistoryRoutes() {}

  static Answer list(Request request) {
    request.allowParameters("history", "since", "before", "limit");
    String since = request.parameter("since");
    long limit = number(request, "limit", PAGE_COMMITS);
    if (limit < 1 || limit > MOST_PAGE_COMMITS) {
      throw LoamException.invalid("the limit must be from 1 to " + MOST_PAGE_COMMITS);
    }
    return Answer.run(
        new PastReads.ListChanges(
            request.key(),
            since == null ? null : When.parse(since),
            number(request, "before", Long.MAX_VALUE),
            limit + 1,
            PAGE_BYTES),
        events -> page(events, (int) limit));
  }

  private static long number(Request request, String name, long ifAbsent) {
    String text = request.parameter(name);
    if (text != null && !text.matches("[0-9]{1,18}")) {
      throw LoamException.invalid("?" + name + " takes a whole number, not " + Value.of(text));
    }
    return text == null ? ifAbsent : Long.parseLong(text);
  }

  private static Response page(List<Event> events, int limit) {
    Value commits = Value.list(events.stream().limit(limit).map(Event::toValue).toList());
    boolean mayHaveMore = events.size() > limit || Packed.size(commits) >= PAGE_BYTES;
    Value next =
        mayHaveMore ? Value.of(events.get(commits.asList().size() - 1).revision()) : Value.NULL;
    return Response.json(200, Value.object(Map.of("commits", commits, "next", next)));
  }

  static Answer revert(Request request) {
    request.allowParameters("revert");
    Key key = request.key();
    Command<Long> revert =
        new Reverts.Revert(key, When.parse(requireNonNull(request.parameter("revert"))));
    return TreeReplies.commit(
        request,
        key,
        List.of(revert),
        results ->
            Response.json(
                200, Value.object(Map.of("revision", Value.of(results.get(revert).longValue())))));
  }

  static Answer undo(Request request) {
    Key key = request.key();
    Command<Optional<Event>> undo = new Reverts.Undo(key);
    return TreeReplies.commit(
        request,
        key,
        List.of(undo),
        results ->
            Response.json(
                200, results.get(undo).orElseThrow(() -> Reverts.nothingToUndo(key)).toValue()));
  }

  static Answer forget(Request request) {
    Key key = request.key();
    if (key.isRoot()) {
      throw LoamException.invalid("the whole tree's past cannot be forgotten here; give a key");
    }
    return new Answer.Blocking(
        () -> {
          request.backend().forget(request.guard(new Reverts.Forget(key)));
          return Response.empty(204);
        });
  }
}
