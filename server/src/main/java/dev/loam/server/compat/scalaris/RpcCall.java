package dev.loam.server.compat.scalaris;

import static java.util.Objects.requireNonNull;

import dev.loam.Value;
import dev.loam.internal.machine.Command;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What one request comes to.
 *
 * @param command what the store is to run; null if the answer is known without it
 * @param answer makes the answer out of the command's result
 */
record RpcCall(@Nullable Command command, Function<@Nullable Value, Value> answer) {
  static RpcCall known(Value answer) {
    return new RpcCall(null, unused -> answer);
  }

  /** Returns the call whose answer is the command's result. */
  static RpcCall of(Command command) {
    return of(command, Function.identity());
  }

  static RpcCall of(Command command, Function<Value, Value> answer) {
    return new RpcCall(command, result -> answer.apply(requireNonNull(result)));
  }

  RpcCall then(Function<Value, Value> next) {
    return new RpcCall(command, result -> next.apply(answer.apply(result)));
  }
}
