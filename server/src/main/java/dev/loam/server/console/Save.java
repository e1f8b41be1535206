package dev.loam.server.console;

import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.commands.query.Query;
import dev.loam.internal.commands.tree.Composites;
import dev.loam.internal.commands.tree.Reads;
import dev.loam.server.http.Answer;
import dev.loam.server.http.Fields;
import dev.loam.server.http.Response;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Saves the editor's text. Unlike a PUT, this touches only what differs, so every node that stays
 * keeps its lifetime.
 */
final class Save {
  private Save() {}

  /**
   * Answers with the node's new revision, from which the user may go on editing. The body's {@code
   * omitted} lists members to leave out of the value: a page could not do that and keep the
   * numbers.
   */
  static Answer answer(Fields body) {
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
}
