package dev.loam.internal.commands.tree;

import static java.util.Objects.requireNonNull;

import dev.loam.Key;
import dev.loam.Value;
import dev.loam.internal.machine.Access;
import dev.loam.internal.machine.Command;
import dev.loam.internal.machine.CommandCode;
import dev.loam.internal.machine.Context;
import dev.loam.internal.machine.MemoryMeter;
import dev.loam.internal.machine.ReadPostponedException;
import dev.loam.internal.machine.WrappingCommand;
import dev.loam.internal.value.Packed;
import dev.loam.internal.value.codec.Encoder;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The commands that are made of other commands. */
public final class Composites {
  private Composites() {}

  /** Runs its steps in order as one commit, and gives their results. See {@link #resultOf}. */
  public record Batch(List<Command<?>> steps) implements Command<List<@Nullable Object>> {
    public Batch {
      steps = List.copyOf(steps);
    }

    public static Batch of(Command<?>... steps) {
      return new Batch(List.of(steps));
    }

    /** Returns what one of the steps gave, from what the batch gave. */
    @SuppressWarnings({"unchecked", "ReferenceEquality"}) // Equal steps can give different results.
    public <R> R resultOf(Command<R> step, List<@Nullable Object> results) {
      for (int i = steps.size() - 1; i >= 0; i--) {
        if (steps.get(i) == step) {
          return (R) results.get(i);
        }
      }
      throw new IllegalArgumentException("the command is not a step of this batch");
    }

    @Override
    public List<@Nullable Object> run(Context context) {
      List<@Nullable Object> results = new ArrayList<>(steps.size());
      for (int i = 0; i < steps.size(); i++) {
        long roomBefore = context.roomBytes();
        Object result = steps.get(i).run(context);
        // A read counts its result as it builds it. The last step may be an edit that cannot be
        // undone, so nothing may be refused after it.
        if (roomBefore != Long.MAX_VALUE
            && context.roomBytes() == roomBefore
            && i < steps.size() - 1) {
          Value encoded = steps.get(i).encodeUntypedResult(result);
          if (encoded != null) {
            context.hold(encoded);
          }
        }
        results.add(result);
      }
      return results;
    }

    @Override
    public Value encodeResult(List<@Nullable Object> results) {
      Value[] encoded = new Value[steps.size()];
      for (int i = 0; i < encoded.length; i++) {
        Value result = steps.get(i).encodeUntypedResult(results.get(i));
        encoded[i] = result == null ? Value.list() : Value.list(result);
      }
      return Packed.list(encoded);
    }

    @Override
    public List<@Nullable Object> decodeResult(@Nullable Value encoded) {
      Value[] all = Packed.children(requireNonNull(encoded));
      List<@Nullable Object> results = new ArrayList<>(steps.size());
      for (int i = 0; i < steps.size(); i++) {
        Value[] noneOrOne = Packed.children(all[i]);
        results.add(steps.get(i).decodeResult(noneOrOne.length == 0 ? null : noneOrOne[0]));
      }
      return results;
    }

    @Override
    public boolean writes() {
      for (Command<?> step : steps) {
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
    public List<Key> indexedKeys() {
      List<Key> keys = new ArrayList<>(0);
      for (int i = 0; i < steps.size(); i++) {
        List<Key> own = steps.get(i).indexedKeys();
        if (!own.isEmpty()) {
          keys.addAll(own);
        }
      }
      return keys;
    }

    @Override
    public @Nullable Key likelyKey() {
      return steps.isEmpty() ? null : steps.get(steps.size() - 1).likelyKey();
    }

    @Override
    public void encode(Encoder out) {
      CommandCode.BATCH.writeTo(out).number(steps.size());
      for (Command<?> step : steps) {
        step.encode(out);
      }
    }
  }

  /** Runs a command with limited access. */
  public record Guarded<R>(Access access, Command<R> command) implements WrappingCommand<R> {
    /** Returns the command with no more than this access. */
    public static <R> Command<R> of(Access access, Command<R> command) {
      return access.readOnly() || !access.scope().isRoot()
          ? new Guarded<>(access, command)
          : command;
    }

    @Override
    public R run(Context context) {
      return context.within(access, () -> command.run(context));
    }

    @Override
    public void print(Context context, OutputStream out) throws IOException {
      context.within(
          access,
          () -> {
            command.print(context, out);
            return out;
          });
    }

    @Override
    public void encode(Encoder out) {
      command.encode(CommandCode.GUARDED.writeTo(out).key(access.scope()).flag(access.readOnly()));
    }
  }

  /**
   * Runs a read on a thread that must not be held up. If it turns out to be long, or would have to
   * wait, it fails with {@link ReadPostponedException}, and the caller runs the plain command
   * somewhere else.
   */
  public record Brief<R>(Command<R> command) implements WrappingCommand<R> {
    private static final int BUDGET_BYTES = 128 << 10;

    @Override
    public R run(Context context) {
      context.limitWalk(BUDGET_BYTES);
      return command.run(context);
    }

    @Override
    public void encode(Encoder out) {
      command.encode(CommandCode.BRIEF.writeTo(out));
    }
  }

  /**
   * Runs a client's command within a server's limits on memory. Commands of an embedded store and
   * Loam's own, such as sweeps, have none. The bound is logged with the command, so that every node
   * replays it alike, also one that 0.1.0 took from its heap.
   *
   * @param heapBytes the bound on the results; see {@link Context#limitMemory}
   * @param meter counts the memory in this process, and is not encoded; a stream has its own
   */
  public record Bounded<R>(long heapBytes, Command<R> command, @Nullable MemoryMeter meter)
      implements WrappingCommand<R> {
    public Bounded(long heapBytes, Command<R> command) {
      this(heapBytes, command, null);
    }

    @Override
    public R run(Context context) {
      context.limitMemory(heapBytes);
      if (meter != null) {
        context.meter(meter);
      }
      return command.run(context);
    }

    @Override
    public void print(Context context, OutputStream out) throws IOException {
      context.limitMemory(heapBytes);
      command.print(context, out);
    }

    @Override
    public void encode(Encoder out) {
      command.encode(CommandCode.BOUNDED.writeTo(out).number(heapBytes));
    }
  }
}
