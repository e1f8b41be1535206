package dev.loam.internal.commands.scalaris;

import dev.loam.Key;
import dev.loam.Lifetime;
import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.machine.CommandCode;
import dev.loam.internal.machine.Context;
import dev.loam.internal.machine.Editor;
import dev.loam.internal.machine.LiveNode;
import dev.loam.internal.machine.NestedCommand;
import dev.loam.internal.machine.Returns;
import dev.loam.internal.machine.RulesVersion;
import dev.loam.internal.machine.SystemKeys;
import dev.loam.internal.machine.WriteCommand;
import dev.loam.internal.value.Limits;
import dev.loam.internal.value.Packed;
import dev.loam.internal.value.codec.Encoder;
import dev.loam.internal.value.codec.Utf8;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Scalaris's operations and optimistic transactions. Each gives the result that its client gets.
 */
public final class RequestLists {
  /** How long a delete is remembered for the transactions that saw its key absent. */
  private static final Lifetime DELETE_REMEMBERED = Lifetime.ttl(Duration.ofHours(1));

  private RequestLists() {}

  /** Returns the exact value that a request starts from, and renews it if it is an idle one. */
  private static @Nullable Value held(Context context, Key key, ScalarisRequest request) {
    if (request.kind() == ScalarisRequest.Kind.WRITE || context.read(key) == null) {
      return null;
    }
    LiveNode exact = context.inspect(key);
    return exact == null ? null : exact.held();
  }

  private static void store(Context context, Key key, Tlog.Entry entry) {
    Value pending = entry.pending();
    if (pending != null && entry.replaces()) {
      context.edit().put(key, pending, null);
    } else if (pending != null) {
      context.edit().update(key, pending, null);
    }
  }

  /**
   * Returns the key of the tombstone that records a key's deletion. It holds only a hash of the
   * name.
   */
  private static Key tombstoneKey(Key key) {
    byte[] names = new Encoder().key(key).toByteArray();
    return SystemKeys.of("deleted", UUID.nameUUIDFromBytes(names).toString());
  }

  /**
   * Collects the results of one list within a size limit, since a list could otherwise ask for one
   * large value any number of times.
   */
  private static final class Answers {
    final List<Value> results = new ArrayList<>();
    private long bytes;

    void add(Value result) {
      bytes += Packed.size(result);
      Limits.checkCommit(bytes);
      results.add(result);
    }
  }

  /** Runs one operation as a transaction of its own. */
  public record Single(Key root, ScalarisRequest request) implements Returns.OfValue {
    @Override
    public Value run(Context context) {
      Key key = root.child(request.key());
      LiveNode list = request.onlyPrepends() ? context.inspect(key) : null;
      if (list != null && list.type() == Value.Type.LIST) {
        context.edit().push(key, Editor.End.FRONT, request.first(), null);
        return ScalarisResults.OK;
      }
      ScalarisRequest.Effect effect = request.applyTo(held(context, key, request));
      if (request.kind() == ScalarisRequest.Kind.TEST_AND_SET) {
        context.dependOn(key);
      }
      store(context, key, new Tlog.Entry(0, effect.next(), request.replaces(), false));
      return effect.result();
    }

    @Override
    public boolean writes() {
      return request.mayWrite();
    }

    @Override
    public boolean isSingleEdit() {
      return true;
    }

    @Override
    public void encode(Encoder out) {
      request.encode(CommandCode.SCALARIS_SINGLE.writeTo(out).key(root));
    }
  }

  /** Runs operations in order, and one that fails does not affect the others. It gives a list. */
  public record Each(Key root, List<ScalarisRequest> requests) implements Returns.OfValue {
    public Each {
      requests = List.copyOf(requests);
      if (requests.contains(ScalarisRequest.COMMIT)) {
        throw LoamException.invalid("req_list_commit_each takes no commit");
      }
    }

    @Override
    public Value run(Context context) {
      Answers answers = new Answers();
      for (ScalarisRequest request : requests) {
        answers.add(attempt(context, new Single(root, request)));
      }
      return Value.list(answers.results);
    }

    private static Value attempt(Context context, Single single) {
      try {
        // A write to which a policy adds changes can be refused half-way, which 0.1.0 did not undo.
        boolean undoes = single.writes() && context.rules() != RulesVersion.V1;
        return undoes ? NestedCommand.run(single, context) : single.run(context);
      } catch (LoamException refusal) {
        if (refusal.kind() != LoamException.Kind.LIMIT) {
          throw refusal;
        }
        return ScalarisResults.abort(List.of(single.request().key()));
      }
    }

    @Override
    public boolean writes() {
      return requests.stream().anyMatch(ScalarisRequest::mayWrite);
    }

    @Override
    public void encode(Encoder out) {
      ScalarisRequest.encodeAll(requests, CommandCode.SCALARIS_EACH.writeTo(out).key(root));
    }
  }

  /**
   * Runs the next requests of a transaction, and gives an object with its {@code tlog} and {@code
   * results}.
   */
  public record Transact(Key root, Tlog tlog, List<ScalarisRequest> requests)
      implements Returns.OfValue {
    public Transact {
      requests = List.copyOf(requests);
    }

    @Override
    public Value run(Context context) {
      SortedMap<String, Tlog.Entry> entries = new TreeMap<>(tlog.entries);
      Answers answers = new Answers();
      boolean isMalformed = firstCommit() >= 0 && !commits();
      for (ScalarisRequest request : requests) {
        if (isMalformed) {
          answers.add(refuse(entries, request));
        } else if (request.kind() == ScalarisRequest.Kind.COMMIT) {
          answers.add(commit(context, entries));
          entries.clear();
        } else {
          answers.add(step(context, entries, request));
        }
      }
      Value text = Value.of(new Tlog(entries).toText());
      return Value.object(Map.of("tlog", text, "results", Value.list(answers.results)));
    }

    private Value step(Context context, Map<String, Tlog.Entry> entries, ScalarisRequest request) {
      Key key = root.child(request.key());
      Tlog.Entry entry = entries.get(request.key());
      if (entry == null) {
        LiveNode node = context.settled(key);
        entry =
            new Tlog.Entry(
                node == null ? -context.revision() : node.revision(), null, false, false);
      }
      ScalarisRequest.Effect effect =
          request.applyTo(entry.pending() == null ? held(context, key, request) : entry.pending());
      entries.put(request.key(), entry.after(request, effect));
      return effect.result();
    }

    /** Answers one request of a list with a commit before its end, of which nothing is run. */
    private static Value refuse(Map<String, Tlog.Entry> entries, ScalarisRequest request) {
      if (request.kind() == ScalarisRequest.Kind.COMMIT) {
        return ScalarisResults.abort(List.of());
      }
      entries.put(request.key(), new Tlog.Entry(0, null, false, true));
      return request.kind() == ScalarisRequest.Kind.READ
          ? ScalarisResults.NOT_FOUND
          : ScalarisResults.OK;
    }

    private Value commit(Context context, Map<String, Tlog.Entry> entries) {
      List<String> abortedKeys = keysWhere(entries, each -> each.getValue().isMarked());
      if (abortedKeys.isEmpty()) {
        abortedKeys =
            keysWhere(
                entries,
                each -> hasChanged(context, root.child(each.getKey()), each.getValue().seen()));
      }
      if (!abortedKeys.isEmpty()) {
        return ScalarisResults.abort(abortedKeys);
      }
      entries.keySet().forEach(name -> context.dependOn(root.child(name)));
      entries.forEach((name, entry) -> store(context, root.child(name), entry));
      return ScalarisResults.OK;
    }

    private static List<String> keysWhere(
        Map<String, Tlog.Entry> entries, Predicate<Map.Entry<String, Tlog.Entry>> test) {
      return entries.entrySet().stream()
          .filter(test)
          .map(Map.Entry::getKey)
          .sorted(Comparator.comparing(Utf8::encode, Arrays::compareUnsigned))
          .toList();
    }

    private static boolean hasChanged(Context context, Key key, long seen) {
      LiveNode node = context.settled(key);
      if (node != null || seen > 0) {
        return node == null || node.revision() != seen;
      }
      LiveNode tombstone = context.inspect(tombstoneKey(key));
      return tombstone != null && tombstone.revision() > -seen;
    }

    private int firstCommit() {
      return requests.stream()
          .map(ScalarisRequest::kind)
          .toList()
          .indexOf(ScalarisRequest.Kind.COMMIT);
    }

    private boolean commits() {
      return !requests.isEmpty() && firstCommit() == requests.size() - 1;
    }

    @Override
    public boolean writes() {
      return commits()
          && (tlog.hasPendingWrites() || requests.stream().anyMatch(ScalarisRequest::mayWrite));
    }

    @Override
    public void encode(Encoder out) {
      tlog.encode(CommandCode.SCALARIS_TRANSACT.writeTo(out).key(root));
      ScalarisRequest.encodeAll(requests, out);
    }
  }

  /**
   * Deletes a key, and gives whether there was one. It leaves a tombstone, so that a transaction
   * that saw the key absent still aborts if the key has come and gone since.
   */
  public record Delete(Key key) implements WriteCommand<Boolean>, Returns.OfBoolean {
    @Override
    public Boolean run(Context context) {
      boolean existed = context.edit().delete(key);
      if (existed) {
        context.edit().put(tombstoneKey(key), Value.NULL, DELETE_REMEMBERED);
      }
      return existed;
    }

    @Override
    public void encode(Encoder out) {
      CommandCode.SCALARIS_DELETE.writeTo(out).key(key);
    }
  }
}
