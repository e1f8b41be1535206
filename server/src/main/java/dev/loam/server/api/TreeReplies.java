package dev.loam.server.api;

import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.commands.tree.Lists;
import dev.loam.internal.commands.tree.NodeDescription;
import dev.loam.internal.commands.tree.Reads;
import dev.loam.internal.commands.tree.Relocate;
import dev.loam.internal.machine.Command;
import dev.loam.server.http.Answer;
import dev.loam.server.http.Problem;
import dev.loam.server.http.Request;
import dev.loam.server.http.Response;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** The ways in which {@code /v1/tree} runs an operation's command and answers. */
final class TreeReplies {
  private TreeReplies() {}

  /** A deadline moves with each renewal, so the tag does not vouch for a cached copy. */
  static Answer stat(Request request, Key key, Command<Optional<NodeDescription>> describe) {
    Preconditions conditions = Preconditions.of(request);
    return Answer.run(
        describe,
        result -> {
          NodeDescription node = found(key, result);
          long revision = node.stat().revision();
          return conditions.matchHolds(revision)
              ? Response.json(200, node.toValue()).withTag(revision)
              : Preconditions.failed();
        });
  }

  /** Answers whether a write has created its key, and with the revision that it gives. */
  static Answer stored(Request request, Key key, Command<Long> write) {
    Reads.Exists exists = new Reads.Exists(key);
    return commit(
        request,
        key,
        List.of(exists, write),
        results -> created(results.get(exists)).withTag(results.get(write)));
  }

  /** Answers like {@link #stored} for a write that may change nothing, or delete its key. */
  static Answer merged(Request request, Key key, Command<Long> write) {
    Reads.Exists exists = new Reads.Exists(key);
    Reads.Describe describe = new Reads.Describe(key, Reads.Detail.METADATA);
    return commit(
        request,
        key,
        List.of(exists, write, describe),
        results -> {
          Response response = created(results.get(exists));
          return results
              .get(describe)
              .map(node -> response.withTag(node.stat().revision()))
              .orElse(response);
        });
  }

  /** Answers like {@link #stored}, but about the target. The conditions are on the source. */
  static Answer relocated(Request request, Key key, Command<Long> write) {
    Reads.Exists exists = new Reads.Exists(((Relocate) write).to());
    return commit(request, key, List.of(exists, write), results -> created(results.get(exists)));
  }

  /** Answers with what a read gives. */
  static Answer value(Request request, Key key, Command<Optional<Value>> read) {
    return Answer.run(read, result -> Response.json(200, found(key, result)));
  }

  /** Answers with what an edit gives. */
  static <R> Answer result(Request request, Key key, Command<R> edit) {
    return commit(
        request,
        key,
        List.of(edit),
        results ->
            Response.json(
                200, found(key, Optional.ofNullable(edit.encodeResult(results.get(edit))))));
  }

  /** Answers for an edit that gives whether it found what it was to change. */
  static Answer ifFound(Request request, Key key, Command<Boolean> edit) {
    return commit(
        request,
        key,
        List.of(edit),
        results -> {
          if (results.get(edit)) {
            return Response.empty(204);
          }
          throw edit instanceof Lists.Remove
              ? new Problem(404, LoamException.Kind.MISSING, "there is no such item in " + key)
              : Problem.missing(key);
        });
  }

  /** Runs steps that write a key as one commit, under the request's conditions. */
  static Answer commit(
      Request request, Key key, List<Command<?>> steps, Function<Results, Response> respond) {
    // Ahead of the conditions, whose failure would otherwise hide that the token is the obstacle.
    request.caller().access().checkWrite(key);
    return Results.of(Preconditions.of(request).checks(key), steps, respond);
  }

  static <T> T found(Key key, Optional<T> result) {
    return result.orElseThrow(() -> Problem.missing(key));
  }

  private static Response created(boolean existed) {
    return Response.empty(existed ? 204 : 201);
  }
}
