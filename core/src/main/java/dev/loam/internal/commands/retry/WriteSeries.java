package dev.loam.internal.commands.retry;

import static java.util.Objects.requireNonNull;

import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.machine.Command;
import dev.loam.internal.machine.CommandCode;
import dev.loam.internal.machine.Context;
import dev.loam.internal.machine.Returns;
import dev.loam.internal.machine.WriteCommand;
import dev.loam.internal.value.Limits;
import dev.loam.internal.value.Packed;
import dev.loam.internal.value.codec.Encoder;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Writes that share one number and one receipt. Each is still a commit of its own, and is refused
 * on its own. They become durable together, so the receipt is there exactly if they all are.
 */
public record WriteSeries(List<Command<?>> steps) implements WriteCommand<Value>, Returns.OfValue {
  public static final int MAX_STEPS = 1024;

  public WriteSeries {
    checkLength(steps.size());
    steps = List.copyOf(steps);
    for (Command<?> step : steps) {
      if (!admits(step)) {
        throw LoamException.invalid("a series takes only writes that give no data back");
      }
    }
  }

  /** Returns whether a command can be a step. Its result must be small, to keep the receipt so. */
  public static boolean admits(Command<?> command) {
    return command.writes() && !Receipt.mayGiveData(command);
  }

  /** Returns one step's outcome, for {@link WriteOutcome#open}, from what the series gave. */
  public static Value outcome(@Nullable Value result, int step) {
    return Packed.children(requireNonNull(result))[step];
  }

  @Override
  public Value run(Context context) {
    Value[] outcomes = new Value[steps.size()];
    for (int i = 0; i < outcomes.length; i++) {
      context.prefetch(steps, i, Command::likelyKey);
      context.endCommit();
      try {
        outcomes[i] = WriteOutcome.of(steps.get(i), context);
      } catch (LoamException trouble) {
        // The earlier commits cannot be undone, so the whole draft has to be thrown away.
        throw trouble.kind() == LoamException.Kind.DAMAGED
            ? trouble
            : new IllegalStateException(trouble);
      }
    }
    return Packed.list(outcomes);
  }

  /** It undoes a refused step itself, and refuses nothing once it has begun. */
  @Override
  public boolean isSingleEdit() {
    return true;
  }

  @Override
  public boolean isBrief() {
    return steps.stream().allMatch(Command::isBrief);
  }

  @Override
  public void encode(Encoder out) {
    encodeHead(out, steps.size());
    for (Command<?> step : steps) {
      step.encode(out);
    }
  }

  /** Writes all that comes before the steps, for a sender that has encoded those already. */
  public static void encodeHead(Encoder out, int stepCount) {
    CommandCode.WRITE_SERIES.writeTo(out).number(stepCount);
  }

  /** Returns the number of steps, unless it is too high. */
  public static int checkLength(int stepCount) {
    if (stepCount > MAX_STEPS) {
      throw Limits.exceeded("the series", MAX_STEPS + " writes");
    }
    return stepCount;
  }
}
