package dev.loam.internal.commands.tree;

import static java.util.Objects.requireNonNull;

import dev.loam.Key;
import dev.loam.Value;
import dev.loam.internal.commands.Commands;
import dev.loam.internal.machine.Access;
import dev.loam.internal.machine.Command;
import dev.loam.internal.machine.Context;
import dev.loam.internal.machine.StreamingCommand;
import dev.loam.internal.machine.WrappingCommand;
import dev.loam.internal.value.Packed;
import dev.loam.internal.value.codec.Decoder;
import dev.loam.internal.value.codec.Encoder;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The commands that are made of other commands. */
public final class Composites {
  enum Op {
    BATCH,
    GUARDED,
    BRIEF,
    BOUNDED,
    CHECK_LIST
  }

  private Composites() {}

  public static Command decode(Decoder in) {
    return switch (in.choice(Op.values())) {
      case BATCH -> {
        List<Command> steps = new ArrayList<>();
        for (int left = in.count(); left > 0; left--) {
          steps.add(Commands.decode(in));
        }
        yield new Batch(steps);
      }
      case GUARDED -> new Guarded(new Access(in.key(), in.flag()), Commands.decode(in));
      case BRIEF -> new Brief(Commands.decode(in));
      case BOUNDED -> new Bounded(in.number(), Commands.decode(in));
      case CHECK_LIST -> CheckList.decode(in);
    };
  }

  static Encoder start(Encoder out, Op op) {
    return out.choice(Command.Family.COMPOSITES).choice(op);
  }

  /** Runs its steps in order as one commit. Read its result with {@link #result}. */
  public record Batch(List<Command> steps) implements Command {
    public Batch {
      steps = List.copyOf(steps);
    }

    public static Batch of(Command... steps) {
      return new Batch(List.of(steps));
    }

    /** Returns what one step gave, from what the batch gave. */
    public static @Nullable Value result(@Nullable Value results, int step) {
      Value[] noneOrOne = Packed.children(Packed.children(requireNonNull(results))[step]);
      return noneOrOne.length == 0 ? null : noneOrOne[0];
    }

    @Override
    public Value run(Context context) {
      Value[] results = new Value[steps.size()];
      for (int i = 0; i < results.length; i++) {
        long roomBefore = context.roomBytes();
        Value result = steps.get(i).run(context);
        // A read counts its result as it builds it. The last step may be an edit that is not
        // undone.
        if (result != null && context.roomBytes() == roomBefore && i < results.length - 1) {
          context.hold(result);
        }
        results[i] = result == null ? Value.list() : Value.list(result);
      }
      return Packed.list(results);
    }

    @Override
    public boolean writes() {
      for (Command step : steps) {
        if (step.writes()) {
          return true;
        }
      }
      return false;
    }

    @Override
    public boolean isSingleEdit() {
      for (int i = 0; i < steps.size() - 1; i++) {
        // A description may sweep, which is an edit of its own.
        if (!(steps.get(i) instanceof Reads.Check || steps.get(i) instanceof Reads.Exists)) {
          return false;
        }
      }
      return !steps.isEmpty() && steps.get(steps.size() - 1).isSingleEdit();
    }

    @Override
    public @Nullable Key likelyKey() {
      return steps.isEmpty() ? null : steps.get(steps.size() - 1).likelyKey();
    }

    @Override
    public void encode(Encoder out) {
      start(out, Op.BATCH).number(steps.size());
      for (Command step : steps) {
        step.encode(out);
      }
    }
  }

  /** Runs a command with limited access. It prints if the command is a {@link StreamingCommand}. */
  public record Guarded(Access access, Command command)
      implements WrappingCommand, StreamingCommand {
    /** Returns the command with no more than this access. */
    public static Command of(Access access, Command command) {
      return access.readOnly() || !access.scope().isRoot() ? new Guarded(access, command) : command;
    }

    @Override
    public @Nullable Value run(Context context) {
      return context.within(access, () -> command.run(context));
    }

    @Override
    public void print(Context context, OutputStream out) throws IOException {
      context.within(
          access,
          () -> {
            StreamingCommand.of(command).print(context, out);
            return null;
          });
    }

    @Override
    public void encode(Encoder out) {
      command.encode(start(out, Op.GUARDED).key(access.scope()).flag(access.readOnly()));
    }
  }

  /**
   * Runs a read on a thread that must not be held up. If it turns out to be long, or would have to
   * wait, it fails with {@link Postponed}, and the caller runs the plain command somewhere else.
   */
  public record Brief(Command command) implements WrappingCommand {
    private static final int BUDGET_BYTES = 128 << 10;

    @Override
    public @Nullable Value run(Context context) {
      context.limitWalk(BUDGET_BYTES);
      return command.run(context);
    }

    @Override
    public void encode(Encoder out) {
      command.encode(start(out, Op.BRIEF));
    }
  }

  /**
   * Runs a command whose results may take only so much heap. The bound travels with the command, so
   * that every replica comes to the same outcome. It prints if the command is a {@link
   * StreamingCommand}.
   */
  public record Bounded(long heapBytes, Command command)
      implements WrappingCommand, StreamingCommand {
    @Override
    public @Nullable Value run(Context context) {
      context.limitRoom(heapBytes);
      return command.run(context);
    }

    @Override
    public void print(Context context, OutputStream out) throws IOException {
      context.limitRoom(heapBytes);
      StreamingCommand.of(command).print(context, out);
    }

    @Override
    public void encode(Encoder out) {
      command.encode(start(out, Op.BOUNDED).number(heapBytes));
    }
  }
}
