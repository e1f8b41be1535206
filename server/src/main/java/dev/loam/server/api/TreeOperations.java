package dev.loam.server.api;

import static dev.loam.server.api.FindRoutes.findOf;
import static dev.loam.server.api.TreeOperation.op;

import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.internal.commands.find.Finds;
import dev.loam.internal.commands.topics.TopicCommands;
import dev.loam.internal.commands.tree.Lifetimes;
import dev.loam.internal.commands.tree.Lists;
import dev.loam.internal.commands.tree.Reads;
import dev.loam.internal.commands.tree.Relocate;
import dev.loam.internal.commands.tree.Writes;
import dev.loam.internal.machine.Editor.End;
import dev.loam.internal.machine.SubtreeEditor.Mode;
import java.util.List;

/**
 * The one place where HTTP's operations on a key become commands. A row makes an operation part of
 * {@code /v1/txn}, and with {@link TreeOperation#at} of {@code /v1/tree} too.
 */
final class TreeOperations {
  private static final int MOST_PAGE_NAMES = 10_000;

  static final List<TreeOperation<?>> ALL =
      List.of(
          op("get", (key, in) -> new Reads.Get(key)),
          op("entry", (key, in) -> new Reads.Describe(key, Reads.Detail.VALUE)),
          op("stat", (key, in) -> new Reads.Describe(key, Reads.Detail.SCALAR))
              .at("GET ?stat", TreeReplies::stat),
          op("keys", (key, in) -> keys(key, in, Integer.MAX_VALUE)),
          op("find", (key, in) -> new Finds.Page(findOf(key, in))),
          op("count", (key, in) -> new Finds.Count(findOf(key, in))),
          op("tag", (key, in) -> new Finds.Tag(findOf(key, in))),
          op("delete-all", (key, in) -> new Finds.DeleteAll(findOf(beneathRoot(key), in)))
              .at("DELETE ?find", FindRoutes::deleted, FindRoutes.parameters()),
          op("put", (key, in) -> new Writes.Put(beneathRoot(key), in.value(), in.lifetime()))
              .silent()
              .at("PUT", TreeReplies::stored, "ttl", "idle"),
          op(
                  "reference",
                  (key, in) ->
                      new Writes.PutReference(beneathRoot(key), in.target(), in.lifetime()))
              .silent()
              .at("PUT ?reference", TreeReplies::stored, "ttl", "idle"),
          op("merge", (key, in) -> new Writes.Merge(key, in.value(), in.lifetime()))
              .silent()
              .at("PATCH", TreeReplies::merged, "ttl", "idle"),
          op("delete", (key, in) -> new Writes.Delete(beneathRoot(key)))
              .at("DELETE", TreeReplies::ifFound),
          op("append", (key, in) -> new Lists.Push(key, End.BACK, in.items(), in.lifetime()))
              .silent()
              .at("POST", TreeReplies::stored, "ttl", "idle", "each"),
          op("prepend", (key, in) -> new Lists.Push(key, End.FRONT, in.items(), in.lifetime()))
              .silent()
              .at("POST ?front", TreeReplies::stored, "ttl", "idle", "each"),
          op("pop", (key, in) -> new Lists.Take(key, End.BACK))
              .at("POST ?pop", TreeReplies::result),
          op("shift", (key, in) -> new Lists.Take(key, End.FRONT))
              .at("POST ?shift", TreeReplies::result),
          op("remove", (key, in) -> new Lists.Remove(key, in.value()))
              .at("POST ?remove", TreeReplies::ifFound),
          op("trim", (key, in) -> new Lists.Trim(key, in.keptCount()))
              .at("POST ?trim=", TreeReplies::result),
          op(
                  "slice",
                  (key, in) ->
                      new Lists.Slice(key, in.index("from", 0), in.index("to", Long.MAX_VALUE)))
              .at("GET ?slice", TreeReplies::value, "from", "to"),
          op("move", (key, in) -> new Relocate(Mode.MOVE, key, in.target(), in.ifExists()))
              .silent()
              .at("POST ?move", TreeReplies::relocated, "replace"),
          op("copy", (key, in) -> new Relocate(Mode.COPY, key, in.target(), in.ifExists()))
              .silent()
              .at("POST ?copy", TreeReplies::relocated, "replace"),
          op("increment", (key, in) -> new Writes.Increment(key, in.amount(), in.lifetime()))
              .at("POST ?incr=", TreeReplies::result, "ttl", "idle"),
          op("expire", (key, in) -> new Lifetimes.Expire(key, in.newLifetime()))
              .at("POST ?expire=", TreeReplies::ifFound, "idle"),
          op("publish", (key, in) -> new TopicCommands.Publish(key, in.value())));

  private TreeOperations() {}

  /** Returns the operation that a transaction names. */
  static TreeOperation<?> named(String name) {
    for (TreeOperation<?> operation : ALL) {
      if (operation.name().equals(name)) {
        return operation;
      }
    }
    List<String> names = ALL.stream().map(TreeOperation::name).toList();
    throw LoamException.invalid("the op must be one of " + String.join(", ", names));
  }

  /** Returns the read of a page of names, which has so many unless a limit is given. */
  static Reads.Keys keys(Key key, Operands in, int defaultLimit) {
    String limit = in.number("limit");
    if (limit != null
        && (!limit.matches("[1-9][0-9]{0,4}") || Integer.parseInt(limit) > MOST_PAGE_NAMES)) {
      throw LoamException.invalid("the limit must be from 1 to " + MOST_PAGE_NAMES);
    }
    return new Reads.Keys(
        key, in.text("after"), limit == null ? defaultLimit : Integer.parseInt(limit));
  }

  /** A URL built from an unset variable must not cost the whole store. */
  private static Key beneathRoot(Key key) {
    if (key.isRoot()) {
      throw LoamException.invalid("the whole tree cannot be replaced or deleted; give a key");
    }
    return key;
  }
}
