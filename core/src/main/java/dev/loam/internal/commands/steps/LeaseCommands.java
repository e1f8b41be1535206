package dev.loam.internal.commands.steps;

import static java.util.Objects.requireNonNull;

import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.machine.Command;
import dev.loam.internal.machine.CommandCode;
import dev.loam.internal.machine.Context;
import dev.loam.internal.machine.ReadCommand;
import dev.loam.internal.machine.Returns;
import dev.loam.internal.machine.WriteCommand;
import dev.loam.internal.value.Packed;
import dev.loam.internal.value.codec.Decoder;
import dev.loam.internal.value.codec.Encoder;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The commands that ask for, renew and give up a lease. */
public final class LeaseCommands {
  private LeaseCommands() {}

  /** Returns the refusal for a holder that no longer has its lease. */
  public static LoamException lost(Key key) {
    return new LoamException(
        LoamException.Kind.LOCK_LOST,
        "the lock on "
            + key
            + " was lost, because its lease was not renewed in time; check the server, or ask for"
            + " a longer lease");
  }

  /** A command that returns a {@link Decision}. */
  public interface Deciding extends Command<Decision> {
    @Override
    default Value encodeResult(Decision result) {
      return result.toValue();
    }

    @Override
    default Decision decodeResult(@Nullable Value encoded) {
      return Decision.fromValue(requireNonNull(encoded));
    }
  }

  /**
   * Gives the {@link Decision} that {@link Begin} or {@link Join} would reach, if that needs no
   * write.
   *
   * @param waiterId the holder's id of a caller that waits, and else empty
   */
  public record Peek(StepRequest request, String machine, String waiterId)
      implements ReadCommand<Decision>, Deciding {
    /** Makes the peek of a caller that does not wait. */
    public Peek(StepRequest request, String machine) {
      this(request, machine, "");
    }

    @Override
    public Decision run(Context context) {
      return new LeaseArbiter(context, request).peek(machine, waiterId);
    }

    @Override
    public void encode(Encoder out) {
      if (waiterId.isEmpty()) {
        request.encode(CommandCode.LEASE_PEEK.writeTo(out)).text(machine);
      } else {
        request.encode(CommandCode.LEASE_PEEK_AS_WAITER.writeTo(out)).text(machine).text(waiterId);
      }
    }
  }

  /**
   * Takes the lease if the step is due and free and nobody waits ahead, and gives a {@link
   * Decision}.
   *
   * @param dead the ids of holders and waiters whose processes the caller has found to be gone
   */
  public record Begin(StepRequest request, Holder holder, List<String> dead)
      implements WriteCommand<Decision>, Deciding {
    public Begin {
      dead = List.copyOf(dead);
    }

    public static Begin decode(Decoder in) {
      return new Begin(StepRequest.decode(in), Holder.decode(in), Holder.decodeIds(in));
    }

    @Override
    public Decision run(Context context) {
      return new LeaseArbiter(context, request).begin(holder, dead);
    }

    @Override
    public void encode(Encoder out) {
      encodeFields(CommandCode.LEASE_BEGIN.writeTo(out));
    }

    private void encodeFields(Encoder out) {
      Holder.encodeIds(holder.encode(request.encode(out)), dead);
    }
  }

  /** Runs a {@link Begin} for a caller that waits: if the key is busy, it joins the queue. */
  public record Join(Begin begin) implements WriteCommand<Decision>, Deciding {
    @Override
    public Decision run(Context context) {
      return new LeaseArbiter(context, begin.request).beginOrJoin(begin.holder, begin.dead);
    }

    @Override
    public void encode(Encoder out) {
      begin.encodeFields(CommandCode.LEASE_JOIN.writeTo(out));
    }
  }

  /** Gives up a waiter's place in the queue, if it has one. */
  public record Leave(Key key, String waiterId) implements WriteCommand<Void>, Returns.Nothing {
    @Override
    public Void run(Context context) {
      context.access().checkWrite(key);
      new WaitQueue(context, key).leave(waiterId);
      return null;
    }

    @Override
    public void encode(Encoder out) {
      CommandCode.LEASE_LEAVE.writeTo(out).key(key).text(waiterId);
    }
  }

  /**
   * Extends a lease. One that has expired can still be renewed as long as nobody has taken over.
   *
   * @param trace the holder's new {@link Holder#trace}, or empty to keep the old one
   */
  public record Renew(Key key, String holderId, String trace)
      implements WriteCommand<Void>, Returns.Nothing {
    @Override
    public Void run(Context context) {
      context.access().checkWrite(key);
      LeaseTable table = new LeaseTable(context, key);
      Lease lease = table.heldBy(holderId);
      if (lease == null) {
        throw lost(key);
      }
      table.renew(lease, trace.isEmpty() ? lease.holder() : lease.holder().withTrace(trace));
      return null;
    }

    @Override
    public void encode(Encoder out) {
      CommandCode.LEASE_RENEW.writeTo(out).key(key).text(holderId).text(trace);
    }
  }

  /**
   * Records how a run ended, gives up its lease, and gives a {@link FinishResult}.
   *
   * @param output the end of what the run printed, or the reason for its failure
   * @param inputs what a cached result depends on
   */
  public record Finish(
      Key key,
      String holderId,
      RunEnding ending,
      @Nullable Value exitStatus,
      @Nullable Value result,
      @Nullable Value output,
      Retry retry,
      CacheInputs inputs)
      implements WriteCommand<FinishResult> {
    public Finish {
      output = output == null ? null : OutputTail.of(output);
    }

    /** Makes the end of a run that keeps no output, and after which an item does not pause. */
    public Finish(
        Key key,
        String holderId,
        RunEnding ending,
        @Nullable Value exitStatus,
        @Nullable Value result) {
      this(key, holderId, ending, exitStatus, result, null, Retry.AT_ONCE, CacheInputs.NONE);
    }

    /** Makes the end of a run that stores no cached result. */
    public Finish(
        Key key,
        String holderId,
        RunEnding ending,
        @Nullable Value exitStatus,
        @Nullable Value result,
        @Nullable Value output,
        Retry retry) {
      this(key, holderId, ending, exitStatus, result, output, retry, CacheInputs.NONE);
    }

    /** Reads the fields that Loam 0.1.0 had. */
    public static Finish decodePlain(Decoder in) {
      return new Finish(
          in.key(),
          in.text(),
          in.choice(RunEnding.values()),
          in.optionalValue(),
          in.optionalValue());
    }

    public static Finish decode(Decoder in) {
      return decodePlain(in)
          .withOutput(in.optionalValue())
          .withRetry(Retry.decode(in))
          .withInputs(CacheInputs.decode(in));
    }

    public Finish withOutput(@Nullable Value kept) {
      return new Finish(key, holderId, ending, exitStatus, result, kept, retry, inputs);
    }

    public Finish withRetry(Retry next) {
      return new Finish(key, holderId, ending, exitStatus, result, output, next, inputs);
    }

    public Finish withInputs(CacheInputs parts) {
      return new Finish(key, holderId, ending, exitStatus, result, output, retry, parts);
    }

    @Override
    public FinishResult run(Context context) {
      context.access().checkWrite(key);
      LeaseTable table = new LeaseTable(context, key);
      Lease lease = table.heldBy(holderId);
      if (lease == null) {
        throw lost(key);
      }
      table.remove(lease);
      new WaitQueue(context, key).noteFreed(context.nowMillis());
      VerbRules rules = VerbRules.of(context, lease.request());
      // What was printed about an item that has ended with its list must not outlast that.
      Finish kept = output != null && rules.repeat(lease) == null ? withOutput(null) : this;
      FinishResult finished = rules.end(lease, kept);
      new RunLog(context, key).add(lease, kept, context.nowMillis());
      return finished;
    }

    @Override
    public void encode(Encoder out) {
      boolean isPlain = output == null && retry.isAtOnce() && inputs.isEmpty();
      CommandCode code = isPlain ? CommandCode.LEASE_FINISH : CommandCode.LEASE_FINISH_IN_DETAIL;
      code.writeTo(out).key(key).text(holderId).choice(ending);
      out.optionalValue(exitStatus).optionalValue(result);
      if (!isPlain) {
        inputs.encode(retry.encode(out.optionalValue(output)));
      }
    }

    @Override
    public Value encodeResult(FinishResult result) {
      return Value.of(result.name());
    }

    @Override
    public FinishResult decodeResult(@Nullable Value encoded) {
      return FinishResult.valueOf(requireNonNull(encoded).asString());
    }
  }

  /** Lists the live leases at or beneath a key. */
  public record Survey(Key key, long limit) implements ReadCommand<List<Lease>> {
    @Override
    public List<Lease> run(Context context) {
      return LeaseTable.beneath(context, key, limit, context.nowMillis());
    }

    @Override
    public void encode(Encoder out) {
      CommandCode.LEASE_SURVEY.writeTo(out).key(key).number(limit);
    }

    @Override
    public Value encodeResult(List<Lease> result) {
      return Lease.encodeAll(new Encoder(), result);
    }

    @Override
    public List<Lease> decodeResult(@Nullable Value encoded) {
      return Lease.decodeAll(Decoder.of(Packed.bytes(requireNonNull(encoded))));
    }
  }
}
