package dev.loam.samples;

import static dev.loam.internal.client.BackedStore.backendOf;

import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.Store;
import dev.loam.Value;
import dev.loam.internal.commands.humus.Entities;
import dev.loam.internal.commands.humus.EntityPath;
import dev.loam.internal.commands.retry.IdempotentWrite;
import dev.loam.internal.commands.retry.SequencedWrite;
import dev.loam.internal.commands.retry.WriteOutcome;
import dev.loam.internal.commands.scalaris.RequestLists;
import dev.loam.internal.commands.scalaris.ScalarisRequest;
import dev.loam.internal.commands.scalaris.Tlog;
import dev.loam.internal.commands.steps.Lease;
import dev.loam.internal.commands.steps.LeaseCommands;
import dev.loam.internal.commands.steps.RunEnding;
import dev.loam.internal.commands.tokens.Token;
import dev.loam.internal.commands.tokens.TokenCommands;
import dev.loam.internal.commands.tree.Composites;
import dev.loam.internal.commands.tree.Reads;
import dev.loam.internal.commands.tree.Writes;
import dev.loam.internal.machine.Command;
import java.util.List;
import java.util.Map;

/**
 * Makes the calls that a server makes for its clients, and that {@link Store} lacks. A real server
 * takes no fake clock. The samples' tests know Loam's commands only through this class.
 */
public record ServerCalls(Store store) {
  /** What a retried write changes if it is wrongly applied again. */
  static final Key APPLIED_AGAIN = Sample.NEW.child("applied again");

  static final Command<?> MARK = new Writes.Put(APPLIED_AGAIN, Value.NULL, null);

  public boolean acceptsToken(String secret) {
    return run(new TokenCommands.Verify(Token.of(secret))) != null;
  }

  List<Value> tokens() {
    return run(new TokenCommands.ListTokens(Key.root())).asList();
  }

  Value getWithToken(String secret, Key key) {
    return run(new TokenCommands.Authorized<>(Token.of(secret), new Reads.Get(key)));
  }

  void putWithToken(String secret, Key key) {
    run(new TokenCommands.Authorized<>(Token.of(secret), new Writes.Put(key, Value.NULL, null)));
  }

  List<Value> leases() {
    return backendOf(store).execute(new LeaseCommands.Survey(Key.root(), 1000)).stream()
        .map(ServerCalls::describe)
        .toList();
  }

  private static Value describe(Lease lease) {
    return Value.object(
        Map.of(
            "key", lease.key().toValue(),
            "verb", Value.of(lease.request().verb().label()),
            "id", Value.of(lease.holder().id()),
            "holder", Value.of(lease.holder().label()),
            "fence", Value.of(lease.fence()),
            "run", Value.of(lease.runId()),
            "attempt", Value.of(lease.attempt()),
            "started", Value.of(lease.startedMillis()),
            "expires", Value.of(lease.expiresMillis())));
  }

  void renewLease(Key key, String holderId) {
    run(new LeaseCommands.Renew(key, holderId, ""));
  }

  void failRun(Key key, String holderId) {
    run(new LeaseCommands.Finish(key, holderId, RunEnding.FAILED, null, null));
  }

  /** Sends a write again under each idempotency key, and returns the {@link #answer}s. */
  List<String> retry(List<String> idempotencyKeys) {
    List<Command<?>> writes =
        idempotencyKeys.stream()
            .<Command<?>>map(key -> IdempotentWrite.of("http", key, MARK))
            .toList();
    return backendOf(store).execute(new Composites.Batch(writes)).stream()
        .map(outcome -> answer((Value) outcome))
        .toList();
  }

  /** Sends one of a Java client's writes again, and returns the {@link #answer}. */
  String retry(long client, long sequence) {
    return answer(run(new SequencedWrite(client, sequence, 1, 0, MARK)));
  }

  /** Returns a write's result as JSON, or the kind of its refusal, whose wording may change. */
  static String answer(Value outcome) {
    try {
      Value result = WriteOutcome.open(outcome);
      return result == null ? "" : result.toJson();
    } catch (LoamException refusal) {
      return refusal.kind().name();
    }
  }

  /** Returns what Humus lists at a path. */
  Value entities(String... path) {
    EntityPath place = EntityPath.of(Key.of("humus"), List.of(path));
    return run(new Entities.Gather(place, Entities.Renewing.OWN_PATH)).fetch("values");
  }

  /** Commits a Scalaris transaction, and returns its status. */
  String commit(String tlog) {
    Value reply =
        run(
            new RequestLists.Transact(
                Key.of("scalaris"), Tlog.parse(tlog), List.of(ScalarisRequest.COMMIT)));
    return reply.fetch("results").asList().get(0).fetch("status").asString();
  }

  /** Verifies the store's files, and returns the report. */
  String check() {
    return store.check();
  }

  void compact() {
    store.compact();
  }

  private <R> Value run(Command<R> command) {
    return command.encodeResult(backendOf(store).execute(command));
  }
}
