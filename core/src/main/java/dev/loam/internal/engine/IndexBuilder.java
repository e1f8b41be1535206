package dev.loam.internal.engine;

import static java.util.Objects.requireNonNull;

import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.backend.Reply;
import dev.loam.internal.commands.retry.AtMostOnceWrite;
import dev.loam.internal.commands.retry.WriteOutcome;
import dev.loam.internal.machine.Command;
import dev.loam.internal.machine.IndexBuilds;
import dev.loam.internal.machine.WrappingCommand;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Takes the steps of {@link IndexBuilds}, so that a write which sets indexes is answered once they
 * are ready. A write that is sent again after a failover waits in the same way.
 */
record IndexBuilder(CommitSource source) {
  /** Commits a write, and waits until its indexes are ready. */
  <R> R commit(Command<R> write) {
    R result = source.commit(write);
    for (Key key : keysToBuild(write, result)) {
      while (!IndexBuilds.Step.isDone(source.commit(new IndexBuilds.Step(key)))) {
        // Other writes get their turns between the steps.
      }
    }
    return result;
  }

  /** Like {@link #commit(Command)}, but it never waits. */
  <R> void commit(Command<R> write, Reply<? super R> reply) {
    source.commit(
        write,
        (result, failure) -> {
          if (failure != null) {
            reply.complete(null, failure);
          } else {
            build(keysToBuild(write, result), result, reply);
          }
        });
  }

  private <R> void build(List<Key> keys, @Nullable R result, Reply<? super R> reply) {
    if (keys.isEmpty()) {
      reply.complete(result, null);
      return;
    }
    try {
      source.commit(
          new IndexBuilds.Step(keys.get(0)),
          (step, failure) -> {
            if (failure != null) {
              reply.complete(null, failure);
            } else {
              goOn(requireNonNull(step), keys, result, reply);
            }
          });
    } catch (LoamException closed) {
      reply.complete(null, closed);
    }
  }

  private <R> void goOn(Value step, List<Key> keys, @Nullable R result, Reply<? super R> reply) {
    boolean isDone;
    try {
      isDone = IndexBuilds.Step.isDone(step);
    } catch (LoamException failed) {
      reply.complete(null, failed);
      return;
    }
    build(isDone ? keys.subList(1, keys.size()) : keys, result, reply);
  }

  /** A write with a receipt gives its refusal as its result, and has then set nothing. */
  private static List<Key> keysToBuild(Command<?> write, @Nullable Object result) {
    if (write instanceof WrappingCommand<?> wrapper) {
      return keysToBuild(wrapper.command(), result);
    }
    boolean isRefused =
        write instanceof AtMostOnceWrite<?>
            && WriteOutcome.isRefusal((Value) requireNonNull(result));
    return isRefused ? List.of() : write.indexedKeys();
  }
}
