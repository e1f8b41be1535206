package dev.loam.server.console;

import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.When;
import dev.loam.internal.commands.history.Reverts;
import dev.loam.internal.commands.query.Query;
import dev.loam.internal.commands.steps.QueueCommands;
import dev.loam.internal.commands.tokens.Token;
import dev.loam.internal.commands.tree.Composites;
import dev.loam.internal.commands.tree.Reads;
import dev.loam.internal.machine.Command;
import dev.loam.internal.value.Limits;
import dev.loam.server.api.TokenRoutes;
import dev.loam.server.http.Answer;
import dev.loam.server.http.Fields;
import dev.loam.server.http.Response;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The writes for which the HTTP API has no form that suits the console. Each is one commit. */
final class ConsoleWrites {
  private ConsoleWrites() {}

  /**
   * Saves the editor's text, and answers with the node's new revision. Unlike a PUT, this touches
   * only what differs, so every node that stays keeps its lifetime. The body's {@code omitted}
   * lists members to leave out of the value, which a page could not do without rounding its
   * numbers.
   */
  static Answer save(Fields body) {
    Key key = body.key("key");
    long revision = body.required("revision").asLong();
    if (key.isRoot() || revision < 0) {
      throw LoamException.invalid("give a key beneath the root, and the revision that was edited");
    }
    Value value = body.required("value");
    for (Value path : body.list("omitted")) {
      value = without(value, Fields.strings("an omitted member", path));
    }
    Reads.Describe saved = new Reads.Describe(key, Reads.Detail.METADATA);
    Composites.Batch batch = Composites.Batch.of(Query.revise(key, value, revision), saved);
    return Answer.run(
        batch,
        results -> {
          long now = batch.resultOf(saved, results).map(node -> node.stat().revision()).orElse(0L);
          return Response.json(200, Value.object(Map.of("revision", Value.of(now))));
        });
  }

  private static Value without(Value value, List<String> path) {
    if (value.type() != Value.Type.OBJECT || path.isEmpty()) {
      return value;
    }
    Map<String, Value> members = new HashMap<>(value.asMap());
    members.computeIfPresent(
        path.get(0),
        (name, member) -> path.size() == 1 ? null : without(member, path.subList(1, path.size())));
    return Value.object(members);
  }

  /**
   * Creates a token whose secret the page has drawn. Unlike {@code POST /v1/tokens} this can be
   * repeated after a lost reply, since the reply holds no secret.
   */
  static Answer token(Fields body) {
    String secret = body.requiredText("secret");
    if (!secret.matches("loam_[\\w-]{43}")) {
      throw LoamException.invalid("a secret is loam_ and 256 random bits in the Base64 of URLs");
    }
    return Answer.json(TokenRoutes.command(Token.of(secret), body));
  }

  /** One commit, unlike {@code POST /v1/queues?retry}, so that an idempotency key covers it. */
  static Answer retry(Fields body) {
    return Answer.json(new QueueCommands.RetryFailed(body.key("key"), body.count("limit", 1)));
  }

  /** Reverts a key, on condition of its {@code revision} unless that is null. */
  static Answer revert(Fields body) {
    Key key = body.key("key");
    List<Command<?>> steps = new ArrayList<>();
    body.typed("revision", Value.Type.NUMBER)
        .ifPresent(seen -> steps.add(Reads.Check.that(key, Limits.checkRevision(seen.asLong()))));
    steps.add(new Reverts.Revert(key, When.revision(body.required("to").asLong())));
    return Answer.run(new Composites.Batch(steps), results -> Response.empty(204));
  }
}
