package dev.loam.server.compat.scalaris;

import static java.util.Objects.requireNonNull;

import dev.loam.Value;
import dev.loam.internal.machine.Command;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One JSON-RPC request, translated into a command and the way to answer it.
 *
 * @param command what the store is to run; null if the answer is known without it
 * @param answer makes the answer out of the command's result
 */
record RpcCall<R>(@Nullable Command<R> command, Function<R, Value> answer) {
  static RpcCall<Void> known(Value answer) {
    return new RpcCall<>(null, unused -> answer);
  }

  /** Returns the call whose answer is the command's result, as JSON. */
  static <R> RpcCall<R> of(Command<R> command) {
    return of(command, result -> requireNonNull(command.encodeResult(result)));
  }

  static <R> RpcCall<R> of(Command<R> command, Function<R, Value> answer) {
    return new RpcCall<>(command, answer);
  }

  RpcCall<R> then(Function<Value, Value> next) {
    return new RpcCall<>(command, answer.andThen(next));
  }
}
