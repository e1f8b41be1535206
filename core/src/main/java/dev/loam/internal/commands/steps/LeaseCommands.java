package dev.loam.internal.commands.steps;

import static java.util.Objects.requireNonNull;

import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.internal.commands.tree.Writes;
import dev.loam.internal.machine.Command;
import dev.loam.internal.machine.Context;
import dev.loam.internal.value.Packed;
import dev.loam.internal.value.codec.Decoder;
import dev.loam.internal.value.codec.Encoder;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The commands that ask for, renew and give up a lease. */
public final class LeaseCommands {
  private enum Op {
    PEEK,
    BEGIN,
    RENEW,
    FINISH,
    SURVEY,
    PEEK_AS_WAITER,
    JOIN,
    LEAVE
  }

  private LeaseCommands() {}

  public static Command decode(Decoder in) {
    return switch (in.choice(Op.values())) {
      case PEEK -> new Peek(StepRequest.decode(in), in.text());
      case BEGIN -> begin(in);
      case RENEW -> new Renew(in.key(), in.text(), in.text());
      case FINISH ->
          new Finish(
              in.key(),
              in.text(),
              in.choice(RunEnding.values()),
              in.optionalValue(),
              in.optionalValue());
      case SURVEY -> new Survey(in.key(), in.number());
      case PEEK_AS_WAITER -> new Peek(StepRequest.decode(in), in.text(), in.text());
      case JOIN -> new Join(begin(in));
      case LEAVE -> new Leave(in.key(), in.text());
    };
  }

  private static Begin begin(Decoder in) {
    return new Begin(StepRequest.decode(in), Holder.decode(in), texts(in));
  }

  private static List<String> texts(Decoder in) {
    List<String> texts = new ArrayList<>();
    for (int left = in.count(); left > 0; left--) {
      texts.add(in.text());
    }
    return texts;
  }

  private static Encoder start(Encoder out, Op op) {
    return out.choice(Command.Family.LEASES).choice(op);
  }

  /** Returns the refusal for a holder that no longer has its lease. */
  public static LoamException lost(Key key) {
    return new LoamException(
        LoamException.Kind.LOCK_LOST,
        "the lock on "
            + key
            + " was lost, because its lease was not renewed in time; check the server, or ask for"
            + " a longer lease");
  }

  /**
   * Gives the {@link Decision} that {@link Begin} or {@link Join} would come to, if that changes
   * nothing.
   *
   * @param waiterId the holder's id of a caller that waits, and else empty
   */
  public record Peek(StepRequest request, String machine, String waiterId) implements Command {
    /** Looks for a caller that does not wait. */
    public Peek(StepRequest request, String machine) {
      this(request, machine, "");
    }

    @Override
    public Value run(Context context) {
      return new LeaseArbiter(context, request).peek(machine, waiterId).toValue();
    }

    @Override
    public boolean writes() {
      return false;
    }

    @Override
    public void encode(Encoder out) {
      if (waiterId.isEmpty()) {
        request.encode(start(out, Op.PEEK)).text(machine);
      } else {
        request.encode(start(out, Op.PEEK_AS_WAITER)).text(machine).text(waiterId);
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
      implements Writes.Write {
    public Begin {
      dead = List.copyOf(dead);
    }

    @Override
    public Value run(Context context) {
      return new LeaseArbiter(context, request).begin(holder, dead).toValue();
    }

    @Override
    public void encode(Encoder out) {
      encodeFields(start(out, Op.BEGIN));
    }

    private void encodeFields(Encoder out) {
      holder.encode(request.encode(out)).number(dead.size());
      for (String id : dead) {
        out.text(id);
      }
    }
  }

  /** Runs a {@link Begin} for a caller that waits: if the key is busy, it has a place in line. */
  public record Join(Begin begin) implements Writes.Write {
    @Override
    public Value run(Context context) {
      return new LeaseArbiter(context, begin.request)
          .beginOrJoin(begin.holder, begin.dead)
          .toValue();
    }

    @Override
    public void encode(Encoder out) {
      begin.encodeFields(start(out, Op.JOIN));
    }
  }

  /** Gives up a waiter's place in line, if it has one. */
  public record Leave(Key key, String waiterId) implements Writes.Write {
    @Override
    public @Nullable Value run(Context context) {
      context.access().checkWrite(key);
      new WaitQueue(context, key).leave(waiterId);
      return null;
    }

    @Override
    public void encode(Encoder out) {
      start(out, Op.LEAVE).key(key).text(waiterId);
    }
  }

  /**
   * Extends a lease. One that has lapsed is still good as long as nobody has taken over.
   *
   * @param trace the holder's new {@link Holder#trace}, or empty to keep the old one
   */
  public record Renew(Key key, String holderId, String trace) implements Writes.Write {
    @Override
    public @Nullable Value run(Context context) {
      context.access().checkWrite(key);
      LeaseTable ledger = new LeaseTable(context, key);
      Lease lease = ledger.heldBy(holderId);
      if (lease == null) {
        throw lost(key);
      }
      ledger.renew(lease, trace.isEmpty() ? lease.holder() : lease.holder().withTrace(trace));
      return null;
    }

    @Override
    public void encode(Encoder out) {
      start(out, Op.RENEW).key(key).text(holderId).text(trace);
    }
  }

  /** Records how a run ended, gives up its lease, and gives an {@link FinishResult}. */
  public record Finish(
      Key key,
      String holderId,
      RunEnding ending,
      @Nullable Value exitStatus,
      @Nullable Value result)
      implements Writes.Write {
    @Override
    public Value run(Context context) {
      context.access().checkWrite(key);
      LeaseTable ledger = new LeaseTable(context, key);
      Lease lease = ledger.heldBy(holderId);
      if (lease == null) {
        throw lost(key);
      }
      ledger.remove(lease);
      new WaitQueue(context, key).noteFreed(context.nowMillis());
      VerbRules rules = VerbRules.of(context, lease.request());
      return Value.of(rules.end(lease, ending, exitStatus, result).name());
    }

    @Override
    public void encode(Encoder out) {
      start(out, Op.FINISH).key(key).text(holderId).choice(ending);
      out.optionalValue(exitStatus).optionalValue(result);
    }
  }

  /** Lists the live leases at or beneath a key. Read its result with {@link #leases}. */
  public record Survey(Key key, long limit) implements Command {
    public static List<Lease> leases(@Nullable Value reply) {
      return Lease.decodeAll(Decoder.of(Packed.bytes(requireNonNull(reply))));
    }

    @Override
    public Value run(Context context) {
      return Lease.encodeAll(new Encoder(), LeaseTable.beneath(context, key, limit));
    }

    @Override
    public boolean writes() {
      return false;
    }

    @Override
    public void encode(Encoder out) {
      start(out, Op.SURVEY).key(key).number(limit);
    }
  }
}
