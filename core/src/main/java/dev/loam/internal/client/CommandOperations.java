package dev.loam.internal.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.loam.Entry;
import dev.loam.Find;
import dev.loam.FindResult;
import dev.loam.IfExists;
import dev.loam.Key;
import dev.loam.Lifetime;
import dev.loam.LoamException;
import dev.loam.Operations;
import dev.loam.Policy;
import dev.loam.Stat;
import dev.loam.Value;
import dev.loam.internal.commands.find.Finds;
import dev.loam.internal.commands.query.Query;
import dev.loam.internal.commands.tree.Composites;
import dev.loam.internal.commands.tree.Lifetimes;
import dev.loam.internal.commands.tree.Lists;
import dev.loam.internal.commands.tree.NodeDescription;
import dev.loam.internal.commands.tree.Reads;
import dev.loam.internal.commands.tree.Relocate;
import dev.loam.internal.commands.tree.Writes;
import dev.loam.internal.machine.Command;
import dev.loam.internal.machine.Editor;
import dev.loam.internal.machine.SubtreeEditor;
import dev.loam.internal.value.Limits;
import dev.loam.internal.value.Marks;
import dev.loam.internal.value.Packed;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * {@link Operations} as commands, for both stores and transactions. A value that was read from a
 * store may still hold marks, so each write drops them.
 */
abstract class CommandOperations implements Operations {
  abstract <R> R execute(Command<R> command);

  @Override
  public Optional<Value> get(Key key) {
    return execute(new Reads.Get(key));
  }

  @Override
  public Value fetch(Key key) {
    return get(key)
        .orElseThrow(() -> new LoamException(LoamException.Kind.MISSING, key + " is missing"));
  }

  @Override
  public Value fetch(Key key, Value fallback) {
    return get(key).orElse(fallback);
  }

  @Override
  public Optional<Entry> entry(Key key) {
    return execute(new Reads.Describe(key, Reads.Detail.VALUE)).map(NodeDescription::toEntry);
  }

  @Override
  public Optional<Stat> stat(Key key) {
    return execute(new Reads.Describe(key, Reads.Detail.METADATA)).map(NodeDescription::stat);
  }

  @Override
  public boolean contains(Key key) {
    return execute(new Reads.Exists(key));
  }

  @Override
  public List<String> keys() {
    return keys(Key.root());
  }

  @Override
  public List<String> keys(Key key) {
    return keys(key, null, Integer.MAX_VALUE);
  }

  @Override
  public List<String> keys(Key key, @Nullable String after, int limit) {
    if (limit < 0) {
      throw LoamException.invalid("a limit cannot be negative");
    }
    Value names = execute(new Reads.Keys(key, after, limit)).orElse(Value.list());
    return names.asList().stream().map(Value::asString).toList();
  }

  @Override
  public FindResult find(Find find) {
    return execute(new Finds.Page(find));
  }

  @Override
  public long count(Find find) {
    return execute(new Finds.Count(find));
  }

  @Override
  public String explain(Find find) {
    return execute(new Finds.Explain(find)).asString();
  }

  @Override
  public long deleteAll(Find find) {
    return execute(new Finds.DeleteAll(find));
  }

  @Override
  public long put(Key key, Value value) {
    return execute(put(key, value, Optional.empty()));
  }

  @Override
  public long put(Key key, Value value, Lifetime lifetime) {
    return execute(put(key, value, Optional.of(lifetime)));
  }

  static Command<Long> put(Key key, Value value, Optional<Lifetime> lifetime) {
    return new Writes.Put(requireNonNull(key), Marks.plain(value), lifetime.orElse(null));
  }

  @Override
  public long putReference(Key key, Key target) {
    return execute(new Writes.PutReference(requireNonNull(key), requireNonNull(target), null));
  }

  @Override
  public long putReference(Key key, Key target, Lifetime lifetime) {
    return execute(new Writes.PutReference(requireNonNull(key), requireNonNull(target), lifetime));
  }

  @Override
  public boolean putIfAbsent(Key key, Value value) {
    return putIfRevision(key, Reads.Check.ABSENT, value);
  }

  @Override
  public boolean putIfAbsent(Key key, Value value, Lifetime lifetime) {
    return putIfRevision(key, Reads.Check.ABSENT, value, lifetime);
  }

  @Override
  public boolean putIfRevision(Key key, long revision, Value value) {
    return executeIf(key, revision, put(key, value, Optional.empty()));
  }

  @Override
  public boolean putIfRevision(Key key, long revision, Value value, Lifetime lifetime) {
    return executeIf(key, revision, put(key, value, Optional.of(lifetime)));
  }

  private boolean executeIf(Key key, long revision, Command<?> write) {
    try {
      execute(Composites.Batch.of(Reads.Check.that(key, Limits.checkRevision(revision)), write));
      return true;
    } catch (LoamException e) {
      if (e.kind() != LoamException.Kind.CONDITION_FAILED) {
        throw e;
      }
      return false;
    }
  }

  @Override
  public long merge(Key key, Value patch) {
    return execute(new Writes.Merge(key, Marks.plain(patch), null));
  }

  @Override
  public long merge(Key key, Value patch, Lifetime lifetime) {
    return execute(new Writes.Merge(key, Marks.plain(patch), lifetime));
  }

  @Override
  public boolean delete(Key key) {
    return execute(new Writes.Delete(key));
  }

  @Override
  public long append(Key key, Value... items) {
    return execute(new Lists.Push(key, Editor.End.BACK, Marks.plain(Value.list(items)), null));
  }

  @Override
  public long append(Key key, Lifetime lifetime, Value... items) {
    return execute(new Lists.Push(key, Editor.End.BACK, Marks.plain(Value.list(items)), lifetime));
  }

  @Override
  public long prepend(Key key, Value... items) {
    return execute(new Lists.Push(key, Editor.End.FRONT, Marks.plain(Value.list(items)), null));
  }

  @Override
  public long prepend(Key key, Lifetime lifetime, Value... items) {
    return execute(new Lists.Push(key, Editor.End.FRONT, Marks.plain(Value.list(items)), lifetime));
  }

  @Override
  public Optional<Value> pop(Key key) {
    return execute(new Lists.Take(key, Editor.End.BACK));
  }

  @Override
  public Optional<Value> shift(Key key) {
    return execute(new Lists.Take(key, Editor.End.FRONT));
  }

  @Override
  public boolean remove(Key key, Value item) {
    return execute(new Lists.Remove(key, item));
  }

  @Override
  public List<Value> slice(Key key, long from, long to) {
    return execute(new Lists.Slice(key, from, to)).orElse(Value.list()).asList();
  }

  @Override
  public long trim(Key key, long count) {
    return execute(new Lists.Trim(key, count));
  }

  @Override
  public long move(Key from, Key to, IfExists ifExists) {
    return relocate(SubtreeEditor.Mode.MOVE, from, to, ifExists);
  }

  @Override
  public long copy(Key from, Key to, IfExists ifExists) {
    return relocate(SubtreeEditor.Mode.COPY, from, to, ifExists);
  }

  private long relocate(SubtreeEditor.Mode mode, Key from, Key to, IfExists ifExists) {
    return execute(
        new Relocate(mode, requireNonNull(from), requireNonNull(to), requireNonNull(ifExists)));
  }

  @Override
  public Value increment(Key key, long amount) {
    return execute(new Writes.Increment(key, Value.of(amount), null));
  }

  @Override
  public Value increment(Key key, long amount, Lifetime lifetime) {
    return execute(new Writes.Increment(key, Value.of(amount), lifetime));
  }

  @Override
  public boolean expire(Key key, Lifetime lifetime) {
    return execute(new Lifetimes.Expire(key, lifetime));
  }

  @Override
  public Policy policy(Key key) {
    return execute(new Lifetimes.GetPolicy(key));
  }

  @Override
  public Policy policy(Key key, Policy policy) {
    return execute(new Lifetimes.SetPolicy(key, policy));
  }

  @Override
  public String query(String... words) {
    return new String(Packed.bytes(execute(Query.parse(List.of(words)))), UTF_8);
  }
}
