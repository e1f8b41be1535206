package dev.loam.internal.commands.retry;

import static java.util.Objects.requireNonNull;

import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.machine.Command;
import dev.loam.internal.machine.Context;
import dev.loam.internal.machine.NestedCommand;
import dev.loam.internal.value.Packed;
import org.jspecify.annotations.Nullable;

/**
 * A write's result or refusal as one value: {@code []}, {@code [result]} or {@code [kind,
 * message]}. The wrappers give this instead of throwing, which would undo their record of it.
 */
public final class WriteOutcome {
  private WriteOutcome() {}

  /**
   * Returns the encoded result in what a {@link SequencedWrite} or {@link IdempotentWrite} gave, or
   * throws its refusal.
   */
  public static @Nullable Value open(@Nullable Value outcome) {
    Value[] parts = Packed.children(requireNonNull(outcome));
    if (isRefusal(outcome)) {
      throw LoamException.of(kind(outcome), parts[1].asString());
    }
    return parts.length == 0 ? null : parts[0];
  }

  /** Runs a command. If it is refused, it has changed nothing. */
  static <R> Value of(Command<R> command, Context context) {
    try {
      Value result = command.encodeResult(NestedCommand.run(command, context));
      return result == null ? Value.list() : Value.list(result);
    } catch (LoamException e) {
      if (e.kind() == LoamException.Kind.DAMAGED || e.kind() == LoamException.Kind.UNAVAILABLE) {
        throw e; // A fault of this machine is not the write's outcome, since no other replica has
        // it.
      }
      return refusal(e.kind(), String.valueOf(e.getMessage()));
    }
  }

  static Value refusal(LoamException.Kind kind, String message) {
    return Value.list(Value.of(kind.name()), Value.of(message));
  }

  static Value unknown(String why) {
    return refusal(
        LoamException.Kind.OUTCOME_UNKNOWN,
        "outcome unknown: " + why + "; it was not applied again, so read the key to find out");
  }

  public static boolean isRefusal(Value outcome) {
    return Packed.children(outcome).length == 2;
  }

  static LoamException.Kind kind(Value refusal) {
    return LoamException.Kind.valueOf(Packed.children(refusal)[0].asString());
  }
}
